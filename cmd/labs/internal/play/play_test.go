package play

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/labs"
)

func TestAllOfLockingIsPlayedWithNoScreen(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	l := open(t, openLab(t, "locking"), true, Request{})
	// This subscriber never reads, and holds up nobody.
	l.Subscribe(t.Context())
	l.begin()
	for _, scene := range l.lab.Scenes {
		l.solve(scene, l.press)
	}
	v := l.View()
	if v.Debrief == nil || len(v.Debrief.Predictions) == 0 || v.Score.Points != v.Score.Max || !v.Score.Finished() {
		t.Fatalf("it ended with %+v and %+v", v.Score, v.Debrief)
	}
	must(t, errors.Join(l.Close(), l.Unsaved()))
	if again := open(t, openLab(t, "locking"), true, Request{}).begin(); again.Debrief == nil || again.Score != v.Score {
		t.Errorf("it resumed with %+v", again.Score)
	}
}

func TestARetryForgetsNoHintAttemptOrFirstPrediction(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	lab := openLab(t, "locking")
	l := open(t, lab, true, Request{})
	scene := l.lab.Scenes[0]
	l.Hint(l.begin().Scene.Step.ID)
	l.do(scene.Steps[0].Solution[0])
	q := l.View().Scene.Open()
	first := q.Options[1]
	must(t, l.Answer(q.ID, first))
	l.Retry()
	l.solve(scene, l.do)

	if got := l.View().Results[0]; got.Hints != 1 || got.Attempts != 2 || got.Points != got.Max {
		t.Errorf("the result is %+v", got)
	}
	must(t, l.Close())
	l = open(t, lab, true, Request{})
	if got := l.standing().Predictions; len(got) != 1 || got[0].Given != first || got[0].Measured == "" {
		t.Errorf("the board would be told %+v, after a first guess of %q", got, first)
	}
	sub := submission.FromProgress(lab, l.options.Store, "Ada")
	if sub.Retries[scene.ID].Attempts != 2 || sub.Scenes[0].Hints[scene.Steps[0].ID] != 1 {
		t.Errorf("the submission has %+v and %+v", sub.Retries, sub.Scenes[0].Hints)
	}
}

func TestLeavingADrillGivesNothingAway(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	lab := openLab(t, "../uitest/testdata/drill")
	l := open(t, lab, true, Request{Scene: "blind"})
	q := l.begin().Scene.Open()
	must(t, l.Answer(q.ID, l.engine().Status().Steps[0].Questions[0].Measured))
	must(t, l.Close())
	stores, err := progress.NoCourse.All(lab)
	must(t, err)
	if shown := []int{l.View().Score.Points, l.standing().Points, stores[0].Card(lab).Score().Points}; slices.Max(shown) > 0 {
		t.Errorf("the farewell, the board and the list show %v", shown)
	}
	if saved, _ := stores[0].Scene("blind"); saved.Points() != 1 {
		t.Errorf("the work that was saved earns %d", saved.Points())
	}
}

func TestOnlyTheLearnersTerminalsCanBeReached(t *testing.T) {
	l := open(t, openLab(t, "../uitest/testdata/drill"), false, Request{Scene: "blind"})
	attempt := l.begin().Scene.Attempt
	if l.Terminal(attempt, "ci") != nil || l.Terminal(attempt, "setup") != nil || l.Terminal(attempt+1, "A") != nil {
		t.Error("another terminal was given")
	}
}

func TestALateOrSlowViewerGetsASnapshot(t *testing.T) {
	l := open(t, openLab(t, "locking"), false, Request{})
	terminal := l.Terminal(l.begin().Scene.Attempt, "A")
	feed := terminal.Feed(t.Context())
	for _, c := range []struct {
		line     string
		snapshot bool
	}{{"echo first$((1+1))", true}, {"echo next$((1+1))", false}, {"seq 200000; echo flood$((1+1))", true}} {
		l.do(labs.Action{In: "A", Run: c.line, Until: "done"})
		want := []byte(c.line[bytes.LastIndexByte([]byte(c.line), ' ')+1:len(c.line)-len("$((1+1))")] + "2")
		l.until("the output", func(*View) bool { return bytes.Contains([]byte(terminal.Text()), want) })
		if output, snapshot := feed.Take(); snapshot != c.snapshot || !bytes.Contains(output, want) || len(output) > maxBacklog {
			t.Errorf("after %s, got %d bytes, snapshot %v", c.line, len(output), snapshot)
		}
	}
	terminal.Resize(40, 10)
	if _, snapshot := feed.Take(); !snapshot {
		t.Error("a resize brought no snapshot")
	}
}

func TestARiskyWayPassesAndIsToldThenAndInTheDebrief(t *testing.T) {
	l := open(t, openLab(t, "locking"), false, Request{})
	l.begin()
	for _, step := range l.lab.Scenes[0].Steps[:2] {
		l.do(step.Solution[0])
	}
	l.Next()
	l.do(labs.Action{In: "B", Run: "kill -9 {{lock.pid}}"})
	l.do(labs.Action{In: "B", Run: "terraform plan"})
	if step := l.View().Scene.Step; step == nil || !step.Passed || len(step.Cautions) != 1 {
		t.Fatalf("the step is %+v", step)
	}
	l.change(l.openDebrief)
	if v := l.View(); len(v.Debrief.Cautions) != 1 || v.Results[0].Points != v.Results[0].Max {
		t.Errorf("the debrief has %+v and %+v", v.Debrief.Cautions, v.Results[0])
	}
}
