package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/labs"
)

func TestADifferenceIsFoundAtItsFirstAction(t *testing.T) {
	attempt := Attempt{
		Seen:    []Claim{{Step: "one", Points: 1000, Action: 3}, {Step: "none", Points: 5}},
		Actions: []labs.Action{{In: "A", Run: "ls", Exit: new(0)}, {In: "A", Run: "cp a b", Exit: new(0)}, {Write: "f"}, {In: "A", Run: "x", Exit: new(0)}},
	}
	lost, earned := Status{Steps: []StepStatus{{ID: "one", Max: 2}}}, Status{Steps: []StepStatus{{ID: "one", Points: 2, Max: 2}}}
	alike, unlike := []trace{{exit: new(0)}, {exit: new(0)}, {}, {exit: new(9)}}, []trace{{exit: new(0)}, {"cp: no a", new(1)}, {}, {}}
	for name, c := range map[string]struct {
		replayed Status
		got      []trace
		failed   int
		want     *Difference
	}{
		"the same points": {earned, unlike, 0, nil},
		"an exit status":  {lost, unlike, 0, &Difference{2, 2, "A$ cp a b", "it exited 0 for the learner, and 1 in the replay", "cp: no a"}},
		"only the step":   {lost, alike, 0, &Difference{2, 3, "write f", "the step one passed here for the learner, and not in the replay", ""}},
		"a stuck replay":  {lost, alike[:1], 2, &Difference{2, 2, "A$ cp a b", "the replay could not do it", ""}},
	} {
		if diff := cmp.Diff(c.want, compare(attempt, c.replayed, c.got, c.failed)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAProgramThatTheSandboxCannotSeeIsNotTheLearnersFault(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "mine"), []byte("#!/bin/sh\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	p := newPlayer(t, `[{id: plan, checks: [{label: ran, ran: {command: plan}}]}]`)
	p.sh("A", "mine() { :; }")
	p.sh("A", "mine && terraform plan")
	attempt := p.Attempt()
	attempt.Actions = attempt.Actions[1:]
	t.Setenv("PATH", os.Getenv("PATH")+":"+home)
	replay, err := p.inSandbox().runner.Replay(t.Context(), attempt)
	if err == nil || !strings.Contains(err.Error(), "needs mine") || replay.Differs == nil {
		t.Errorf("got %+v, %v", replay.Differs, err)
	}
}
