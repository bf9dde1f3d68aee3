package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/class/member"
	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/tui"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/internal/backends"
	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

const maxSuggestions = 3

type runOptions struct {
	targetFlags
	machine machineFlags
	join    joinFlags
	web     webFlags
	play.Request
}

func newRun(streams Streams) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run [LAB]",
		Short: "Play a lab, from where you left off",
		Long: `Play a lab in two real terminals, from its first unfinished scene. The tool and the
backend's server are installed first if need be. Progress is saved at every step.

LAB is a built-in name, a folder or a pack. Of a course, it plays the first lab
that you have not finished; COURSE/LAB names one. Someone else's lab runs its
author's commands as you, so the first run asks whether you trust it.

With --web, play in a browser instead, with the same progress. It prints the link
to open. With no LAB, that shows the whole course.`,
		Example: `  labs run locking
  labs run locking --web
  labs run locking --scene contention
  labs run locking --restart
  labs run on-call --seed 42
  labs run acme.labs
  labs run acme.labs/friday-outage
  labs run locking --join http://192.168.1.20:7070/k7m2-x9qp
  labs run --join http://192.168.1.20:7070/k7m2-x9qp
  labs run locking --backend s3 --tool tofu
  labs run locking --backend pg --runtime container
  labs run ./my-lab --tool-path ~/bin/terraform`,
		Args:              o.args,
		ValidArgsFunction: completeOneLab,
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := o.fromClass(cmd.Context(), streams, args)
			if err != nil {
				return err
			}
			if o.web.on {
				return o.serve(cmd.Context(), streams, args)
			}
			return o.run(cmd.Context(), streams, args[0])
		},
	}
	o.add(cmd)
	o.machine.add(cmd)
	o.join.add(cmd)
	o.web.add(cmd)
	sceneFlag(cmd, &o.Scene, "start at the scene with this `ID`")
	cmd.Flags().BoolVar(&o.Restart, "restart", false, "start afresh, keeping the old progress as a backup")
	seedFlag(cmd, &o.Seed, "in a lab that draws its scenes, draw those of this `NUMBER`")
	return cmd
}

// pick returns the named lab, or a course's next one.
func (o runOptions) pick(name string) (selection, error) {
	all, err := openLabs([]string{name})
	switch {
	case err != nil:
		return selection{}, err
	case len(all) == 1:
		return all[0].on(o.targetFlags)
	case o.Scene != "":
		return selection{}, nameOneLab("scene", all)
	case o.Restart:
		return selection{}, nameOneLab("restart", all)
	case o.Seed != 0:
		return selection{}, nameOneLab("seed", all)
	}
	if next, _ := upNext(all, o.targetFlags); next.lab != nil {
		return next, nil
	}
	// No lab fits the flags, and this says why.
	return all[0].on(o.targetFlags)
}

// check returns the lab that the flags ask for, once they are known to fit it.
func (o runOptions) check(name string) (selection, error) {
	s, err := o.pick(name)
	if err != nil {
		return s, err
	}
	if err := s.checkScene(o.Scene); err != nil {
		return s, err
	}
	if o.Seed != 0 && s.lab.Draw == 0 {
		return s, badInput{fmt.Errorf("%s plays all its scenes in order; leave out --seed", s.name)}
	}
	_, err = s.lesson()
	return s, err
}

// labRun is one run of a lab, in the terminal or in the browser.
type labRun struct {
	*play.Play
	selection
	store     *progress.Store
	attending *member.Member
}

// open opens a lab. client is nil outside a class.
func (o runOptions) open(ctx context.Context, s selection, store *progress.Store, client *member.Client, config engine.Config) (labRun, error) {
	lesson, err := s.lesson()
	if err != nil {
		return labRun{}, err
	}
	p, err := play.Open(ctx, play.Options{
		Engine: config, Lesson: lesson, Store: store, Request: o.Request,
		Others: s.runs, NoSolutions: s.entry().NoSolutions,
	})
	if err != nil {
		return labRun{}, err
	}
	r := labRun{p, s, store, attend(client, s, store)}
	if r.attending != nil {
		p.Attend(r.attending)
	}
	return r, nil
}

// runs returns the progress in the lab, and in those that it follows.
func (s selection) runs() ([]play.Runs, error) {
	named := []namedLab{s.namedLab}
	for _, id := range s.lab.After {
		if earlier, found := s.earlier(id); found {
			named = append(named, earlier)
		}
	}
	var all []play.Runs
	for _, n := range named {
		stores, err := n.progress().All(n.lab)
		if err != nil {
			return nil, err
		}
		all = append(all, play.Runs{Lab: n.lab, Stores: stores})
	}
	return all, nil
}

