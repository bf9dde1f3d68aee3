package replay

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// A lock that expires can change while the learner does nothing. So each action is recorded
// with the state of such locks, and a replay keeps its own locks in step with that.

const (
	// atDelayed is a lock that is free and cannot be taken.
	atDelayed = "delayed"
	// safeMargin is how near its expiry a replay lets a lock come before renewing it, if the
	// learner had not seen it expire yet.
	safeMargin = 15 * time.Second
	// leastMargin is the least time that a replay leaves a lock when it waits for it to age,
	// before a command that has a -lock-timeout.
	leastMargin = 3 * time.Second
)

func lockMoments(snap world.Snapshot) []labs.LockMoment {
	var all []labs.LockMoment
	for _, lock := range snap.Expiring {
		m := lockMoment(lock)
		if !lock.Ends.IsZero() {
			m.Left = max(1, int(math.Ceil(time.Until(lock.Ends).Seconds())))
		}
		all = append(all, m)
	}
	return all
}

// lockMoment describes a lock as an action records it, but without the time that it has left.
func lockMoment(lock world.ExpiringLock) labs.LockMoment {
	m := labs.LockMoment{State: lock.State, At: string(lock.Status)}
	switch {
	case lock.Delayed:
		m.At = atDelayed
	case lock.Status != checks.Free:
		m.By = lock.Holder.Terminal
	}
	return m
}

// keepLocksInStep renews each lock that would expire sooner than the learner's did. It reports
// whether the action must wait for any lock to catch up with the learner's.
func (p *Player) keepLocksInStep(ctx context.Context, a labs.Action, snap world.Snapshot) (behind bool) {
	for _, lock := range snap.Expiring {
		i := slices.IndexFunc(a.Locks, func(m labs.LockMoment) bool { return m.State == lock.State })
		if i < 0 {
			continue
		}
		switch compareLock(lock, a.Locks[i], a, p.driver.Tool.Name) {
		case lockBehind:
			behind = true
		case lockAhead:
			// If the backend has failed, the next probe reports that.
			_ = p.driver.World.Prolong(ctx, lock.State)
		case lockInStep:
		}
	}
	return behind
}

// lockPace says whether a replay's lock is behind or ahead of the learner's at the same action.
type lockPace int

const (
	// lockInStep also covers a lock that differs in a way that neither waiting nor renewing would mend.
	lockInStep lockPace = iota
	lockBehind
	lockAhead
)

// compareLock compares a replay's lock with the one that the learner saw when they took an action.
func compareLock(lock world.ExpiringLock, seen labs.LockMoment, a labs.Action, tool string) lockPace {
	now, left, leftThen := lockMoment(lock), time.Until(lock.Ends), time.Duration(seen.Left)*time.Second
	// A holder may have died a moment sooner or later. Waiting does not change that.
	sameHolder := now.By != "" && now.By == seen.By
	switch {
	case !sameHolder && (now.At != seen.At || now.By != seen.By):
		// A lock-delay comes after an expiry. If the learner's lock had yet to expire, the
		// replay is already past that point, and waiting would not help.
		passed := lock.Delayed && seen.Left > 0
		if lock.Due() && !passed {
			return lockBehind
		}
	case lock.Retaking && lock.Status == checks.Held:
		return lockBehind
	case lock.Ends.IsZero():
	case lock.Delayed:
		// With only a second of the delay left, the learner's command may have got the lock
		// because the delay ended while it started. Unless it failed, wait the delay out.
		if seen.Left == 1 && strings.Contains(a.Run, tool) && (a.Exit == nil || *a.Exit == 0) {
			return lockBehind
		}
	case seen.Left > 0 && strings.Contains(a.Run, "-lock-timeout") && left > leastMargin/2:
		// Whether this command gets the lock depends on how much of its life is left.
		if left > max(leftThen, leastMargin) {
			return lockBehind
		}
	case left < safeMargin:
		return lockAhead
	}
	return lockInStep
}
