package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/labs"
)

// judge reads a scene's log of facts, entry by entry. A step is observed at
// the first entry, at or after the previous step's, where all its checks hold.
// Questions bind to that entry and never hold the log up, so a learner who
// runs ahead repeats nothing.
type judge struct {
	rules []labs.Rule
	names *names
	steps []*step
	// next is the first step not yet observed, and since the entry at which
	// the one before it was.
	next, since int
	facts       checks.Facts
	endedAt     map[string]int
	// requestedAt holds the entry of each request so far.
	requestedAt []int
	broken      *labs.Rule
}

// step is a step and its standing.
type step struct {
	labs.Step
	observed               bool
	verdicts               []checks.Verdict
	predictions, questions []*question
	note                   string
	hints                  int
	shown                  bool
}

func newJudge(scene labs.Scene, n *names, start checks.Facts) *judge {
	j := &judge{rules: scene.Never, names: n, facts: checks.Facts{Entry: -1}, endedAt: map[string]int{}}
	for _, spec := range scene.Steps {
		j.steps = append(j.steps, &step{
			Step: spec, verdicts: make([]checks.Verdict, len(spec.Checks)),
			predictions: newQuestions(spec.Predictions), questions: newQuestions(spec.Questions),
		})
	}
	for _, c := range start.Commands {
		if c.Activity == checks.Ended {
			j.endedAt[c.ID] = -1
		}
	}
	j.requestedAt = slices.Repeat([]int{-1}, len(start.Requests))
	j.enter(start)
	return j
}

// enter adds an entry to the log, and reports whether it said anything new.
func (j *judge) enter(f checks.Facts) bool {
	f.Commands = slices.Clone(f.Commands)
	for i := range f.Commands {
		if c := &f.Commands[i]; c.Activity == checks.Ended {
			if _, known := j.endedAt[c.ID]; !known {
				j.endedAt[c.ID] = j.facts.Entry + 1
			}
			c.EndedAt = j.endedAt[c.ID]
		}
	}
	f.Requests = slices.Clone(f.Requests)
	for i := range f.Requests {
		if i == len(j.requestedAt) {
			j.requestedAt = append(j.requestedAt, j.facts.Entry+1)
		}
		f.Requests[i].Entry = j.requestedAt[i]
	}
	if f.Entry = j.facts.Entry; f.Entry >= 0 && reflect.DeepEqual(f, j.facts) {
		return false
	}
	f.Entry++
	j.facts = f
	if j.broken != nil || j.next == len(j.steps) {
		return true
	}
	for i, rule := range j.rules {
		if holds(rule.If, f, 0) {
			j.broken = &j.rules[i]
			j.close(len(j.steps))
			return true
		}
	}
	for j.next < len(j.steps) && j.test(j.steps[j.next]) {
		if len(j.steps[j.next].Checks) > 0 {
			j.close(j.next)
		}
		j.next, j.since = j.next+1, f.Entry
	}
	return true
}

// close ends the chance to answer the one-time questions of the first n steps.
func (j *judge) close(n int) {
	for _, s := range j.steps[:n] {
		for _, q := range s.questions {
			q.closed = q.Once
		}
	}
}

func holds(all []checks.Condition, f checks.Facts, since int) bool {
	return !slices.ContainsFunc(all, func(c checks.Condition) bool { return !c.Test(f, since).Passed })
}

// unspent returns the facts without what has already passed a step. A command
// that merely ended as the last step passed, as a queued one does, still counts.
func (j *judge) unspent() checks.Facts {
	f := j.facts
	f.Requests = slices.DeleteFunc(slices.Clone(f.Requests), func(r checks.Request) bool { return r.Entry <= j.since })
	f.Commands = slices.Clone(f.Commands)
	for _, s := range j.steps[:j.next] {
		for i, check := range s.Checks {
			spent := slices.IndexFunc(f.Commands, func(c checks.Command) bool { return c.ID == s.verdicts[i].Command })
			if check.Ran != nil && spent >= 0 {
				f.Commands[spent].EndedAt = -1
			}
		}
	}
	return f
}

