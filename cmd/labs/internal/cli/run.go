package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/ui"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

const maxSuggestions = 3

type runOptions struct {
	targetFlags
	machine machineFlags
	join    joinFlags
	scene   string
	restart bool
	seed    int
}

func newRun(streams Streams) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run LAB",
		Short: "Play a lab, from where you left off",
		Long: `Play a lab in two real terminals, from its first unfinished scene. The tool and the
backend's server are installed first if need be. Progress is saved at every step.

LAB is a built-in name or a folder. A lab from a folder runs its author's
commands as you, so the first run asks whether you trust it.`,
		Example: `  labs run locking
  labs run locking --scene contention
  labs run locking --restart
  labs run on-call --seed 42
  labs run locking --join http://192.168.1.20:7070/k7m2-x9qp
  labs run locking --backend s3 --tool tofu
  labs run locking --backend pg --runtime container
  labs run ./my-lab --tool-path ~/bin/terraform`,
		Args:              o.join.args,
		ValidArgsFunction: completeOneLab,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), streams, args[0]) },
	}
	o.add(cmd)
	o.machine.add(cmd)
	o.join.add(cmd)
	sceneFlag(cmd, &o.scene, "start at the scene with this `ID`")
	cmd.Flags().BoolVar(&o.restart, "restart", false, "start afresh, keeping the old progress as a backup")
	seedFlag(cmd, &o.seed, "in a lab that draws its scenes, draw those of this `NUMBER`")
	return cmd
}

func (o runOptions) run(ctx context.Context, streams Streams, name string) (err error) {
	s, err := openOne(name, o.targetFlags)
	if err != nil {
		return err
	}
	if err := s.checkScene(o.scene); err != nil {
		return err
	}
	if o.seed != 0 && s.lab.Draw == 0 {
		return badInput{fmt.Errorf("%s plays all its scenes in order; leave out --seed", s.name)}
	}
	lesson, err := s.lesson()
	if err != nil {
		return err
	}
	if !streams.interactive() {
		return badInput{errors.New("run needs a terminal for its input and output, with a TERM other than dumb; " +
			"in a script or CI, use labs test to prove a lab, or labs grade to mark a learner's work")}
	}
	if err := s.trust(ctx, streams); err != nil {
		return err
	}
	store, err := progress.Open(s.lab, s.target)
	if err != nil {
		return err
	}
	client, err := o.join.enrol(ctx, streams, s)
	if err != nil {
		return err
	}

	meter := newMeter(streams.Err)
	config := o.machine.config(s, meter)
	config.Sitting = o.sitting(s.lab.For(s.target), store.Sitting())
	runner, err := engine.Open(ctx, config)
	meter.clear()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, runner.Close()) }()

	for _, left := range runner.LeftOut() {
		if left.Scene == o.scene {
			return left
		}
	}
	// This comes late so that a lab that cannot start keeps its progress.
	if o.restart {
		if err := store.Restart(); err != nil {
			return err
		}
	}
	if err := store.Sit(runner.Sitting()); err != nil {
		return err
	}
	if o.scene == "" {
		o.scene, _ = store.Next(s.lab)
	}
	// Loading the whole course takes as long as setting up a scene, so it is put off.
	next := sync.OnceValue(func() []string { return o.afterwards(s) })
	fmt.Fprint(streams.Err, localeWarning(os.Getenv))
	attending := attend(client, s, store)
	summary, err := ui.Run(ctx, ui.Options{
		Runner: runner, Lesson: lesson, Store: store, Scene: o.scene, Next: next, Class: attending,
		RunLine: func(backend string) string { return o.runLine(s, backend) },
	})
	fmt.Fprint(streams.Err, leave(attending, s, o.resumeLine(s, runner.Sitting())))
	if err != nil && ctx.Err() == nil {
		return err
	}
	if summary.Unsaved != nil {
		return fmt.Errorf("your latest progress is not saved: %w", summary.Unsaved)
	}
	if notice := store.Notice(); notice != "" {
		fmt.Fprintln(streams.Err, notice)
	}
	fmt.Fprintln(streams.Out, o.farewell(s, runner.Sitting(), summary, next))
	return ctx.Err()
}

// sitting goes on with the saved draw, unless the flags ask for another.
func (o runOptions) sitting(lab *labs.Lab, saved labs.Sitting) labs.Sitting {
	if o.restart {
		saved = labs.Sitting{}
	}
	if lab.Draw == 0 {
		return labs.Sitting{Offered: saved.Offered}
	}
	s := labs.Sitting{Seed: cmp.Or(o.seed, saved.Seed, 1+rand.IntN(maxSeed)), Offered: lab.SceneIDs()}
	if s.Seed == saved.Seed {
		added := lab.AddedSince(saved.Offered)
		s.Offered = slices.DeleteFunc(s.Offered, func(id string) bool { return slices.Contains(added, id) })
	}
	if _, drawn := lab.In(s).Scene(o.scene); !drawn {
		s.Picked = o.scene
	}
	return s
}

// afterwards returns commands to suggest once the selection is finished.
func (o runOptions) afterwards(s selection) []string {
	course := []namedLab{s.namedLab}
	// A failure here costs only advice, and labs list reports it.
	if s.lab.Builtin() {
		course, _ = openLabs(nil)
	}
	left, _ := suggestions(course, &s)
	var commands []string
	for _, next := range left {
		commands = append(commands, next.runCommand()+o.machine.repeat(next.target.Tool == s.target.Tool)+o.join.repeat())
	}
	return commands[:min(len(commands), maxSuggestions)]
}

// runLine returns this command as it would be on a backend.
func (o runOptions) runLine(s selection, backend string) string {
	s.target.Backend = backend
	return s.runCommand() + o.machine.repeat(true) + o.join.repeat()
}

// resumeLine returns the command that goes on with a sitting.
func (o runOptions) resumeLine(s selection, sitting labs.Sitting) string {
	line := o.runLine(s, s.target.Backend)
	if sitting.Picked != "" {
		line += " --scene " + sitting.Picked
	}
	return line
}

func (o runOptions) farewell(s selection, sitting labs.Sitting, summary ui.Summary, next func() []string) string {
	score := fmt.Sprintf("%d of %s", summary.Points, plural(summary.Max, "point"))
	again := o.resumeLine(s, sitting)
	if sitting.Picked == "" && sitting.Seed != 0 {
		score += fmt.Sprintf(" (seed %d)", sitting.Seed)
	}
	switch {
	case !summary.Finished:
		return fmt.Sprintf("%s: %s so far. To resume: %s", s.lab.ID, score, again)
	case len(next()) > 0:
		return fmt.Sprintf("%s: finished with %s. Next: %s", s.lab.ID, score, next()[0])
	}
	return fmt.Sprintf("%s: finished with %s. To play it again: %s --restart", s.lab.ID, score, again)
}
