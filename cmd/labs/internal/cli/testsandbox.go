package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/statelabs/statelabs/engine"
)

// kindSandbox is the kind of proof that a solution keeps its points in grading.
const kindSandbox = "sandbox"

const sandboxAdvice = "The sandbox shows only the system's programs and the lab's own files, and has no network. " +
	"Put what the solution needs in the lab's files, or list a program under needs."

// proveInSandbox grades each scene's solution as labs grade would, and returns
// a failed proof for each that loses points there.
func (o testOptions) proveInSandbox(ctx context.Context, runner *engine.Runner, config engine.Config, jobs int) (failed []engine.Proof, err error) {
	config.Sandbox, config.Progress = true, nil
	grader, err := engine.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, grader.Close()) }()

	ids := []string{o.scene}
	if o.scene == "" {
		ids = runner.Lab().SceneIDs()
	}
	proofs := make([][]engine.Proof, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for i, id := range ids {
		group.Go(func() error {
			attempt, err := runner.Solve(ctx, id)
			if err != nil {
				return err
			}
			replay, err := grader.Replay(ctx, attempt)
			if err != nil {
				return fmt.Errorf("the scene %s works outside the grading sandbox, and cannot be graded in it: %w\n%s", id, err, sandboxAdvice)
			}
			proofs[i] = lostInSandbox(id, replay)
			return nil
		})
	}
	err = group.Wait()
	return slices.Concat(proofs...), err
}

// lostInSandbox returns a failed proof for the first step that lacks its points, if any does.
func lostInSandbox(scene string, replay engine.Replay) []engine.Proof {
	at := slices.IndexFunc(replay.Status.Steps, func(s engine.StepStatus) bool { return !s.Passed || s.Points < s.Max })
	if at < 0 {
		return nil
	}
	step := replay.Status.Steps[at]
	proof := engine.Proof{Scene: scene, Step: step.ID, Kind: kindSandbox}
	lines := []string{"it passes here and fails in the sandbox, so labs grade would mark correct work down"}
	for _, check := range step.Checks {
		if !check.Passed {
			lines = append(lines, fmt.Sprintf("%s (%s)", check.ID, check.Missing))
		}
	}
	if d := replay.Differs; d != nil {
		lines = append(lines, fmt.Sprintf("action %d (%s): %s", d.Action, d.Text, d.Why))
		proof.Transcript = d.Output
	} else if replay.Diverged != "" {
		lines = append(lines, "the replay stopped "+replay.Diverged)
	}
	if proof.Transcript == "" {
		proof.Transcript = strings.TrimSpace(replay.Transcripts["A"]) + "\n" + strings.TrimSpace(replay.Transcripts["B"])
	}
	proof.Problem = strings.Join(append(lines, sandboxAdvice), "\n")
	return []engine.Proof{proof}
}
