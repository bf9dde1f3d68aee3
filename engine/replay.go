package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// These bound the wait for calm before an action that the learner took while
// something was still at work. Most such work is over in a moment; what is
// not was meant to be overlapped or interrupted.
const (
	// lull is for a program that only sleeps.
	lull = 300 * time.Millisecond
	// grace is for one that keeps going, such as a loop.
	grace = 3 * time.Second
	// longGrace is for one Terraform command, on a machine that is short of CPU.
	longGrace = 30 * time.Second
)

func (s *Scene) repeat(ctx context.Context, a labs.Action) error {
	if a.In != "" && !slices.Contains(learnerTerminals, a.In) {
		return stuckError{fmt.Errorf("a learner has no terminal %q", a.In)}
	}
	snap, err := s.catchUp(ctx, a)
	if err != nil {
		return err
	}
	for _, m := range a.After {
		if t := snap.Terminals[m.In]; a.Run != "" && m.In == a.In && t.Started-t.Ended == m.Started-m.Ended {
			s.names.align(m.In, m.Started, t.Started)
		}
	}
	s.mu.Lock()
	s.tracer.begin(a)
	s.mu.Unlock()
	a, _ = bind(a, func(name string) (string, bool) {
		if !identity.MatchString(name) {
			return "", false
		}
		return s.value(s.names.renumber(name))
	})
	a.To = s.names.renumber(a.To)
	if a.Run != "" || len(a.StandIns) > 0 {
		s.world.ExpectStandIns(a.In, a.StandIns)
	}
	switch {
	case a.Answer != "":
		// An answer that is not wanted at this point earns nothing, and is all.
		_ = s.giveAnswer(a.Answer, a.Text, a.Option)
		return nil
	case a.To == "" && a.Type+a.Keys+a.Press != "" && snap.Terminals[a.In].Prompting && !s.world.Replaced(a.In):
		// Its program has already ended, and the shell must not get the keys.
		return nil
	}
	return s.perform(ctx, a)
}

// catchUp waits until the world is where it was when the learner acted, or
// until it can get no nearer. Only the replay's limit bounds it, since the
// learner may have sat out a long -lock-timeout.
func (s *Scene) catchUp(ctx context.Context, a labs.Action) (world.Snapshot, error) {
	moments := slices.Clone(a.After)
	for i, m := range moments {
		by := s.names.drift(m.In, m.Started)
		moments[i].Started, moments[i].Ended = m.Started+by, m.Ended+by
	}
	// An action with no moment, such as an edit by an earlier release, follows whatever came before it.
	hurried := len(moments) == 0 || slices.ContainsFunc(moments, func(m labs.Moment) bool { return !isSteady(m.At) })
	began := time.Now()
	var arrived time.Time
	before := s.snapshot().Terminals
	return s.world.Await(ctx, func(snap world.Snapshot) bool {
		overdue := time.Since(began) > longGrace
		if s.leaveEditors(snap, moments, overdue) || !overdue && s.watchIsDue(before, snap, moments) {
			return false
		}
		if slices.ContainsFunc(moments, func(m labs.Moment) bool { return !hasReached(snap.Terminals[m.In], m) }) {
			// A loop or a race may have gone another way. What matters is
			// whether the actions that follow can still be done.
			return snap.Inert() || time.Since(began) > patience && snap.Calm() && !queueing(snap)
		}
		if arrived.IsZero() {
			arrived = time.Now()
		}
		switch waited := time.Since(arrived); {
		case !hurried, stillAt(world.AtBusy, snap, moments) && waited > lull && waited <= grace:
			return !snap.Moving() && snap.Rest() != world.Stirring
		case waited > grace:
			return !stillAt(string(checks.Running), snap, moments) || waited > longGrace || snap.Rest() != world.Stirring
		}
		return snap.Calm()
	})
}

// leaveEditors closes the editors and pagers that the learner had left by now,
// and reports whether there were any. Until it is overdue, a pager stays for
// the commands that have yet to write to it.
func (s *Scene) leaveEditors(snap world.Snapshot, moments []labs.Moment, overdue bool) bool {
	open := false
	for _, m := range moments {
		t := snap.Terminals[m.In]
		if t.At != world.AtEditor || m.At == world.AtEditor {
			continue
		}
		open = true
		if overdue || hasRun(t, m) || !s.world.FeedsPager(m.In) {
			s.world.LeaveEditor(m.In, 0, s.world.Editors(m.In))
		}
	}
	return open
}

// watchIsDue reports whether watch(1) has yet to finish a round since before.
// It looks idle between rounds, and one more shows what all the rest would.
func (s *Scene) watchIsDue(before map[string]world.Terminal, snap world.Snapshot, moments []labs.Moment) bool {
	return slices.ContainsFunc(moments, func(m labs.Moment) bool {
		t := snap.Terminals[m.In]
		return !hasRun(t, m) && t.At == world.AtInput && t.Ended <= before[m.In].Started
	}) && len(s.world.Processes()["watch"]) > 0
}

// hasRun reports whether a terminal has run as many commands as the learner's had.
func hasRun(t world.Terminal, m labs.Moment) bool {
	return t.Started >= m.Started && t.Ended >= m.Ended
}

// hasReached reports whether a terminal is at a moment, or past it.
func hasReached(t world.Terminal, m labs.Moment) bool {
	// A full-screen program that a replay runs only waits for input, and one that
	// no recorded line started is not there at all.
	alike := m.At == world.AtEditor && (t.At == world.AtInput || t.At == world.AtShell)
	return hasRun(t, m) && (t.At == m.At || alike || t.Ended > m.Ended || !isSteady(m.At))
}

// stillAt reports whether a terminal is in the very work that the learner overlapped.
func stillAt(at string, snap world.Snapshot, moments []labs.Moment) bool {
	return slices.ContainsFunc(moments, func(m labs.Moment) bool {
		t := snap.Terminals[m.In]
		return m.At == at && t.At == at && t.Started == m.Started && t.Ended == m.Ended
	})
}

func queueing(snap world.Snapshot) bool {
	return slices.ContainsFunc(snap.Facts.Commands, func(c checks.Command) bool { return c.Activity == checks.Waiting })
}

// isSteady reports whether a terminal stays at that until something happens.
func isSteady(at string) bool { return at != world.AtBusy && at != string(checks.Running) }