func (j *judge) test(s *step) bool {
	s.observed, s.note = true, ""
	facts := j.unspent()
	for i, c := range s.Checks {
		if s.verdicts[i] = c.Test(facts, j.since); !s.verdicts[i].Passed {
			// What ended the step before is no near miss in this one.
			s.verdicts[i] = c.Test(facts, j.since+1)
		}
		s.observed = s.observed && s.verdicts[i].Passed
	}
	if !s.observed {
		// The command that passed the step before is no wrong move in this one.
		if i := slices.IndexFunc(s.Notes, func(n labs.Note) bool { return holds(n.If, j.facts, j.since+1) }); i >= 0 {
			s.note = s.Notes[i].Say
		}
		return false
	}
	for _, q := range slices.Concat(s.predictions, s.questions) {
		q.measure(func(name string) (string, bool) {
			// A check's name stands for the command that met it.
			subject, property, _ := strings.Cut(name, ".")
			if i := slices.IndexFunc(s.Checks, func(c labs.Check) bool { return c.ID == subject }); i >= 0 && subject != "lock" && subject != "state" {
				if shell := s.Checks[i].Shell; shell != nil {
					return j.facts.Shell[shell.Run].Output, property == "output"
				}
				name = s.verdicts[i].Command + "." + property
			}
			return j.names.value(name, j.facts)
		})
	}
	return true
}

func (j *judge) step(id string) *step {
	for _, s := range j.steps {
		if s.ID == id {
			return s
		}
	}
	return nil
}

// answer gives an answer, and returns the place from 1 of the option that it
// chose, or 0 if it was typed. A replay passes the place that was recorded.
func (j *judge) answer(id, text string, place int) (int, error) {
	q, err := j.asked(id)
	if err != nil {
		return 0, err
	}
	if err := q.give(q.recordedText(text, place)); err != nil {
		return 0, err
	}
	return q.option(q.given) + 1, nil
}

// asked returns a question or a prediction, if this is the time to answer it.
func (j *judge) asked(id string) (*question, error) {
	named := func(q *question) bool { return q.ID == id }
	for _, s := range j.steps {
		if i := slices.IndexFunc(s.predictions, named); i >= 0 {
			if s.observed {
				return nil, fmt.Errorf("%s has been measured, so it is too late to predict it", id)
			}
			return s.predictions[i], nil
		}
		if i := slices.IndexFunc(s.questions, named); i >= 0 {
			if !s.observed {
				return nil, fmt.Errorf("%s is asked once its step's checklist is done", id)
			}
			return s.questions[i], nil
		}
	}
	return nil, fmt.Errorf("this scene has no question %q", id)
}

func (s *step) passed() bool {
	return s.observed && !slices.ContainsFunc(s.questions, func(q *question) bool { return !q.closed && !q.status().Right })
}

// rightAnswers returns the actions that answer what is still wrong or open,
// as far as it is known.
func (s *step) rightAnswers() []labs.Action {
	var actions []labs.Action
	for _, q := range s.questions {
		if right := q.rightAnswer(); right != "" && !q.closed && !q.status().Right {
			actions = append(actions, labs.Action{Answer: q.ID, Text: right})
		}
	}
	return actions
}

func (j *judge) status() Status {
	status := Status{Broken: j.broken}
	for _, s := range j.steps {
		st := StepStatus{
			ID: s.ID, Observed: s.observed, Passed: s.passed(), Max: s.Points,
			Note: s.note, Hints: s.hints, Shown: s.shown,
		}
		for i, c := range s.Checks {
			st.Checks = append(st.Checks, CheckStatus{ID: c.ID, Label: c.Label, Passed: s.verdicts[i].Passed, Missing: s.verdicts[i].Missing})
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
		status.Steps = append(status.Steps, st)
	}
	return status
}
