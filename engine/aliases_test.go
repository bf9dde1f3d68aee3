package engine

import (
	"github.com/statelabs/statelabs/labs"
)

// apidiff does not look inside a type that is an alias for another package's.
// This file stops compiling if a released field of one goes or changes its type,
// or if one that could be compared no longer can.
var (
	_ = Attempt{Scene: "", Version: "", Hints: map[string]int{}, Shown: []string{}, Actions: []labs.Action{}}
	_ = StepStatus{
		ID: "", Observed: true, Passed: true, Points: int(0), Max: int(0), Note: "", Hints: int(0), Shown: true,
		Checks: []CheckStatus{}, Predictions: []QuestionStatus{}, Questions: []QuestionStatus{},
	}
	_ = map[CheckStatus]bool{{ID: "", Label: "", Passed: true, Missing: ""}: true}
	_ = map[QuestionStatus]bool{{ID: "", Given: "", Measured: "", Right: true, Closed: true, Why: ""}: true}
	_ = map[Claim]bool{}
	_ = map[Difference]bool{}
)
