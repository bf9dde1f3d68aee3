package judge

import (
	"slices"

	"github.com/statelabs/statelabs/checks"
)

// StepStatus is one step's standing.
type StepStatus struct {
	ID string `json:"id"`
	// Observed is set once the checks have held. Questions can be answered,
	// and predictions have their measurement, from then on.
	Observed bool `json:"observed"`
	// Passed is set once the step is observed and its questions are right or closed.
	Passed bool `json:"passed"`
	// Points is what it has earned: nothing if its solution was shown, or if a
	// question closed without the right answer.
	Points int `json:"points"`
	Max    int `json:"max"`
	// Checks, Predictions and Questions follow the step's own order.
	Checks      []CheckStatus    `json:"checks,omitempty"`
	Predictions []QuestionStatus `json:"predictions,omitempty"`
	Questions   []QuestionStatus `json:"questions,omitempty"`
	// Note explains a harmless wrong move, if one was just made.
	Note  string `json:"note,omitempty"`
	Hints int    `json:"hints,omitempty"`
	Shown bool   `json:"shown,omitempty"`
}

// CheckStatus is one line of a checklist.
type CheckStatus struct {
	ID      string `json:"id"`
	Label   string `json:"label"`
	Passed  bool   `json:"passed"`
	Missing string `json:"missing,omitempty"`
	// Code names the failure that Missing puts in words. Untried is set while
	// nothing has been done about the check. Neither is saved.
	Code    checks.Code `json:"-"`
	Untried bool        `json:"-"`
}

// QuestionStatus is the standing of a question or a prediction.
type QuestionStatus struct {
	ID string `json:"id"`
	// Given is the last answer, "" if there is none. For a choice it is the
	// option's text.
	Given string `json:"given,omitempty"`
	// Measured is the right answer in the same form, once the step is observed.
	Measured string `json:"measured,omitempty"`
	Right    bool   `json:"right"`
	// Closed is set when a question that takes one answer takes no more.
	Closed bool `json:"closed,omitempty"`
	// Why is the author's explanation of the answer that was given.
	Why string `json:"why,omitempty"`
}

// Steps returns each step's standing. The caller may keep and change it.
func (j *Judge) Steps() []StepStatus {
	var all []StepStatus
	for _, s := range j.steps {
		all = append(all, s.status())
	}
	return all
}

func (s *step) status() StepStatus {
	st := StepStatus{
		ID: s.ID, Observed: s.observed, Passed: s.passed(), Max: s.Points,
		Note: s.note, Hints: s.hints, Shown: s.shown,
	}
	for i, c := range s.Checks {
		v := s.verdicts[i]
		st.Checks = append(st.Checks, CheckStatus{
			ID: c.ID, Label: c.Label, Passed: v.Passed, Missing: v.Missing,
			// A step that has not been reached has no verdicts yet.
			Code: v.Code, Untried: v.Untried() || v == checks.Verdict{},
		})
	}
	for _, q := range s.predictions {
		st.Predictions = append(st.Predictions, q.predictionStatus())
	}
	for _, q := range s.questions {
		st.Questions = append(st.Questions, q.status())
	}
	if st.Passed && !st.Shown && !slices.ContainsFunc(st.Questions, func(q QuestionStatus) bool { return !q.Right }) {
		st.Points = st.Max
	}
	return st
}
