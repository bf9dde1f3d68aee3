package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/internal/backends"
	"github.com/statelabs/statelabs/labs"
)

type installOptions struct {
	targetFlags
	machine machineFlags
	from    string
}

func newInstall(streams Streams) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "install [LAB...]",
		Short: "Fetch what labs need, ahead of time",
		Long: `Fetch now what labs run would fetch when it first needed it: the tool, a lab's
providers, and a backend's server or its image. What the machine already has is
left alone. The rest goes in your cache folder, and needs no root.

LAB is a built-in name or a folder. With none, it installs for every built-in lab
that the flags fit. With no --backend either, it passes over the servers that only
a few scenes need, since the one for kubernetes is 150 MB.

With --from, install all that is in a file from labs bundle, and use no network.
A bundle holds programs that will run as you, so take one only from someone you
trust.`,
		Example: `  labs install
  labs install --backend all --tool all
  labs install locking --backend pg --runtime container
  labs install --from labs-tools-linux-amd64.tar.gz`,
		ValidArgsFunction: completeLabs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("from") {
				return o.run(cmd.Context(), streams, args)
			}
			if len(args) > 0 || cmd.Flags().NFlag() > 1 {
				return badInput{errors.New("--from installs all that the bundle holds; leave out labs and other flags")}
			}
			return installBundle(cmd.Context(), streams, o.from)
		},
	}
	o.addEvery(cmd, firstOfLab)
	o.machine.add(cmd)
	cmd.Flags().StringVar(&o.from, "from", "", "install from this `FILE`, made by labs bundle")
	return cmd
}

func (o installOptions) run(ctx context.Context, streams Streams, names []string) error {
	selections, err := scope(names, o.targetFlags, o.machine)
	if err != nil {
		return err
	}
	whole := selections
	if len(names) == 0 && o.backend == "" {
		selections = withoutOtherServers(selections)
	}
	meter := newMeter(streams.Err)
	var listed []engine.Program
	var failed []error
	// What has been tried is not tried again, since a download fails slowly.
	tried, lacking := map[string]bool{}, map[string]bool{}
	for _, s := range selections {
		tool := s.target.Tool
		needed := append(engine.Servers(s.lab, s.target), tool, tool+engine.ToolSince(s.lab, s.target))
		for source, version := range s.lab.Providers {
			needed = append(needed, tool+" "+source+" "+version)
		}
		if lacking[tool] || !slices.ContainsFunc(needed, func(name string) bool { return !tried[name] }) {
			continue
		}
		programs, err := engine.Install(ctx, o.machine.config(s, meter))
		meter.clear()
		if ctx.Err() != nil || errors.Is(err, engine.ErrSetting) {
			return cmp.Or(ctx.Err(), err)
		}
		for _, name := range needed {
			tried[name] = true
		}
		// Give up on a tool that could not be installed, unless this lab asked for a
		// later release of it, which other labs may not need.
		lacking[tool] = engine.ToolSince(s.lab, s.target) == "" && !slices.ContainsFunc(programs, func(p engine.Program) bool { return p.Name == tool })
		failed = append(failed, err)
		for _, p := range programs {
			if !slices.Contains(listed, p) {
				listed = append(listed, p)
				printProgram(streams.Out, p)
			}
		}
	}
	if err := errors.Join(failed...); err != nil {
		return err
	}
	if left := serversLeftOut(whole, tried); o.backend == "" && len(left) > 0 {
		fmt.Fprintf(streams.Err, "To fetch the servers for %s too,\nadd --backend all.\n", listOf(left))
	}
	return nil
}

func installBundle(ctx context.Context, streams Streams, path string) error {
	meter := newMeter(streams.Err)
	programs, err := engine.InstallBundle(ctx, path, meter.install)
	meter.clear()
	if errors.Is(err, engine.ErrBadBundle) {
		return badInput{fmt.Errorf("%s: %w", shellWord(path), err)}
	}
	for _, p := range programs {
		printProgram(streams.Out, p)
	}
	return err
}

func printProgram(w io.Writer, p engine.Program) {
	fmt.Fprintln(w, printable(fmt.Sprintf("%-17s %s", p.Name+" "+p.Version, cmp.Or(p.Path, "as a container image"))))
}

// withoutOtherServers drops the scenes that would need an extra server: one for
// a backend that none of the selections is played on.
func withoutOtherServers(selections []selection) []selection {
	other := func(state labs.State) bool {
		return engine.NeedsServer(state.Backend) && !slices.ContainsFunc(selections, func(s selection) bool { return s.target.Backend == state.Backend })
	}
	kept := slices.Clone(selections)
	for i, s := range kept {
		kept[i].lab = s.lab.For(s.target)
		kept[i].lab.Scenes = slices.DeleteFunc(kept[i].lab.Scenes, func(scene labs.Scene) bool { return slices.ContainsFunc(scene.States, other) })
	}
	return kept
}

// serversLeftOut returns the backends that the labs can use, and whose servers were not fetched.
func serversLeftOut(selections []selection, fetched map[string]bool) []string {
	return backends.Where(func(b backends.Descriptor) bool {
		return b.Server != "" && !fetched[b.Server] && slices.ContainsFunc(selections, func(s selection) bool {
			return slices.Contains(s.lab.Backends, b.Name) || slices.Contains(engine.Servers(s.lab, s.target), b.Server)
		})
	})
}

// listOf joins words as in "a, b and c".
func listOf(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}
