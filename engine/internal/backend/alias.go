package backend

import (
	"encoding/json"
	"strings"
	"time"
)

// Alias is who a command appears to be. Terraform takes its user, host and time
// from the system, so a backend changes them as it stores the Lock Info.
type Alias struct {
	// Who is user@host, or a user on this host. Empty, it changes nothing.
	Who string
	// Age is how long ago the command appears to have started.
	Age time.Duration
	// Application is the PGAPPNAME that the command was started with, before its tag took that
	// variable over.
	Application string
}

// Relabel returns Lock Info with the alias in it. It reports false if the data is
// not Lock Info, or the alias changes nothing there.
func (a Alias) Relabel(data []byte) ([]byte, bool) {
	info := ParseInfo(data)
	created, err := time.Parse(time.RFC3339Nano, info.Created)
	if err != nil || info.ID == "" || a.Who == "" && a.Age == 0 {
		return nil, false
	}
	info.Created = created.Add(-a.Age).Format(time.RFC3339Nano)
	switch at := strings.LastIndex(info.Who, "@"); {
	case a.Who == "":
	case strings.Contains(a.Who, "@") || at < 0:
		info.Who = a.Who
	default:
		info.Who = a.Who + info.Who[at:]
	}
	data, err = json.Marshal(info)
	return data, err == nil
}

// AliasOf returns a caller's alias, which is the zero value if it has none.
func (s Site) AliasOf(c Caller) Alias {
	if s.Alias == nil {
		return Alias{}
	}
	return s.Alias(c.Command)
}
