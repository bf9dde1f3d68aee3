// Package cli is the command line. Each command has a file, and root.go lists them.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// Main runs one command and returns its exit code. An empty version is taken
// from the build's own record.
func Main(version string, args []string, streams Streams) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a tidy end. A second one gets its usual effect.
	context.AfterFunc(ctx, stop)

	root := newRoot(streams)
	// A station writes to its host's terminal, and is ended by that host.
	if cmd, _, _ := root.Find(args); cmd.Name() != "station" {
		var release func()
		ctx, release = untilHangUp(ctx, streams)
		defer release()
	}
	root.Version = version
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		root.Version = info.Main.Version
	}
	if root.Version == "" {
		root.Version = "(devel)"
	}
	// Cobra takes nil to mean os.Args.
	root.SetArgs(append([]string{}, args...))
	cmd, err := root.ExecuteContextC(ctx)
	return exit(ctx, cmd, err)
}

func newRoot(streams Streams) *cobra.Command {
	root := newList(streams)
	root.Use, root.Aliases = "labs", nil
	root.Short = "Learn Terraform state and locking by doing it"
	root.Long = `Learn Terraform state and locking by doing it: real Terraform, two real
terminals, and a checklist that ticks itself. With no command, list the labs.

Environment:
  LABS_SOURCE          where the tool is installed from: auto, release or conda
  LABS_MIRROR          the address of a mirror of the signed releases
  LABS_GRADE_CACHE     the folder for the cache of graded scenes, or off
  LABS_POSTGRES_IMAGE  the image for Postgres in a container
  LABS_AZURITE_IMAGE   the image for Azurite in a container
  XDG_CACHE_HOME       holds tools, courses and graded scenes, under labs/
  XDG_STATE_HOME       holds your progress, under labs/
  NO_COLOR             turns colour off

Exit codes:
  0  done, or passed
  1  checked, and did not pass
  2  bad usage or a bad input file
  3  could not check: the machine, a tool or a backend failed`
	root.Example = `  labs                 see the labs and your progress
  labs run locking     play the first lab, or resume it
  labs show locking    read its lesson
  labs doctor          see what will run on this machine`
	root.Args = unknownCommand
	root.SuggestionsMinimumDistance = 2
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 80 "))
	root.SetVersionTemplate("labs {{.Version}}\n")
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)

	group(root, "To learn", newList(streams), newRun(streams), newShow(streams), newSubmit(streams))
	group(root, "To teach", newClass(streams), newGrade(streams), newDemo(streams))
	group(root, "To write a lab", newNew(streams), newValidate(streams), newTest(streams), newPack(streams), newSchema(streams))
	group(root, "To prepare a machine", newDoctor(streams), newInstall(streams), newBundle(streams))
	root.AddCommand(newStation(streams))
	markRunErrors(root)

	// By default, these two answer a mistyped word with help and exit 0.
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				if found, _, _ := root.Find(args); found != root {
					return nil
				}
				return unknownCommand(root, args)
			}
		}
	}
	return root
}

// group adds commands under one heading of the help.
func group(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if all, err := openLabs(args[:1]); err == nil {
		kind := "lab"
		if len(all) > 1 {
			kind = "course"
		}
		return fmt.Errorf("%s is a %s, not a command; to play it: labs run %s", args[0], kind, shellWord(args[0]))
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %.40q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %.40q", args[0])
}
