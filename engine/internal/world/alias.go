package world

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/helper"
)

const maxAge = 365 * 24 * time.Hour

var userAtHost = regexp.MustCompile(`^[\w.-]{1,32}(@[\w.-]{1,63})?$`)

// aliases holds who each command appears to be. It has its own mutex, since a
// backend asks while a look may be waiting to probe it.
type aliases struct {
	mu        sync.Mutex
	byCommand map[string]backend.Alias
}

// parseAlias reads an alias from a command's environment.
func parseAlias(env []string) (alias backend.Alias, err error) {
	for _, entry := range env {
		switch name, value, _ := strings.Cut(entry, "="); {
		case value == "":
		case name == helper.WhoVar:
			if alias.Who = value; !userAtHost.MatchString(value) {
				return alias, fmt.Errorf("%s is %.40q; make it USER or USER@HOST, of up to 32 and 63 letters, digits, dots and dashes", name, value)
			}
		case name == helper.AgeVar:
			if alias.Age, err = time.ParseDuration(value); err != nil || alias.Age < 0 || alias.Age > maxAge {
				return alias, fmt.Errorf("%s is %.40q; make it a time such as 40m or 3h20m, of at most %.0fh", name, value, maxAge.Hours())
			}
		case name == "PGAPPNAME":
			alias.Application = value
		}
	}
	return alias, nil
}

func (a *aliases) set(command string, alias backend.Alias) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byCommand == nil {
		a.byCommand = map[string]backend.Alias{}
	}
	a.byCommand[command] = alias
}

func (a *aliases) of(command string) backend.Alias {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.byCommand[command]
}

// IsAlias reports whether a user@host was given to a command by the lab, and so
// is the same on every machine.
func (l *layout) IsAlias(who string) bool {
	l.aliases.mu.Lock()
	defer l.aliases.mu.Unlock()
	for _, alias := range l.aliases.byCommand {
		if who != "" && alias.Who == who {
			return true
		}
	}
	return false
}
