package backend

import (
	"context"
	"time"
)

// Expiry is the Caller of a Released event that nobody asked for: the lock's
// time ran out.
func Expiry() Caller { return Caller{PID: -1} }

// Expiring is a backend whose descriptor says that its lock expires. It reports
// every Taken and Released, as soon as each happens.
type Expiring interface {
	// Timing says how the lock that Probe last found will change if nobody acts.
	Timing(state Address) Timing
	// Prolong renews a lock as its holder would, so that it does not expire early in a slow
	// replay. It does nothing to a lock that is free.
	Prolong(ctx context.Context, state Address) error
}

// Timing is how a lock will change if nobody acts.
type Timing struct {
	// Delayed is set while the lock is free and the server lets nobody take it.
	Delayed bool
	// Ends is about when that delay ends, or when a lock that is taken expires
	// unless it is renewed. It is zero if neither will happen.
	Ends time.Time
}
