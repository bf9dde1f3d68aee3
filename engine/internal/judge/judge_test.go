package judge

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/labs"
)

// log drives a judge with facts made by hand.
type log struct {
	*Judge
	now checks.Facts
}

// newLog loads a scene with these keys, and starts its log from start.
func newLog(t *testing.T, keys string, start checks.Facts) *log {
	t.Helper()
	lab, err := labs.Load(fstest.MapFS{"lab.yaml": {Data: []byte(`
format: 1
id: test
title: Test
backends: [local]
scenes:
  - id: test` + keys)}}, "test")
	if err != nil {
		t.Fatal(err)
	}
	lookup := func(name string, f checks.Facts) (string, bool) { return f.Value(name) }
	return &log{New(lab.Scenes[0], lookup, start), start}
}

func ended(id, verb string, exit int) checks.Command {
	return checks.Command{ID: id, Terminal: id[:1], Args: []string{verb}, Activity: checks.Ended, Exit: exit}
}

// ran enters the end of commands.
func (l *log) ran(commands ...checks.Command) {
	l.now.Commands = append(l.now.Commands, commands...)
	l.Enter(l.now)
}

// has enters the files that now exist.
func (l *log) has(paths ...string) {
	l.now.Files = map[string]string{}
	for _, path := range paths {
		l.now.Files[path] = "x"
	}
	l.Enter(l.now)
}

func (l *log) wantPoints(t *testing.T, want ...int) {
	t.Helper()
	var got []int
	for _, s := range l.Steps() {
		got = append(got, s.Points)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the points are %v, want %v: %+v", got, want, l.Steps())
	}
}

const twoPlans = `
    steps:
      - {id: one, checks: [{label: plan, ran: {command: plan}}]}
      - {id: two, checks: [{label: plan, ran: {command: plan}}]}`

func TestACommandPassesOneStep(t *testing.T) {
	l := newLog(t, twoPlans, checks.Facts{})
	l.ran(ended("A1", "plan", 0))
	l.wantPoints(t, 1, 0)
	l.ran(ended("A2", "plan", 0))
	l.wantPoints(t, 1, 1)
}

func TestCommandsThatEndTogetherPassAStepEach(t *testing.T) {
	l := newLog(t, twoPlans, checks.Facts{})
	l.ran(ended("A1", "plan", 0), ended("B1", "plan", 0))
	l.wantPoints(t, 1, 1)
}

func TestWhatSetUpRanPassesNothing(t *testing.T) {
	newLog(t, twoPlans, checks.Facts{Commands: []checks.Command{ended("A1", "plan", 0)}}).wantPoints(t, 0, 0)
}

func TestUnchangedFactsAreNoEntry(t *testing.T) {
	l := newLog(t, twoPlans, checks.Facts{})
	l.ran(ended("A1", "plan", 0))
	if l.Enter(l.now) || l.Facts().Entry != 1 {
		t.Errorf("the log is at entry %d", l.Facts().Entry)
	}
}

func TestAStepsChecksMustHoldTogetherAndThenStayPassed(t *testing.T) {
	l := newLog(t, `
    steps: [{id: both, checks: [{id: a, label: a, file: {path: a}}, {id: b, label: b, file: {path: b}}]}]`, checks.Facts{})
	l.has("a")
	l.has("b")
	l.wantPoints(t, 0)
	l.has("a", "b")
	l.has()
	l.wantPoints(t, 1)
}

func TestABrokenRuleEndsTheAttempt(t *testing.T) {
	l := newLog(t, `
    never: [{id: reckless, if: [{ran: {command: destroy}}], why: Do not.}]`+twoPlans, checks.Facts{})
	l.ran(ended("A1", "plan", 0))
	l.ran(ended("A2", "destroy", 0), ended("B1", "plan", 0))
	l.ran(ended("A3", "plan", 0))
	l.wantPoints(t, 1, 0)
	if rule := l.Broken(); rule == nil || rule.ID != "reckless" {
		t.Errorf("the broken rule is %+v", rule)
	}
}

func TestACheckIsUntriedUntilItsCommandRuns(t *testing.T) {
	l := newLog(t, `
    steps:
      - {id: one, checks: [{label: plan, ran: {command: plan, exit: 0}}]}
      - {id: two, checks: [{label: file, file: {path: a}}]}`, checks.Facts{})
	if steps := l.Steps(); !steps[0].Checks[0].Untried || !steps[1].Checks[0].Untried {
		t.Errorf("at the start: %+v", steps)
	}
	l.ran(ended("A1", "plan", 1))
	if c := l.Steps()[0].Checks[0]; c.Untried || c.Passed || c.Code == "" || c.Missing == "" {
		t.Errorf("after a failure: %+v", c)
	}
	l.ran(ended("A2", "plan", 0))
	if c := l.Steps()[0].Checks[0]; c.Untried || !c.Passed || c.Code != "" {
		t.Errorf("after a success: %+v", c)
	}
}

const withQuestions = `
    steps:
      - id: one
        predictions: [{id: guess, ask: "Exit?", answer: "{{ran.exit}}", options: ["0", "1"]}]
        checks: [{label: plan, ran: {command: plan}}]
        questions: [{id: exit, ask: "Exit?", answer: "{{ran.exit}}"}]
        hints: [first]
      - {id: two, checks: [{label: plan, ran: {command: plan}}]}`

func TestAnswersAreThoseOfTheEntryThatMetTheStep(t *testing.T) {
	l := newLog(t, withQuestions, checks.Facts{})
	if place, err := l.Answer("guess", "0", 0); place != 1 || err != nil {
		t.Errorf("the prediction gave %d, %v", place, err)
	}
	if _, err := l.Answer("exit", "1", 0); err == nil {
		t.Error("a question was answered before its step was observed")
	}
	l.ran(ended("A1", "plan", 1))
	l.ran(ended("A2", "plan", 0))
	l.wantPoints(t, 0, 1)
	if _, err := l.Answer("guess", "1", 0); err == nil {
		t.Error("a prediction was made after its measurement")
	}
	if _, err := l.Answer("exit", "1", 0); err != nil {
		t.Error(err)
	}
	l.wantPoints(t, 1, 1)
}

func TestHelpCountsTheSameInAReplay(t *testing.T) {
	played, replayed := newLog(t, withQuestions, checks.Facts{}), newLog(t, withQuestions, checks.Facts{})
	if hint, _ := played.Hint("one"); hint != "first" {
		t.Errorf("the hint is %q", hint)
	}
	played.Show("two")
	replayed.SetHelp(played.Help())
	for _, l := range []*log{played, replayed} {
		l.ran(ended("A1", "plan", 0), ended("B1", "plan", 0))
		if steps := l.Steps(); steps[0].Hints != 1 || !steps[1].Passed || steps[1].Points != 0 {
			t.Errorf("got %+v", steps)
		}
	}
}
