package report

import (
	"fmt"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
)

// blameOneStep leaves a broken rule with the step at which it ended the attempt.
// A result gives it for every later step too, though nobody got to those.
func blameOneStep(scene *grade.Scene) {
	ended := false
	for _, step := range scene.Steps {
		for i, loss := range step.Losses {
			if loss.Kind != "rule" {
				continue
			}
			if ended {
				step.Losses[i] = grade.Loss{Kind: "unreached", Expected: "The attempt gets this far", Seen: fmt.Sprintf("the rule %s ended it at an earlier step", loss.ID)}
			}
			ended = true
		}
	}
}

// lost reports whether a step counts against the learner.
func lost(scene grade.Scene, step grade.Step) bool {
	return scene.Marks(step) && (step.Points < step.Max || len(step.Losses) > 0 && step.Adjusted == nil)
}

// reached reports whether the learner got as far as trying a step.
func reached(step grade.Step) bool {
	if step.Adjusted != nil || step.Shown || len(step.Losses) == 0 {
		return true
	}
	first := step.Losses[0]
	return first.Kind != "unreached" && first.Kind != "unattempted" && !first.Untried
}

// notAttempted reports whether a scene was not attempted, so that one line explains its loss.
func notAttempted(scene grade.Scene) bool {
	return !scene.Attempted && !scene.Excluded && !slices.ContainsFunc(scene.Steps, func(s grade.Step) bool { return s.Adjusted != nil })
}

// reasons has a labelled entry for an adjustment, and for each part of each loss.
func reasons(step grade.Step) []string {
	var lines []string
	if step.Adjusted != nil {
		lines = append(lines, "adjusted: "+adjustment(step))
	}
	return append(lines, lossLines(step.Losses)...)
}

// lossLines has a labelled entry for each part of each loss.
func lossLines(losses []grade.Loss) []string {
	var lines []string
	for _, loss := range losses {
		if loss.Ask != "" {
			lines = append(lines, "question: "+loss.Ask)
		}
		if loss.Expected != "" {
			lines = append(lines, "expected: "+loss.Expected)
		}
		lines = append(lines, "seen:     "+loss.Seen)
	}
	return lines
}
