package play

import (
	"slices"
	"testing"
)

func TestTheBoardIsToldWhenAStepLacksNothing(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	l := open(t, openLab(t, "locking"), true, Request{})
	steps := l.lab.Scenes[0].Steps
	l.begin()
	l.do(steps[0].Solution[0])
	q := l.View().Scene.Open()
	if s, _ := l.Standing(); s.Passed || len(s.Missing) == 0 || s.Drawn != nil {
		t.Errorf("before the step, the board is told %+v", s)
	}
	must(t, l.Answer(q.ID, q.Options[0]))
	for _, a := range steps[1].Solution {
		l.do(a)
	}
	l.until("the step to be done", func(v *View) bool { return v.Scene.Step.Observed })
	if s, _ := l.Standing(); !s.Passed || len(s.Missing) > 0 || s.Step != steps[1].ID {
		t.Errorf("after the step, the board is told %+v", s)
	}
}

// The workshop guide names the tickets of this seed, and says that they need no server.
func TestTheBoardIsToldTheDraw(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s, _ := open(t, openLab(t, "on-call"), true, Request{Seed: 42}).Standing()
	if want := []string{"ticket-4682", "ticket-4338", "ticket-4381"}; !slices.Equal(s.Drawn, want) {
		t.Errorf("the board is told %v, want %v", s.Drawn, want)
	}
}
