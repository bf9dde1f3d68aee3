package replay

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/engine/internal/judge"
	"github.com/statelabs/statelabs/labs"
)

func TestADifferenceIsFoundAtItsFirstAction(t *testing.T) {
	attempt := Attempt{
		Seen:    []Claim{{Step: "one", Points: 1000, Action: 3}, {Step: "none", Points: 5}},
		Actions: []labs.Action{{In: "A", Run: "ls", Exit: new(0)}, {In: "A", Run: "cp a b", Exit: new(0)}, {Write: "f"}, {In: "A", Run: "x", Exit: new(0)}},
	}
	lost, earned := []judge.StepStatus{{ID: "one", Max: 2}}, []judge.StepStatus{{ID: "one", Points: 2, Max: 2}}
	alike, unlike := []trace{{exit: new(0)}, {exit: new(0)}, {}, {exit: new(9)}}, []trace{{exit: new(0)}, {"cp: no a", new(1)}, {}, {}}
	for name, c := range map[string]struct {
		replayed []judge.StepStatus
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
