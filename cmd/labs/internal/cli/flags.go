package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/internal/backends"
	"github.com/statelabs/statelabs/labs"
)

const (
	formatText = "text"
	formatJSON = "json"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose from %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// formatFlag adds --format, whose default is the first of formats.
func formatFlag(cmd *cobra.Command, formats ...string) *choice {
	format := &choice{value: formats[0], allowed: formats}
	cmd.Flags().Var(format, "format", "how to write the result")
	completeFlag(cmd, "format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return format
}

// targetFlags are --backend and --tool.
type targetFlags struct{ backend, tool string }

const firstOfLab = "the lab's first"

// add defines the flags. backendWords are what --backend accepts besides a backend's name.
func (f *targetFlags) add(cmd *cobra.Command, backendWords ...string) {
	f.define(cmd, firstOfLab, backendWords, nil)
}

// addEvery defines the flags so that both also accept "all". byDefault describes their default in the help.
func (f *targetFlags) addEvery(cmd *cobra.Command, byDefault string) {
	f.define(cmd, byDefault, []string{every}, []string{every})
}

func (f *targetFlags) define(cmd *cobra.Command, byDefault string, backendWords, toolWords []string) {
	usage := func(text string, words []string) string {
		return strings.Join(append([]string{text}, words...), ", or ") + " (default: " + byDefault + ")"
	}
	cmd.Flags().StringVar(&f.backend, "backend", "", usage("the backend's `NAME`: "+strings.Join(backends.Names(), ", "), backendWords))
	cmd.Flags().StringVar(&f.tool, "tool", "", usage("the tool's `NAME`, terraform or tofu", toolWords))
	completeFlag(cmd, "backend", fromLabs(func(lab *labs.Lab) []string { return slices.Concat(lab.Backends, backendWords) }))
	completeFlag(cmd, "tool", fromLabs(func(lab *labs.Lab) []string { return slices.Concat(lab.Tools, toolWords) }))
}

func sceneFlag(cmd *cobra.Command, scene *string, usage string) {
	cmd.Flags().StringVar(scene, "scene", "", usage)
	completeFlag(cmd, "scene", fromLabs((*labs.Lab).SceneIDs))
}

func seedFlag(cmd *cobra.Command, seed *int, usage string) {
	cmd.Flags().Func("seed", usage, func(text string) (err error) {
		if *seed, err = strconv.Atoi(text); err != nil || *seed < 1 || *seed > play.MaxSeed {
			return fmt.Errorf("choose a whole number from 1 to %d", play.MaxSeed)
		}
		return nil
	})
	completeFlag(cmd, "seed", cobra.NoFileCompletions)
}

func oneLab(cmd *cobra.Command, args []string) error {
	switch len(args) {
	case 0:
		return errors.New("name a lab or its folder; labs list shows the built-in ones")
	case 1:
		return nil
	}
	return fmt.Errorf("%s takes one lab, and was given %d", cmd.CommandPath(), len(args))
}
