package world

import (
	"testing"

	"github.com/statelabs/statelabs/checks"
)

func TestStillnessIsTheLowerOfTheFactsAndTheProcesses(t *testing.T) {
	facts := func(activity checks.Activity, lock checks.LockStatus) checks.Facts {
		return checks.Facts{Commands: []checks.Command{{Activity: activity}}, Locks: checks.Locks{{Status: lock}}}
	}
	for name, c := range map[string]struct {
		snap Snapshot
		most Stillness
	}{
		"at a prompt":             {Snapshot{Facts: facts(checks.AtPrompt, checks.Held)}, Idle},
		"waiting for a held lock": {Snapshot{Facts: facts(checks.Waiting, checks.Held)}, Settled},
		"waiting for a free lock": {Snapshot{Facts: facts(checks.Waiting, checks.Free)}, Asleep},
		"a command running":       {Snapshot{Facts: facts(checks.Running, checks.Held)}, Asleep},
		"another job running":     {Snapshot{Terminals: map[string]Terminal{"A": {At: AtBusy}}}, Asleep},
		"scripts to run":          {Snapshot{scriptsBehind: true}, Asleep},
		"a cue to play":           {Snapshot{pending: true}, Asleep},
	} {
		for processes := Working; processes <= Idle; processes++ {
			for level := Asleep; level <= Idle; level++ {
				measured := false
				c.snap.measure = func() Stillness { measured = true; return processes }
				if got := c.snap.Is(level); got != (level <= min(c.most, processes)) || measured != (level <= c.most) {
					t.Errorf("%s, with processes at %d: Is(%d) is %v, and measured is %v", name, processes, level, got, measured)
				}
			}
		}
	}
}
