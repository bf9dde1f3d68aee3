package judge

import (
	"slices"

	"github.com/statelabs/statelabs/labs"
)

// Hint takes a step's next hint, if there is one left.
func (j *Judge) Hint(stepID string) (string, bool) {
	s := j.step(stepID)
	if s == nil || s.hints == len(s.Hints) {
		return "", false
	}
	s.hints++
	return s.Hints[s.hints-1].Text, true
}

// Show returns a step's solution, if there is such a step. Unless it has already
// passed, the step then earns nothing.
func (j *Judge) Show(stepID string) ([]labs.Action, bool) {
	s := j.step(stepID)
	if s == nil {
		return nil, false
	}
	s.shown = s.shown || !s.passed()
	return s.Solution, true
}

// RightAnswers returns the actions that answer a step's open questions, as far
// as their answers are known.
func (j *Judge) RightAnswers(stepID string) []labs.Action {
	var actions []labs.Action
	for _, q := range j.step(stepID).questions {
		if right := q.rightAnswer(); right != "" && !q.closed && !q.status().Right {
			actions = append(actions, labs.Action{Answer: q.ID, Text: right})
		}
	}
	return actions
}

// Help returns how many hints each step has had, and the steps whose solution
// was shown. Each is nil if there are none.
func (j *Judge) Help() (hints map[string]int, shown []string) {
	for _, s := range j.steps {
		if s.hints > 0 {
			if hints == nil {
				hints = map[string]int{}
			}
			hints[s.ID] = s.hints
		}
		if s.shown {
			shown = append(shown, s.ID)
		}
	}
	return hints, shown
}

// SetHelp gives a replay the help that the learner had.
func (j *Judge) SetHelp(hints map[string]int, shown []string) {
	for _, s := range j.steps {
		s.hints, s.shown = hints[s.ID], slices.Contains(shown, s.ID)
	}
}
