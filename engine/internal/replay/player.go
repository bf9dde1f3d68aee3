package replay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/judge"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// The learner may act while something is still running. A replay first gives that work time to
// finish, up to these limits. Most such work is over in a moment, and the rest is taken to be
// work that the learner meant to overlap or interrupt.
const (
	// sleepGrace is for a program that only sleeps.
	sleepGrace = 300 * time.Millisecond
	// Grace is for one that keeps going, such as a loop.
	Grace = 3 * time.Second
	// longGrace is for one Terraform command, on a machine that is short of CPU.
	longGrace = 30 * time.Second
)

// Player repeats a recorded attempt, one action at a time.
type Player struct {
	driver    *Driver
	tracer    *tracer
	numbering numbering
}

// NewPlayer returns a player for a world that has just been set up.
func NewPlayer(d *Driver) *Player {
	return &Player{driver: d, tracer: newTracer(d.World), numbering: numbering{}}
}

// Observe must be given each of the world's events, from any goroutine.
func (p *Player) Observe(e world.Event, snap world.Snapshot) { p.tracer.observe(e, snap) }

// Compare returns nil unless the replayed steps earned less than the learner saw.
// failed is the number, from 1, of the action that could not be done, or 0.
func (p *Player) Compare(attempt Attempt, replayed []judge.StepStatus, failed int) *Difference {
	return compare(attempt, replayed, p.tracer.finish(), failed)
}

// Repeat waits for the moment at which the learner took an action, and takes it.
func (p *Player) Repeat(ctx context.Context, a labs.Action) error {
	if a.In != "" && !IsLearners(a.In) {
		return stuckError{fmt.Errorf("a learner has no terminal %q", a.In)}
	}
	snap, err := p.catchUp(ctx, a)
	if err != nil {
		return err
	}
	for _, m := range a.After {
		if t := snap.Terminals[m.In]; a.Run != "" && m.In == a.In && t.Started-t.Ended == m.Started-m.Ended {
			p.numbering.align(m.In, m.Started, t.Started)
		}
	}
	p.tracer.begin(a)
	a, _ = Bind(a, func(name string) (string, bool) {
		if !recordable.MatchString(name) {
			return "", false
		}
		return p.driver.Value(p.numbering.renumber(name))
	})
	a.To = p.numbering.renumber(a.To)
	if a.Run != "" || len(a.StandIns) > 0 {
		p.driver.World.ExpectStandIns(a.In, a.StandIns)
	}
	switch {
	case a.Answer != "":
		// An answer that comes at the wrong time earns nothing, and the replay goes on.
		_ = p.driver.Answer(a.Answer, a.Text, a.Option)
		return nil
	case a.To == "" && a.Type+a.Keys+a.Press != "" && snap.Terminals[a.In].Prompting && !p.driver.World.Replaced(a.In):
		// Its program has already ended, and the shell must not get the keys.
		return nil
	}
	return p.driver.Perform(ctx, a)
}

