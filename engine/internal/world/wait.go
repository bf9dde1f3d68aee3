package world

import (
	"context"
	"sync"
	"time"

	"github.com/statelabs/statelabs/checks"
)

// Nothing announces that a process has blocked or stopped, so the world is
// polled: closely after any sign of life, and then less and less often.
const (
	closePoll = 2 * time.Millisecond
	// runningPoll is the slowest pace while Terraform is running.
	runningPoll = 16 * time.Millisecond
	slowestPoll = time.Second
	// filePoll is how often files are listed while a job is alive, so that a save
	// from outside seldom falls between the same two listings as the job's work.
	filePoll = 20 * time.Millisecond
)

// poll looks at the world until it is closed.
func (w *World) poll() {
	interval, notBefore := closePoll, time.Now()
	timer := time.NewTimer(interval)
	defer timer.Stop()
	files := time.NewTimer(filePoll)
	defer files.Stop()
	for woken := w.life.woken; ; {
		select {
		case <-files.C:
			began := time.Now()
			if w.watchFiles() {
				files.Reset(max(filePoll, 20*time.Since(began)))
			}
		case <-w.life.ctx.Done():
			return
		case <-woken:
			// Further wake-ups wait for the next look, so a flood cannot put it off.
			woken, interval = nil, closePoll
			timer.Reset(max(closePoll/4, time.Until(notBefore)))
		case <-timer.C:
			began := time.Now()
			snap := w.Look()
			took := time.Since(began)
			files.Reset(filePoll)
			// However much is printed, looking takes a fifth of the time, or a look each frame.
			woken, notBefore = w.life.woken, time.Now().Add(min(4*took, runningPoll/2))
			interval = min(2*interval, slowestPoll)
			if snap.Has(checks.Running) {
				interval = min(interval, runningPoll)
			}
			// After a slow look, wait twice as long as it took, to spare the backend.
			timer.Reset(max(interval, min(2*took, slowestPoll)))
		}
	}
}

// watchFiles finds edits without a whole look, and reports whether it is still needed.
func (w *World) watchFiles() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.effects.hasJobs() {
		return false
	}
	if w.effects.findEdits(); len(w.effects.found) > 0 {
		w.scripts.expire()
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
		seen, measured := snap, false
		snap.measure = sync.OnceValue(func() Stillness { measured = true; return w.measure(seen) })
		if reached(snap) {
			break
		}
		if measured {
			// Measuring looks again, and answering that look at once would be a busy loop.
			w.mu.Lock()
			next = w.looked
			w.mu.Unlock()
		}
		if measured || snap.atMost() >= Settled {
			// The facts may be right already, with a thread yet to fall asleep. Nothing
			// would announce that, so ask for another look.
			time.AfterFunc(pause, w.life.wake)
			pause = min(2*pause, 4*runningPoll)
		}
		select {
		case <-next:
		case <-ctx.Done():
			return snap, ctx.Err()
		case <-w.life.ctx.Done():
			return snap, w.life.ctx.Err()
		}
		w.mu.Lock()
		snap, next = w.latest, w.looked
		w.mu.Unlock()
	}
	return snap, snap.Err
}
