package cloud

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/checks"
)

const usage = `The practice cloud's console. It knows nothing of Terraform or its state.

  cloud list
  cloud show TYPE.NAME
  cloud create TYPE.NAME SETTING=VALUE...
  cloud set TYPE.NAME SETTING=VALUE...
  cloud delete TYPE.NAME
  cloud hold [--firm] TYPE.NAME   make its creation slow (firm: despite Ctrl-C),
  cloud release TYPE.NAME         until this
  cloud policy                    what may be done to the backend's keys
  cloud allow|deny read|write|delete PATTERN
  cloud entra                     principals and roles on azurerm
  cloud fault                     how to make the backend misbehave`

// Console runs the cloud command, and returns what it prints. hidden is set for a
// caller in a terminal that the learner cannot see, such as the set-up's.
func (c *Cloud) Console(args []string, hidden bool) (string, error) {
	if len(args) == 0 {
		return usage, nil
	}
	switch verb, rest := args[0], args[1:]; {
	case asksForHelp(verb):
		return usage, nil
	case verb == "entra":
		if len(rest) > 0 && asksForHelp(rest[0]) {
			rest = nil
		}
		return c.tenant.Console(rest)
	case verb == "fault":
		return c.fault(rest, hidden)
	case verb == "hold" && (len(rest) == 1 || len(rest) == 2 && rest[0] == "--firm"):
		object := rest[len(rest)-1]
		return "Creating " + object + " now lasts until: cloud release " + object, c.hold(object, len(rest) == 2)
	case verb == "list" && len(rest) == 0:
		return c.list(slices.Sorted(maps.Keys(c.Objects()))), nil
	case verb == "policy" && len(rest) == 0:
		return c.describePolicy(), nil
	case (verb == "allow" || verb == "deny") && len(rest) == 2 && slices.Contains([]string{"read", "write", "delete"}, rest[0]):
		err := c.grant(checks.Grant{Allow: verb == "allow", Verb: rest[0], Pattern: rest[1]})
		return c.describePolicy(), err
	case (verb == "create" || verb == "set") && len(rest) > 1:
		return c.write(verb, rest[0], rest[1:])
	case slices.Contains([]string{"show", "delete", "release"}, verb) && len(rest) == 1:
		return c.onObject(verb, rest[0])
	}
	return "", errors.New("that is not one of its commands\n" + usage)
}

func asksForHelp(word string) bool { return word == "help" || word == "-h" || word == "--help" }

func (c *Cloud) write(verb, object string, pairs []string) (string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return "", fmt.Errorf("%.40q is not SETTING=VALUE", pair)
		}
		values[name] = value
	}
	change := c.update
	if verb == "create" {
		change = c.create
	}
	if err := change(object, values); err != nil {
		return "", err
	}
	return c.list([]string{object}), nil
}

func (c *Cloud) onObject(verb, object string) (string, error) {
	if _, err := kindOf(object); err != nil {
		return "", err
	}
	switch verb {
	case "delete":
		return "Deleted " + object + ".", c.delete(object)
	case "release":
		c.release(object)
		return "Released " + object + ".", nil
	}
	if c.Objects()[object] == nil {
		return "", notFound(object)
	}
	return c.list([]string{object}), nil
}

func (c *Cloud) list(names []string) string {
	if len(names) == 0 {
		return "The cloud is empty."
	}
	objects, width := c.Objects(), len(slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) }))
	lines := make([]string, len(names))
	for i, name := range names {
		lines[i] = fmt.Sprintf("%-*s ", width, name)
		k, _ := kindOf(name)
		for _, s := range k.settings {
			value, set := objects[name][s.name]
			if s.secret {
				value = "(hidden)"
			}
			if set {
				lines[i] += " " + s.name + "=" + value
			}
		}
		if c.held(name).released != nil {
			lines[i] += " (still being created)"
		}
	}
	return strings.Join(lines, "\n")
}

func (c *Cloud) describePolicy() string {
	lines := []string{"The last rule that matches a key decides.", "allow everything"}
	for _, g := range c.Policy() {
		effect := "deny"
		if g.Allow {
			effect = "allow"
		}
		lines = append(lines, fmt.Sprintf("%-5s %-6s %s", effect, g.Verb, g.Pattern))
	}
	return strings.Join(lines, "\n")
}
