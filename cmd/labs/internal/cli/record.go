package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
)

// openRecord checks --record and --learner before anything is played.
func (o *testOptions) openRecord(selections []selection) (out output, err error) {
	switch {
	case o.record == "" && o.learner != "":
		return out, badInput{errors.New("--learner names a recording; add --record FILE")}
	case o.record == "":
		return openOutput("", nil)
	case o.record == "-" || samePath(o.record, o.output):
		return out, badInput{errors.New("--record needs a file of its own, apart from the test's result")}
	case len(selections) != 1:
		return out, badInput{errors.New("--record is for one lab on one backend; name them")}
	}
	if o.learner, err = learnerName(o.learner); err != nil {
		return out, err
	}
	return openOutput(o.record, nil)
}

// recordSolution plays the solution as a learner would, and writes it as their submission.
func (o testOptions) recordSolution(ctx context.Context, s selection, out output, meter *meter) (err error) {
	defer meter.clear()
	runner, err := engine.Open(ctx, o.machine.config(s, meter))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, runner.Close()) }()
	ids := []string{o.scene}
	if o.scene == "" {
		ids = runner.Lab().SceneIDs()
	}
	sub := submission.Submission{Learner: o.learner, Lab: s.lab.ID, Target: s.target, Sitting: runner.Sitting()}
	for i, id := range ids {
		meter.count("Recording the solution in "+o.record, i, len(ids))
		attempt, err := runner.Solve(ctx, id)
		if err != nil {
			return fmt.Errorf("cannot record the solution: %w", err)
		}
		sub.Scenes = append(sub.Scenes, attempt)
	}
	return writeSubmission(out, sub)
}
