package engine

import (
	"github.com/statelabs/statelabs/engine/internal/replay"
)

// Attempt is what a learner did in one scene: its Actions, and the help taken.
// Its mark comes from replaying it.
type Attempt = replay.Attempt

// Claim is what the learner saw a step earn. It earns nothing, and only shows
// whether a replay has come out lower.
type Claim = replay.Claim

// Difference says how a replay came out lower than the learner saw, and at
// which action the two parted.
type Difference = replay.Difference
