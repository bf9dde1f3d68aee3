package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/class/board"
	"github.com/statelabs/statelabs/cmd/labs/internal/host"
	"github.com/statelabs/statelabs/cmd/labs/internal/host/kube"
	"github.com/statelabs/statelabs/cmd/labs/internal/host/station"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/internal/backends"
	"github.com/statelabs/statelabs/internal/text"
)

const (
	hostMachine    = "machine"
	hostKubernetes = "kubernetes"
	minIdle        = 2 * time.Second
)

// hostFlags are --host and those that go with it.
type hostFlags struct {
	// where is empty if learners use their own machines.
	where    string
	capacity int
	idle     time.Duration
	machine  machineFlags
}

func (f *hostFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.where, "host", "", "run the learners' labs for them; `WHERE` is machine or kubernetes")
	cmd.Flags().Lookup("host").NoOptDefVal = hostMachine
	cmd.Flags().IntVar(&f.capacity, "capacity", 0, "with --host, run at most `N` labs at once (default: by the machine's size)")
	cmd.Flags().DurationVar(&f.idle, "idle", 20*time.Minute, "with --host, park a learner who does nothing for this `TIME`")
	completeFlag(cmd, "host", cobra.FixedCompletions([]string{hostMachine, hostKubernetes}, cobra.ShellCompDirectiveNoFileComp))
	completeFlag(cmd, "capacity", cobra.NoFileCompletions)
	completeFlag(cmd, "idle", cobra.NoFileCompletions)
	f.machine.add(cmd)
}

func (f *hostFlags) args(cmd *cobra.Command, args []string) error {
	for _, name := range []string{"capacity", "idle", "tool-path", "tool-version", "runtime"} {
		if f.where == "" && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for a hosted class; give --host too, or leave it out", name)
		}
	}
	switch {
	case !slices.Contains([]string{"", hostMachine, hostKubernetes}, f.where):
		return fmt.Errorf("--host is %.40q; give --host alone for this machine, or --host=kubernetes", f.where)
	case f.where == hostMachine && slices.Contains(args, hostKubernetes):
		return errors.New("write --host=kubernetes, with an equals sign")
	case cmd.Flags().Changed("capacity") && (f.capacity < 1 || f.capacity > board.MaxLearners):
		return fmt.Errorf("--capacity must be from 1 to %d", board.MaxLearners)
	case f.idle < minIdle:
		return fmt.Errorf("--idle must be at least %s; give it a unit, as in 20m", minIdle)
	}
	return nil
}

// provider returns what runs the learners' labs, once it is known to work, or nil without --host.
// named has the instructor's original labs, and h their packed copies.
func (o classOptions) provider(ctx context.Context, streams Streams, named []selection, h handout) (host.Provider, error) {
	switch o.host.where {
	case hostKubernetes:
		return o.pods(ctx, streams, h)
	case hostMachine:
		return host.Processes{Args: o.stationArgs(h), Log: streams.Err}, o.tryMachine(ctx, streams, named, h.taught)
	}
	return nil, nil
}

// tryMachine installs all that the labs need, and opens each in a sandbox.
func (o classOptions) tryMachine(ctx context.Context, streams Streams, named, taught []selection) error {
	if o.host.machine.runtime.value == "container" {
		return badInput{errors.New("a hosted learner's server runs in a sandbox, which cannot bound a container; leave out --runtime container")}
	}
	if err := o.checkHidden(named); err != nil {
		return badInput{err}
	}
	meter := newMeter(streams.Err)
	defer meter.clear()
	for _, s := range taught {
		config := o.host.machine.config(s, meter)
		config.Sandbox, config.Runtime = true, "native"
		runner, err := engine.Open(ctx, config)
		if errors.Is(err, engine.ErrNoSandbox) {
			return fmt.Errorf("cannot host a class, since each learner would have a shell as you: %w", err)
		} else if err != nil {
			return err
		}
		meter.clear()
		for _, left := range runner.LeftOut() {
			fmt.Fprintln(streams.Err, printable(s.lab.ID+": "+left.Error()))
		}
		if err := runner.Close(); err != nil {
			return err
		}
	}
	return nil
}

