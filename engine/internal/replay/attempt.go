// Package replay records what a learner does as actions, and performs actions
// in a world: those of a lab's set-up and solutions, and those of a recorded attempt.
package replay

import "github.com/statelabs/statelabs/labs"

// Attempt has the fields of engine.Attempt, which describes them.
type Attempt struct {
	Scene   string
	Version string
	Edition string
	ID      string
	Hints   map[string]int
	Shown   []string
	Seen    []Claim
	Actions []labs.Action
}

// StandIns names the programs that a replay of the actions does not run.
func StandIns(actions []labs.Action) (names []string) {
	for _, action := range actions {
		names = append(names, action.StandIns...)
	}
	return names
}

// Claim is the points that the learner saw a step earn. It is never counted in a mark, and
// only shows whether a replay has come out lower.
type Claim struct {
	Step   string `json:"step"`
	Points int    `json:"points"`
	// Action is the number, from 1, of the last action before the step passed.
	Action int `json:"action"`
}

// Difference says how a replay came out lower than the learner saw.
type Difference struct {
	// Seen is the points that the learner saw in the scene.
	Seen int `json:"seen"`
	// Action is the number, from 1, of the first action that went another way in
	// the replay, and Text describes that action.
	Action int    `json:"action"`
	Text   string `json:"text"`
	// Why says how it went another way, as in "it exited 0 for the learner, and 1 in the replay".
	Why string `json:"why"`
	// Output is the end of what the action printed in the replay.
	Output string `json:"output,omitempty"`
}
