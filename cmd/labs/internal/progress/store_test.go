package progress

import (
	"slices"
	"testing"

	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

func local() labs.Target { return labs.Target{Backend: "local", Tool: "terraform"} }

func sampleLab() *labs.Lab {
	return &labs.Lab{
		ID: "sample", Backends: []string{"local", "s3"}, Tools: []string{"terraform", "tofu"},
		Scenes: []labs.Scene{{ID: "one"}, {ID: "remote", When: labs.When{Backend: []string{"s3"}}}, {ID: "two"}, {ID: "three"}},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reopen(t *testing.T) *Store {
	t.Helper()
	s, err := NoCourse.Open(sampleLab(), local())
	must(t, err)
	return s
}

func fresh(t *testing.T) *Store {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	return reopen(t)
}

func standing(points int, passed bool) engine.Status {
	return engine.Status{Steps: []engine.StepStatus{{ID: "step", Passed: passed, Points: points, Max: 5}}}
}

func finish(t *testing.T, s *Store, scene string) {
	t.Helper()
	must(t, s.Save(engine.Attempt{Scene: scene}, standing(5, true)))
}

func TestKeepsTheBestAttempt(t *testing.T) {
	s := fresh(t)
	broken := standing(1, true)
	broken.Broken = &labs.Rule{ID: "rule"}
	for _, c := range []struct {
		name, version string
		status        engine.Status
		kept          string
		complete      bool
	}{
		{"broken", "v1", broken, "broken", false},
		{"better", "v1", standing(3, false), "better", false},
		{"tie", "v1", standing(3, false), "tie", false},
		{"complete but worse", "v1", standing(2, true), "tie", true},
		{"changed scene, begun", "v2", standing(0, false), "tie", true},
		{"changed scene, done", "v2", standing(1, true), "changed scene, done", true},
	} {
		must(t, s.Save(engine.Attempt{Scene: "one", Version: c.version, Actions: []labs.Action{{Run: c.name}}}, c.status))
		got, _ := reopen(t).Scene("one")
		if kept := got.Attempt.Actions[0].Run; kept != c.kept || got.Complete != c.complete {
			t.Errorf("after %q: kept %q, complete %v", c.name, kept, got.Complete)
		}
	}
}

func TestNext(t *testing.T) {
	s := fresh(t)
	next := func(want string) {
		t.Helper()
		if got, ok := s.Card(sampleLab()).Next(""); got != want || ok != (want != "") {
			t.Errorf("Next = %q, %v; want %q", got, ok, want)
		}
	}
	next("one")
	must(t, s.Skip("one"))
	must(t, s.Save(engine.Attempt{Scene: "one"}, standing(1, false)))
	next("two")
	must(t, s.Skip("two"))
	finish(t, s, "three")
	next("one")
	finish(t, s, "one")
	next("two")
	finish(t, s, "two")
	next("")
}

func TestAllListsOnlySavedTargets(t *testing.T) {
	fresh(t)
	remote := labs.Target{Backend: "s3", Tool: "tofu"}
	s, err := NoCourse.Open(sampleLab(), remote)
	must(t, err)
	finish(t, s, "one")

	all, err := NoCourse.All(sampleLab())
	must(t, err)
	if len(all) != 1 || all[0].Target() != remote {
		t.Fatalf("got %v", all)
	}
	if scene, _ := all[0].Scene("one"); scene.Points() != 5 {
		t.Errorf("got %+v", scene)
	}
	if all[0].Skip("two") == nil {
		t.Error("a read-only store was written")
	}
}

func TestFolderLabDoesNotShareWithBuiltin(t *testing.T) {
	fresh(t)
	builtin, err := labs.Open("locking")
	must(t, err)
	s, err := NoCourse.Open(builtin, local())
	must(t, err)
	finish(t, s, "one")

	namesake := sampleLab()
	namesake.ID = builtin.ID
	if all, err := NoCourse.All(namesake); err != nil || len(all) != 0 {
		t.Errorf("got %v, %v", all, err)
	}
}

func TestARewordedSceneKeepsItsBetterAttempt(t *testing.T) {
	s := fresh(t)
	edition := sampleLab().For(local()).Edition("one")
	must(t, s.Save(engine.Attempt{Scene: "one", Version: "v1", Edition: edition}, standing(5, true)))
	must(t, s.Save(engine.Attempt{Scene: "one", Version: "v2", Edition: edition}, standing(1, true)))
	if got, _ := reopen(t).Scene("one"); got.Points() != 5 {
		t.Errorf("kept %+v", got)
	}
}

func TestPlayingAgainForFullMarksReplacesTheAttempt(t *testing.T) {
	s := fresh(t)
	must(t, s.Save(engine.Attempt{Scene: "one", ID: "first"}, standing(5, true)))
	must(t, s.Save(engine.Attempt{Scene: "one", ID: "second"}, standing(0, false)))
	must(t, s.Save(engine.Attempt{Scene: "one", ID: "second"}, standing(5, true)))
	if got, _ := reopen(t).Scene("one"); got.Attempt.ID != "second" {
		t.Errorf("kept %+v", got)
	}
}

func TestSavingNotesTheScenesOnOffer(t *testing.T) {
	finish(t, fresh(t), "one")
	if got := reopen(t).Sitting().Offered; !slices.Equal(got, []string{"one", "two", "three"}) {
		t.Errorf("got %v", got)
	}
}