// checkHidden fails if a sandbox would show learners something private.
func (o classOptions) checkHidden(named []selection) error {
	const move = "move it elsewhere, such as to your home"
	type private struct{ what, path, remedy string }
	all := []private{
		{"the class's folder", o.dir, "give --dir a folder elsewhere, such as in your home"},
		{"the temporary folder", os.TempDir(), "set TMPDIR to /tmp"},
	}
	if o.tls.key != "" {
		all = append(all, private{"the TLS key", o.tls.key, move})
	}
	if o.roster != "" {
		all = append(all, private{"the roster", o.roster, move})
	}
	for _, s := range named {
		if s.lab.Builtin() {
			continue
		}
		if s.from != nil {
			all = append(all, private{"the course", s.from.Path, move})
		}
		if s.from != nil && s.from.Dir != s.from.Path {
			all = append(all, private{"the unpacked course", s.from.Dir, "set XDG_CACHE_HOME to a folder elsewhere, such as in your home"})
		}
		all = append(all, private{"the lab's folder", s.folder(), move})
	}
	for _, p := range all {
		if engine.SandboxShows(p.path) {
			return fmt.Errorf("every learner could read %s, %s, since the sandbox shows it among the machine's programs; %s", p.what, p.path, p.remedy)
		}
	}
	return nil
}

// stationArgs returns the command line of a learner's station.
func (o classOptions) stationArgs(h handout) []string {
	args := []string{"station", "--backend=" + o.backend, "--tool=" + o.tool, "--runtime=" + o.host.machine.runtime.value,
		"--tool-path=" + o.host.machine.toolPath, "--tool-version=" + o.host.machine.toolVersion}
	if o.seed != 0 {
		args = append(args, "--seed="+strconv.Itoa(o.seed))
	}
	// A pod is replaced when its arguments change, so the digests make a new edition replace it.
	for _, pack := range h.packs {
		args = append(args, "--pack="+class.Digest(pack))
	}
	args = append(args, "--")
	for _, s := range h.taught {
		args = append(args, s.lab.ID)
	}
	return args
}

func stationLabs(all []selection) (labs []station.Lab) {
	for _, s := range all {
		labs = append(labs, station.Lab{Lab: s.lab, Target: s.target})
	}
	return labs
}

// serversMB returns the most memory that one learner's servers take. A learner has
// one lab open at a time, and it keeps each server that any of its scenes has started.
func serversMB(taught []selection) (most int) {
	for _, s := range taught {
		servers, sum := engine.Servers(s.lab, s.target), 0
		for _, b := range backends.All() {
			if slices.Contains(servers, b.Server) {
				sum += b.ServerMB
			}
		}
		most = max(most, sum)
	}
	return most
}

// capacity returns how many learners may play at once.
func (o classOptions) capacity(taught []selection) (int, error) {
	switch {
	case o.host.capacity != 0:
		return o.host.capacity, nil
	case o.host.where == hostKubernetes:
		return kube.Capacity, nil
	default:
		return host.Capacity(serversMB(taught))
	}
}

func (o classOptions) openHost(ctx context.Context, streams Streams, b *board.Board, h handout, provider host.Provider) (*host.Host, error) {
	capacity, err := o.capacity(h.taught)
	if err != nil {
		return nil, err
	}
	public, _ := url.Parse(o.url) // ParseBoard has already checked it.
	fmt.Fprintf(streams.Err, "There is room for %s at once. More will wait, unless you raise --capacity.\n\n", text.Plural(capacity, "learner"))
	return host.Open(ctx, host.Options{
		Board: b, Labs: stationLabs(h.taught), Packs: h.packs, Provider: provider, Capacity: capacity, Idle: o.host.idle, Origin: public.Host, Log: streams.Err,
	})
}
