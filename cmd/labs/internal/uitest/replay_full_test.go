//go:build full

package uitest_test

import (
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// replaySaved replays each saved attempt in a sandbox, and compares its
// marks with those that were given live.
func replaySaved(t *testing.T, name, backend string) {
	t.Helper()
	lab, err := labs.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	target, err := lab.Target(backend, "")
	if err != nil {
		t.Fatal(err)
	}
	store, err := progress.NoCourse.Open(lab, target)
	if err != nil {
		t.Fatal(err)
	}
	runner, err := engine.Open(t.Context(), engine.Config{Lab: lab, Target: target, Sandbox: true})
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	for _, s := range runner.Lab().Scenes {
		t.Run("replay "+s.ID, func(t *testing.T) {
			saved, ok := store.Scene(s.ID)
			if !ok || saved.Points() != s.Points() {
				t.Fatalf("saved with %d of %d points", saved.Points(), s.Points())
			}
			defer func() {
				if t.Failed() {
					for _, action := range saved.Attempt.Actions {
						t.Logf("%s   after %v", action, action.After)
					}
				}
			}()
			replay, err := runner.Replay(t.Context(), saved.Attempt)
			if err != nil || replay.Diverged != "" {
				t.Fatalf("error %v, diverged %q", err, replay.Diverged)
			}
			for i, live := range saved.Steps {
				if got := replay.Status.Steps[i]; got.Passed != live.Passed || got.Points != live.Points {
					t.Errorf("step %s earned %d live, and in replay: %+v", live.ID, live.Points, got)
				}
			}
		})
	}
}
