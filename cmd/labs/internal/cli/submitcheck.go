package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/internal/text"
)

// maxQuotedLines is how much of the end of an action's output the learner is shown.
const maxQuotedLines = 8

// trial is what came of replaying one attempt.
type trial struct {
	replay engine.Replay
	err    error
}

// check replays a submission as a grader would, and tells the learner of any
// scene that comes out lower. The file is already written, so nothing here is an error.
func (o submitOptions) check(ctx context.Context, w io.Writer, s selection, sub submission.Submission, store *progress.Store) {
	fmt.Fprintln(w)
	trials, err := o.try(ctx, newMeter(w), s, sub)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		fmt.Fprintln(w, printable("Could not try the replay here, but the submission is complete: "+cause))
		return
	}
	lab, warnings := store.Lab(s.lab), 0
	for i, t := range trials {
		id := sub.Scenes[i].Scene
		scene, _ := lab.Scene(id)
		// Attempts saved by older releases list no points, so take those from the progress.
		seen, got := store.CardIn(lab).Points(scene), t.replay.Status.Points()
		switch {
		case t.err != nil:
			fmt.Fprintln(w, printable(fmt.Sprintf("Could not try the replay of %s: %v", id, t.err)))
		case got < seen:
			fmt.Fprintln(w, printable(fmt.Sprintf("The scene %s comes out lower: you saw %s, and the replay gives %d.\n  %s\n  Play it again, then submit again: %s --scene %s%s",
				id, text.Plural(seen, "point"), got, whyLower(t.replay), s.runCommand(), id, o.machine.repeat(true))))
		default:
			continue
		}
		warnings++
	}
	if warnings == 0 {
		fmt.Fprintln(w, "The replay gives all the points that you saw.")
	}
}

// try returns a trial for each of the submission's scenes.
func (o submitOptions) try(ctx context.Context, meter *meter, s selection, sub submission.Submission) ([]trial, error) {
	defer meter.clear()
	config := o.machine.config(s, meter)
	config.Sandbox, config.Sitting = true, sub.Sitting
	runner, err := engine.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	defer runner.Close()

	const label = "Trying the replay (--no-check skips this)"
	trials := make([]trial, len(sub.Scenes))
	meter.count(label, 0, len(trials))
	var done atomic.Int32
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxJobs))
	for i, attempt := range sub.Scenes {
		group.Go(func() error {
			trials[i].replay, trials[i].err = runner.Replay(ctx, attempt)
			meter.count(label, int(done.Add(1)), len(trials))
			return context.Cause(ctx)
		})
	}
	return trials, group.Wait()
}

// whyLower explains a replay that earned less. The caller indents its first line by two spaces.
func whyLower(r engine.Replay) string {
	if d := r.Differs; d != nil {
		why := fmt.Sprintf("At action %d (%s), %s.", d.Action, strings.Join(strings.Fields(d.Text), " "), d.Why)
		if d.Output == "" {
			return why
		}
		lines := strings.Split(d.Output, "\n")
		return why + "\n    | " + strings.Join(lines[max(0, len(lines)-maxQuotedLines):], "\n    | ")
	}
	if r.Diverged != "" {
		return "It stopped " + r.Diverged
	}
	if broken := r.Status.Broken; broken != nil {
		return "It breaks a rule: " + strings.TrimSpace(broken.Why)
	}
	for _, step := range r.Status.Steps {
		for _, c := range step.Checks {
			if !c.Passed {
				return fmt.Sprintf("The step %s does not pass: %s", step.ID, cmp.Or(c.Missing, c.Label))
			}
		}
		for _, q := range step.Questions {
			if !q.Right {
				return fmt.Sprintf("In the step %s, the answer to %s is not right.", step.ID, q.ID)
			}
		}
	}
	return "A step whose solution was shown earns nothing."
}
