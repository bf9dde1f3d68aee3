// Package judge decides which steps of a scene have passed, from a log of facts
// and the learner's answers. It does no I/O and starts no process.
package judge

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/labs"
)

// Judge reads a scene's log of facts, one entry at a time, and keeps each step's
// standing. It is not safe for concurrent use.
//
// Steps are taken in order. A step is observed as soon as an entry meets all its
// checks, and the next step is then tried on that same entry and on later ones.
// A step's questions take their right answers from the entry that met it. They
// can be answered later, so a learner who runs ahead repeats nothing.
type Judge struct {
	rules []labs.Rule
	value Lookup
	steps []*step
	// next is the first step not yet observed, and since is the entry that met
	// the step before it.
	next, since int
	// facts is the latest entry.
	facts checks.Facts
	// endedAt holds the entry at which each command ended, and requestedAt the
	// entry of each request. Both have -1 for what happened during set-up.
	endedAt     map[string]int
	requestedAt []int
	broken      *labs.Rule
}

// Lookup returns the value of a {{reference}} when the facts are f.
type Lookup func(name string, f checks.Facts) (string, bool)

// step is a step, and how far the learner has got with it.
type step struct {
	labs.Step
	observed               bool
	verdicts               []checks.Verdict
	predictions, questions []*question
	note                   string
	cautions               []string
	hints                  int
	shown                  bool
}

// New returns a judge whose log begins with the facts that set-up left.
func New(scene labs.Scene, value Lookup, start checks.Facts) *Judge {
	j := &Judge{rules: scene.Never, value: value, facts: checks.Facts{Entry: -1}, endedAt: map[string]int{}}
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
	j.Enter(start)
	return j
}

// Enter adds an entry to the log. It returns false, and adds nothing, if the
// facts have not changed.
func (j *Judge) Enter(f checks.Facts) bool {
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
		if Holds(rule.If, f, 0) {
			j.broken = &j.rules[i]
			j.closeQuestions(len(j.steps))
			return true
		}
	}
	for j.next < len(j.steps) && j.test(j.steps[j.next]) {
		if len(j.steps[j.next].Checks) > 0 {
			j.closeQuestions(j.next)
		}
		j.next, j.since = j.next+1, f.Entry
	}
	return true
}

// closeQuestions ends the chance to answer the one-time questions of the first n steps.
func (j *Judge) closeQuestions(n int) {
	for _, s := range j.steps[:n] {
		for _, q := range s.questions {
			q.closed = q.Once
		}
	}
}

// Facts returns the latest entry.
func (j *Judge) Facts() checks.Facts { return j.facts }

// Broken returns the rule that ended the attempt, or nil.
func (j *Judge) Broken() *labs.Rule { return j.broken }

// Holds reports whether all the conditions pass, counting events from entry since.
func Holds(all []checks.Condition, f checks.Facts, since int) bool {
	return !slices.ContainsFunc(all, func(c checks.Condition) bool { return !c.Test(f, since).Passed })
}

// unusedFacts returns the latest entry, changed so that the commands and requests that passed
// earlier steps cannot pass another. A different command that ended at the same entry, as one
// that was waiting for the lock may, still counts.
func (j *Judge) unusedFacts() checks.Facts {
	f := j.facts
	f.Requests = slices.DeleteFunc(slices.Clone(f.Requests), func(r checks.Request) bool { return r.Entry <= j.since })
	f.Commands = slices.Clone(f.Commands)
	for _, s := range j.steps[:j.next] {
		for i, check := range s.Checks {
			used := slices.IndexFunc(f.Commands, func(c checks.Command) bool { return c.ID == s.verdicts[i].Command })
			if check.Ran != nil && used >= 0 {
				f.Commands[used].EndedAt = -1
			}
		}
	}
	return f
}

// test tries a step on the latest entry, and reports whether it is observed.
func (j *Judge) test(s *step) bool {
	s.observed, s.note = true, ""
	facts := j.unusedFacts()
	for _, c := range s.Cautions {
		if !slices.Contains(s.cautions, c.Say) && Holds(c.If, facts, j.since) {
			s.cautions = append(s.cautions, c.Say)
		}
	}
	for i, c := range s.Checks {
		if s.verdicts[i] = c.Test(facts, j.since); !s.verdicts[i].Passed {
			// Explain the failure without what happened in the previous step.
			s.verdicts[i] = c.Test(facts, j.since+1)
		}
		s.observed = s.observed && s.verdicts[i].Passed
	}
	if !s.observed {
		// Notes, too, are only about what has happened since the previous step.
		if i := slices.IndexFunc(s.Notes, func(n labs.Note) bool { return Holds(n.If, j.facts, j.since+1) }); i >= 0 {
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
			return j.value(name, j.facts)
		})
	}
	return true
}

func (j *Judge) step(id string) *step {
	for _, s := range j.steps {
		if s.ID == id {
			return s
		}
	}
	return nil
}

// Answer gives an answer, and returns the number, from 1, of the option that it chose, or 0
// for a typed answer. A replay passes the recorded number as place, which is used if the
// option has since been reworded.
func (j *Judge) Answer(id, text string, place int) (int, error) {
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
func (j *Judge) asked(id string) (*question, error) {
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
