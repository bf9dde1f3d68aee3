package cloud

import (
	"slices"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend/fault"
)

// Faults returns the faults that the scene's backends must show.
func (c *Cloud) Faults() *fault.Set { return &c.faults }

// fault runs cloud fault, with the words that follow it.
func (c *Cloud) fault(args []string, hidden bool) (string, error) {
	switch {
	case len(args) == 0 || asksForHelp(args[0]):
		return fault.Usage, nil
	case slices.Equal(args, []string{"list"}):
	case slices.Equal(args, []string{"clear"}):
		c.faults.Clear(hidden)
	default:
		f, err := fault.Parse(args)
		if err != nil {
			return "", err
		}
		if err := c.faults.Add(f, hidden); err != nil {
			return "", err
		}
	}
	if lines := c.faults.List(hidden); len(lines) > 0 {
		return strings.Join(lines, "\n"), nil
	}
	return "You have switched no fault on.", nil
}
