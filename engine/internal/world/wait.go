package world

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/proc"
)

// Nothing announces that a process has blocked or stopped, so the world is
// polled: closely after any sign of life, and then less and less often.
const (
	closePoll = 2 * time.Millisecond
	// movingPoll is the slowest pace while Terraform is at work.
	movingPoll = 16 * time.Millisecond
	idlePoll   = time.Second
	// filePoll is how often files are listed while a job is alive, so that a save
	// from outside seldom falls between the same two listings as the job's work.
	filePoll = 20 * time.Millisecond
)

func (w *World) watch() {
	interval, rested := closePoll, time.Now()
	timer := time.NewTimer(interval)
	defer timer.Stop()
	files := time.NewTimer(filePoll)
	defer files.Stop()
	for stirred := w.stirred; ; {
		select {
		case <-files.C:
			began := time.Now()
			if w.watchFiles() {
				files.Reset(max(filePoll, 20*time.Since(began)))
			}
		case <-w.ctx.Done():
			return
		case <-stirred:
			// Further stirs wait for the next look, so a flood cannot put it off.
			stirred, interval = nil, closePoll
			timer.Reset(max(closePoll/4, time.Until(rested)))
		case <-timer.C:
			began := time.Now()
			snap := w.Look()
			took := time.Since(began)
			files.Reset(filePoll)
			// However much is printed, looking takes a fifth of the time, or a look each frame.
			stirred, rested = w.stirred, time.Now().Add(min(4*took, movingPoll/2))
			interval = min(2*interval, idlePoll)
			if snap.Moving() {
				interval = min(interval, movingPoll)
			}
			// A slow backend is left alone for longer than it was bothered.
			timer.Reset(max(interval, min(2*took, idlePoll)))
		}
	}
}

// watchFiles finds edits without a whole look, and reports whether it is still needed.
func (w *World) watchFiles() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.hasJobs() {
		return false
	}
	if w.findEdits(); len(w.effects) > 0 {
		w.scripted = nil
		w.look(Event{})
	}
	return true
}

// Await returns the first snapshot from now on that satisfies reached. If the
// context ends or the world fails first, it returns the last one and an error.
func (w *World) Await(ctx context.Context, reached func(Snapshot) bool) (Snapshot, error) {
	w.mu.Lock()
	snap, next := w.look(Event{}), w.looked
	w.mu.Unlock()
	for pause := closePoll / 2; snap.Err == nil; {
		seen, asked := snap, false
		snap.Rest = sync.OnceValue(func() Rest { asked = true; return w.rest(seen) })
		if reached(snap) {
			break
		}
		if asked {
			// Asking looks again, and answering that look at once would be a busy loop.
			w.mu.Lock()
			next = w.looked
			w.mu.Unlock()
		}
		if asked || snap.Settled() {
			// It may be only a matter of a thread going back to sleep.
			time.AfterFunc(pause, w.stir)
			pause = min(2*pause, 4*movingPoll)
		}
		select {
		case <-next:
		case <-ctx.Done():
			return snap, ctx.Err()
		case <-w.ctx.Done():
			return snap, w.ctx.Err()
		}
		w.mu.Lock()
		snap, next = w.latest, w.looked
		w.mu.Unlock()
	}
	return snap, snap.Err
}

// startTime is the CPU time after which a busy background job is no longer
// waited for.
const startTime = 100 * time.Millisecond

// Rest says how still the world's processes are.
type Rest int

// The degrees of rest.
const (
	// Stirring means that a shell, Terraform or a foreground job is running,
	// so the last key or signal may not have had its effect yet.
	Stirring Rest = iota
	// Quiet means that they are all asleep, but something may wake by itself.
	Quiet
	// Inert means that nothing will happen until someone acts.
	Inert
)

// rest reports whether the world still is as the snapshot shows it, and how
// still. It looks at every process twice, with a fresh snapshot in between. If
// no thread ran across the two looks, no wake-up was in flight.
func (w *World) rest(snap Snapshot) Rest {
	before, _ := w.sleepers()
	if before == nil {
		return Stirring
	}
	now := w.Look()
	after, inert := w.sleepers()
	switch {
	case !maps.Equal(before, after) || !maps.Equal(snap.Terminals, now.Terminals) || !slices.Equal(snap.Facts.Locks, now.Facts.Locks):
		return Stirring
	case inert && now.Settled() && !now.waiting():
		return Inert
	}
	return Quiet
}

// sleepers returns the context switches of each process that matters, or nil
// if one is running, and whether all other processes are unable to wake alone.
func (w *World) sleepers() (switches map[int]int, inert bool) {
	matters, explained := map[int]bool{}, map[int]bool{}
	// starting holds the shells, and the jobs below them that have hardly run.
	starting := map[int]bool{}
	for _, s := range w.allShells() {
		pty, pid := s.current()
		matters[pid], explained[pid], starting[pid] = true, s.atPrompt(), true
		for _, p := range s.foreground() {
			matters[p.PID], explained[p.PID] = true, !pty.Modes().Canonical
		}
	}
	w.mu.Lock()
	var commands []int
	for _, c := range w.commands {
		if c.live() {
			matters[c.recorder], matters[c.pid] = true, true
			commands = append(commands, c.recorder)
		}
	}
	w.mu.Unlock()

	switches, inert = map[int]int{}, true
	for _, p := range proc.Descendants(w.supervisor.PID()) {
		if slices.Contains(commands, p.PID) || slices.Contains(commands, p.Parent) {
			commands, explained[p.PID] = append(commands, p.PID), true
		}
		// Before and after its command, a recorder sleeps only until it is answered.
		recorder := p.Name == helper.Recorder || slices.Contains(helper.Tools(), p.Name) && proc.RunsThisProgram(p.PID)
		if p.Exiting || recorder && !p.Stopped && !p.Dead && !slices.Contains(commands, p.PID) {
			return nil, false
		}
		threads := proc.Inspect(p.PID)
		// A job put in the background may be Terraform, and not have said so yet.
		if starting[p.Parent] && !p.Dead && proc.Ran(p.PID) < startTime {
			if starting[p.PID] = true; !threads.Asleep {
				return nil, false
			}
		}
		if matters[p.PID] {
			if !threads.Asleep {
				return nil, false
			}
			switches[p.PID] = threads.Switches
		}
		inert = inert && (explained[p.PID] || p.Stopped || p.Dead || threads.Asleep && threads.Passive)
	}
	return switches, inert
}

// Processes returns the pid, as the shells see it, of each process by a name
// that a replay would give to its counterpart: "sleep" has a list, oldest first.
func (w *World) Processes() map[string][]int {
	named := map[string][]int{}
	for _, p := range proc.Descendants(w.supervisor.PID()) {
		named[p.Name] = append(named[p.Name], proc.Inner(p.PID))
	}
	for _, pids := range named {
		slices.Sort(pids)
	}
	return named
}