// end closes the play, and says what became of the work.
func (o runOptions) end(r labRun, w io.Writer) error {
	closing := r.Close()
	fmt.Fprint(w, leave(r.attending, r.selection, o.resumeLine(r.selection, r.Sitting())))
	if err := r.Unsaved(); err != nil {
		return errors.Join(fmt.Errorf("your latest progress is not saved: %w", err), closing)
	}
	if notice := r.store.Notice(); notice != "" {
		fmt.Fprintln(w, notice)
	}
	return closing
}

func (o runOptions) run(ctx context.Context, streams Streams, name string) error {
	s, err := o.check(name)
	if err != nil {
		return err
	}
	if !streams.interactive() {
		return badInput{errors.New("run needs a terminal for its input and output, with a TERM other than dumb; " +
			"add --web to play in a browser, or in a script or CI, use labs test to prove a lab, or labs grade to mark a learner's work")}
	}
	if err := s.trust(ctx, streams); err != nil {
		return err
	}
	store, err := s.progress().Open(s.lab, s.target)
	if err != nil {
		return err
	}
	client, err := o.join.enrol(ctx, streams, s)
	if err != nil {
		return err
	}
	s.remember(o.join, streams.Err)
	meter := newMeter(streams.Err)
	r, err := o.open(ctx, s, store, client, o.machine.config(s, meter))
	meter.clear()
	if err != nil {
		return err
	}
	// Loading the whole course takes as long as setting up a scene, so it is put off.
	next := sync.OnceValue(func() []string { return o.afterwards(s) })
	fmt.Fprint(streams.Err, localeWarning(os.Getenv))
	screen := tui.Options{Next: next, RunLine: o.runLines(s), SaveNotes: s.saveNotes}
	if err = tui.Run(ctx, r.Play, screen); ctx.Err() != nil {
		err = nil
	}
	if err = errors.Join(err, o.end(r, streams.Err)); err != nil {
		return err
	}
	fmt.Fprintln(streams.Out, o.farewell(s, r.Sitting(), r.View().Score, next))
	return interruption(ctx)
}

// afterwards returns commands to suggest once the selection is finished.
func (o runOptions) afterwards(s selection) []string {
	// A failure here costs only advice, and labs list reports it.
	all, _ := s.courseLabs()
	left, _ := suggestions(all, &s)
	var commands []string
	for _, next := range left {
		commands = append(commands, o.join.runCommand(next)+o.machine.repeat(next.target.Tool == s.target.Tool)+o.join.repeat())
	}
	return commands[:min(len(commands), maxSuggestions)]
}

// runLine returns this command as it would be on a backend, with another tool if
// this one does not have it.
func (o runOptions) runLine(s selection, backend string) string {
	sameTool := !backends.Lacks(s.target.Tool, backend)
	if s.target.Backend = backend; !sameTool {
		s.target, _ = s.lab.Target(backend, "") // The backend is one of the lab's.
	}
	return o.join.runCommand(s) + o.machine.repeat(sameTool) + o.join.repeat()
}

// runLines is runLine for the selected lab, or for one that it follows.
func (o runOptions) runLines(s selection) func(id, backend string) string {
	return func(id, backend string) string {
		next := s
		if id != s.lab.ID {
			if earlier, found := s.earlier(id); found {
				next.namedLab = earlier
			}
		}
		return o.runLine(next, backend)
	}
}

// resumeLine returns the command that goes on with a sitting.
func (o runOptions) resumeLine(s selection, sitting labs.Sitting) string {
	line := o.runLine(s, s.target.Backend)
	if sitting.Picked != "" {
		line += " --scene " + sitting.Picked
	}
	return line
}

func (o runOptions) farewell(s selection, sitting labs.Sitting, summary progress.Score, next func() []string) string {
	score := fmt.Sprintf("%d of %s", summary.Points, text.Plural(summary.Max, "point"))
	again := o.resumeLine(s, sitting)
	if sitting.Picked == "" && sitting.Seed != 0 {
		score += fmt.Sprintf(" (seed %d)", sitting.Seed)
	}
	switch {
	case !summary.Finished():
		return fmt.Sprintf("%s: %s so far. To resume: %s", s.lab.ID, score, again)
	case len(next()) > 0:
		return fmt.Sprintf("%s: finished with %s. Next: %s", s.lab.ID, score, next()[0])
	}
	return fmt.Sprintf("%s: finished with %s. To play it again: %s --restart", s.lab.ID, score, again)
}