// catchUp waits until the world is where it was when the learner acted, or until it can get no
// nearer. It has no deadline but the whole replay's, since the learner may have waited out a
// long -lock-timeout.
func (p *Player) catchUp(ctx context.Context, a labs.Action) (world.Snapshot, error) {
	moments := slices.Clone(a.After)
	for i, m := range moments {
		by := p.numbering.offset(m.In, m.Started)
		moments[i].Started, moments[i].Ended = m.Started+by, m.Ended+by
	}
	// overlapped is set if the learner acted while something was running. That is also assumed
	// for an action with no moments, such as an edit that an earlier release recorded.
	overlapped := len(moments) == 0 || slices.ContainsFunc(moments, func(m labs.Moment) bool { return !waitsForAction(m.At) })
	left := moments
	if a.Write+a.Remove != "" {
		// An edit can be recorded just as an editor starts or ends. Its terminal is then
		// marked busy, which does not mean that the editor should be closed.
		left = slices.DeleteFunc(slices.Clone(moments), func(m labs.Moment) bool { return m.At == world.AtBusy })
	}
	began := time.Now()
	var arrived time.Time
	before := p.driver.Latest().Terminals
	return p.driver.World.Await(ctx, func(snap world.Snapshot) bool {
		overdue := time.Since(began) > longGrace
		lockIsBehind := p.keepLocksInStep(ctx, a, snap) && time.Since(began) < Patience
		if p.leaveEditors(snap, left, overdue) || !overdue && p.watchIsDue(before, snap, moments) {
			return false
		}
		if slices.ContainsFunc(moments, func(m labs.Moment) bool { return !hasReached(snap.Terminals[m.In], m) }) {
			// A loop or a race may have gone another way. What matters is
			// whether the actions that follow can still be done.
			return !lockIsBehind && snap.IsIdleButForLocks() || time.Since(began) > Patience && snap.Is(world.Settled) && !snap.Has(checks.Waiting)
		}
		if lockIsBehind {
			return false
		}
		if arrived.IsZero() {
			arrived = time.Now()
		}
		switch waited := time.Since(arrived); {
		case !overlapped, stillOnSameJob(world.AtBusy, snap, moments) && waited > sleepGrace && waited <= Grace:
			return !snap.Has(checks.Running) && snap.Is(world.Asleep)
		case waited > Grace:
			return !stillOnSameJob(string(checks.Running), snap, moments) || waited > longGrace || snap.Is(world.Asleep)
		}
		return snap.Is(world.Settled)
	})
}

// leaveEditors closes the editors and pagers that the learner had left by now, and reports
// whether there were any. A pager that commands have yet to write to stays open, unless the
// wait is overdue.
func (p *Player) leaveEditors(snap world.Snapshot, moments []labs.Moment, overdue bool) bool {
	open := false
	for _, m := range moments {
		t := snap.Terminals[m.In]
		if t.At != world.AtEditor || m.At == world.AtEditor {
			continue
		}
		open = true
		if overdue || hasRun(t, m) || !p.driver.World.FeedsPager(m.In) {
			p.driver.World.LeaveEditor(m.In, 0, p.driver.World.Editors(m.In))
		}
	}
	return open
}

// watchIsDue reports whether a replay must wait for watch(1) to run its command once more.
// watch sleeps between rounds, so the world looks idle. One more round has the same effect as
// all those that the learner's ran.
func (p *Player) watchIsDue(before map[string]world.Terminal, snap world.Snapshot, moments []labs.Moment) bool {
	return slices.ContainsFunc(moments, func(m labs.Moment) bool {
		t := snap.Terminals[m.In]
		return !hasRun(t, m) && t.At == world.AtInput && t.Ended <= before[m.In].Started
	}) && len(p.driver.World.Processes()["watch"]) > 0
}

// hasRun reports whether a terminal has run as many commands as the learner's had.
func hasRun(t world.Terminal, m labs.Moment) bool {
	return t.Started >= m.Started && t.Ended >= m.Ended
}

// hasReached reports whether a terminal is at a moment, or past it.
func hasReached(t world.Terminal, m labs.Moment) bool {
	// Where the learner was in a full-screen program, a replay is either waiting for input in
	// it or, if no recorded line started it, at the shell.
	alike := m.At == world.AtEditor && (t.At == world.AtInput || t.At == world.AtShell)
	return hasRun(t, m) && (t.At == m.At || alike || t.Ended > m.Ended || !waitsForAction(m.At))
}

// stillOnSameJob reports whether a terminal is still doing the job that it was doing
// when the learner acted.
func stillOnSameJob(at string, snap world.Snapshot, moments []labs.Moment) bool {
	return slices.ContainsFunc(moments, func(m labs.Moment) bool {
		t := snap.Terminals[m.In]
		return m.At == at && t.At == at && t.Started == m.Started && t.Ended == m.Ended
	})
}

// waitsForAction reports whether a terminal in this state stays in it until someone acts.
func waitsForAction(at string) bool { return at != world.AtBusy && at != string(checks.Running) }
