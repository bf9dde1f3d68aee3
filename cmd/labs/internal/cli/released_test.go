package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commandLine returns a line for each command, alias and flag at or below cmd.
func commandLine(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	lines := []string{path}
	for _, alias := range cmd.Aliases {
		lines = append(lines, path+" alias="+alias)
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	describe := func(f *pflag.Flag) {
		name := path + " --" + f.Name
		kind := f.Value.Type()
		// A choice's type is the list of its words, which may grow.
		if c, ok := f.Value.(*choice); ok {
			kind = "choice"
			for _, word := range c.allowed {
				lines = append(lines, name+" accepts="+word)
			}
		}
		lines = append(lines, fmt.Sprintf("%s type=%s default=%q bare=%q", name, kind, f.DefValue, f.NoOptDefVal))
		if f.Shorthand != "" {
			lines = append(lines, name+" short=-"+f.Shorthand)
		}
	}
	cmd.LocalFlags().VisitAll(describe)
	cmd.InheritedFlags().VisitAll(describe)
	for _, below := range cmd.Commands() {
		lines = append(lines, commandLine(below)...)
	}
	return lines
}

// commands.txt is what commandLine returned in release cabb5d0.
func TestReleasedCommandsAndFlagsStay(t *testing.T) {
	released, err := os.ReadFile("testdata/released/commands.txt")
	if err != nil {
		t.Fatal(err)
	}
	root := newRoot(Streams{})
	root.Version = "any"
	now := commandLine(root)
	for line := range strings.Lines(string(released)) {
		if line = strings.TrimSpace(line); !slices.Contains(now, line) {
			t.Errorf("this was released, and has gone or changed; put it back: %s", line)
		}
	}
}
