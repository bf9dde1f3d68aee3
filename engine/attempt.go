package engine

import (
	"github.com/statelabs/statelabs/engine/internal/replay"
	"github.com/statelabs/statelabs/labs"
)

// Attempt is what a learner did in one scene. Its mark comes from replaying it.
type Attempt struct {
	Scene string `json:"scene"`
	// Version identifies the scene's content when it was played.
	Version string `json:"version"`
	// Edition is like Version, and leaves out the wording of options too.
	Edition string `json:"edition,omitempty"`
	// ID is random, and tells a copy of an attempt from the same work done twice.
	ID string `json:"id,omitempty"`
	// Hints counts the hints taken in each step, and Shown lists the steps
	// whose solution was shown. Both are self-reported.
	Hints map[string]int `json:"hints,omitempty"`
	Shown []string       `json:"shown,omitempty"`
	// Seen lists the steps that had earned points on the learner's screen.
	Seen    []Claim       `json:"seen,omitempty"`
	Actions []labs.Action `json:"actions"`
}

// Claim is what the learner saw a step earn. It earns nothing, and only shows
// whether a replay has come out lower.
type Claim = replay.Claim

// Difference says how a replay came out lower than the learner saw, and at
// which action the two parted.
type Difference = replay.Difference
