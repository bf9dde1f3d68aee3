package play

import (
	"slices"
	"strings"

	"github.com/statelabs/statelabs/checks"
)

// Cloud is the practice cloud set beside the states.
type Cloud struct {
	// Columns has the cloud first, and then each state.
	Columns []Holding `json:"columns"`
	// Objects has those that disagree first, since a screen may show only a few.
	Objects []Object `json:"objects"`
}

// Holding is what the cloud or one state has. Passwords are left out.
type Holding struct {
	Name    string         `json:"name"`
	Objects checks.Objects `json:"objects"`
	// Unreadable marks a state that is stored, but encrypted or damaged.
	Unreadable bool `json:"unreadable,omitempty"`
}

// Agreement says how the cloud and the states stand on an object.
type Agreement string

// The kinds of agreement.
const (
	InSync Agreement = "in_sync"
	// Behind means that a state lacks an object that a copy of it has.
	// Unrelated states are meant to hold different things.
	Behind    Agreement = "behind"
	StateOnly Agreement = "state_only"
	CloudOnly Agreement = "cloud_only"
	Drifted   Agreement = "drifted"
	// Unknown means that a state which might have it cannot be read.
	Unknown Agreement = "unknown"
)

// Object is one object of the cloud or of a state.
type Object struct {
	Name      string    `json:"name"`
	Agreement Agreement `json:"agreement"`
	// Keepers names the states that have it.
	Keepers []string `json:"keepers,omitempty"`
}

// Agrees reports whether the cloud and some state have it alike.
func (o Object) Agrees() bool { return o.Agreement == InSync || o.Agreement == Behind }

func hasObjects(f checks.Facts) bool {
	return len(f.Cloud) > 0 || slices.ContainsFunc(f.States, func(s checks.State) bool { return len(s.Objects) > 0 })
}

// NewCloud compares the cloud with the states.
func NewCloud(f checks.Facts) *Cloud {
	c := &Cloud{Columns: []Holding{{Name: "cloud", Objects: withoutPasswords(f.Cloud)}}}
	for _, s := range f.States {
		name := s.ID
		if len(f.States) == 1 {
			name = "state"
		}
		c.Columns = append(c.Columns, Holding{name, withoutPasswords(s.Objects), !s.Exists && strings.TrimSpace(s.Text) != ""})
	}
	for _, match := range f.Compare() {
		o := Object{Name: match.Name, Agreement: c.agreement(match, f.States)}
		for _, state := range c.Columns[1:] {
			if state.Objects[o.Name] != nil {
				o.Keepers = append(o.Keepers, state.Name)
			}
		}
		c.Objects = append(c.Objects, o)
	}
	rank := map[Agreement]int{Behind: 1, InSync: 2}
	slices.SortStableFunc(c.Objects, func(a, b Object) int { return rank[a.Agreement] - rank[b.Agreement] })
	return c
}

func (c *Cloud) agreement(m checks.Match, states []checks.State) Agreement {
	behind := func(s checks.State) bool {
		return s.Lineage != "" && s.Objects[m.Name] == nil &&
			slices.ContainsFunc(states, func(other checks.State) bool { return other.Lineage == s.Lineage && other.Objects[m.Name] != nil })
	}
	switch {
	case !m.InCloud:
		return StateOnly
	case !m.InState && slices.ContainsFunc(c.Columns, func(h Holding) bool { return h.Unreadable }):
		return Unknown
	case !m.InState:
		return CloudOnly
	case len(m.Drifted) > 0:
		return Drifted
	case slices.ContainsFunc(states, behind):
		return Behind
	}
	return InSync
}

func withoutPasswords(all checks.Objects) checks.Objects {
	shown := checks.Objects{}
	for name, settings := range all {
		shown[name] = map[string]string{}
		for setting, value := range settings {
			if !strings.Contains(setting, "password") {
				shown[name][setting] = value
			}
		}
	}
	return shown
}
