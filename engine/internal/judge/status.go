package judge

import (
	"slices"

	"github.com/statelabs/statelabs/checks"
)

// StepStatus has the fields of engine.StepStatus, which describes them.
type StepStatus struct {
	ID          string
	Observed    bool
	Passed      bool
	Points      int
	Max         int
	Checks      []CheckStatus
	Predictions []QuestionStatus
	Questions   []QuestionStatus
	Note        string
	Cautions    []string
	Hints       int
	Shown       bool
}

// CheckStatus has the fields of engine.CheckStatus, which describes them.
type CheckStatus struct {
	ID      string
	Label   string
	Passed  bool
	Missing string
	Code    checks.Code
	Untried bool
}

// QuestionStatus has the fields of engine.QuestionStatus, which describes them.
type QuestionStatus struct {
	ID       string
	Given    string
	Measured string
	Right    bool
	Closed   bool
	Why      string
	Tries    int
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
		Note: s.note, Cautions: slices.Clone(s.cautions), Hints: s.hints, Shown: s.shown,
	}
	for i, c := range s.Checks {
		v := s.verdicts[i]
		if c.Missing != "" && v.Missing != "" {
			v.Missing = c.Missing
		}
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
