package backend

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/statelabs/statelabs/checks"
)

// stateFile is the part of state format 4 that checks can ask about.
type stateFile struct {
	Serial  int    `json:"serial"`
	Lineage string `json:"lineage"`
	// Encrypted is set in a state that OpenTofu has encrypted. Only the fields above are readable then.
	Encrypted string `json:"encrypted_data"`
	Outputs   map[string]struct {
		Value json.RawMessage `json:"value"`
	} `json:"outputs"`
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			Index      json.RawMessage            `json:"index_key"`
			Attributes map[string]json.RawMessage `json:"attributes"`
		}
	} `json:"resources"`
}

// ParseState reads a stored state. Anything else is a state that does not exist.
func ParseState(data []byte) checks.State {
	var file stateFile
	if json.Unmarshal(data, &file) != nil || file.Lineage == "" || file.Encrypted != "" {
		return checks.State{Text: string(data)}
	}
	state := checks.State{
		Text: string(data), Exists: true, Serial: file.Serial, Lineage: file.Lineage,
		Outputs: map[string]string{}, Objects: checks.Objects{},
	}
	for name, output := range file.Outputs {
		state.Outputs[name] = plain(output.Value)
	}
	for _, r := range file.Resources {
		address := r.Type + "." + r.Name
		if r.Mode == "data" {
			address = "data." + address
		}
		if r.Module != "" {
			address = r.Module + "." + address
		}
		for _, instance := range r.Instances {
			if strings.HasPrefix(r.Type, "cloud_") {
				state.Objects[r.Type+"."+plain(instance.Attributes["id"])] = settings(instance.Attributes)
			}
			if instance.Index == nil {
				state.Resources = append(state.Resources, address)
			} else {
				state.Resources = append(state.Resources, fmt.Sprintf("%s[%s]", address, instance.Index))
			}
		}
	}
	return state
}

// plain unquotes a string, and leaves any other value as JSON.
func plain(value json.RawMessage) string {
	text := string(value)
	_ = json.Unmarshal(value, &text)
	return text
}

// settings returns the attributes that the practice cloud can be asked for.
func settings(attributes map[string]json.RawMessage) map[string]string {
	values := map[string]string{}
	for name, value := range attributes {
		if name != "id" && name != "name" && !strings.HasPrefix(name, "password") {
			values[name] = plain(value)
		}
	}
	return values
}
