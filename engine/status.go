package engine

import (
	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/judge"
	"github.com/statelabs/statelabs/engine/internal/replay"
	"github.com/statelabs/statelabs/labs"
)

// Status is a scene as it stands. It is a snapshot, safe to keep.
type Status struct {
	// Steps has one element for each of the scene's steps.
	Steps []StepStatus
	// Lock is the lock now: with several states, the first that is not free.
	Lock checks.Lock
	// Commands holds every Terraform command so far.
	Commands []checks.Command
	// Broken is the rule that ended the attempt, if one did.
	Broken *labs.Rule
	// Notices has one for each thing done so far that a replay cannot repeat,
	// oldest first. Unrecorded has the same as sentences.
	Notices    []Notice
	Unrecorded []string
	// Err is set when the scene can no longer be checked, through no fault of
	// the learner.
	Err error
}

// StepStatus is one step's standing: whether it is Observed and Passed, its
// Points, and its Checks, Predictions and Questions.
type StepStatus = judge.StepStatus

// CheckStatus is one line of a checklist: its Label, whether it has Passed, and
// what is Missing, with a Code for that and whether it is still Untried.
type CheckStatus = judge.CheckStatus

// QuestionStatus is the standing of a question or a prediction: what was Given,
// what was Measured, and whether that is Right.
type QuestionStatus = judge.QuestionStatus

// Notice says that something the learner did cannot be replayed, as a Code and
// its Subject. Its String method makes the sentence.
type Notice = replay.Notice

// Current returns the index of the first step that is not passed, or
// len(s.Steps) when the scene is complete.
func (s Status) Current() int {
	for i, step := range s.Steps {
		if !step.Passed {
			return i
		}
	}
	return len(s.Steps)
}

// Complete reports whether every step is passed.
func (s Status) Complete() bool { return s.Current() == len(s.Steps) }

// Points returns what the steps have earned.
func (s Status) Points() int {
	total := 0
	for _, step := range s.Steps {
		total += step.Points
	}
	return total
}
