package parent

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/statelabs/statelabs/engine/internal/proc"
)

// budget is the CPU time that a sandbox has left.
type budget struct {
	CPU
	left time.Duration
	// ran was the sandbox's total at the last call to spend, which was at.
	ran time.Duration
	at  time.Time
}

// spend is given the sandbox's total time on a CPU, and returns what is left.
func (b *budget) spend(ran time.Duration, now time.Time) time.Duration {
	earned := time.Duration(float64(now.Sub(b.at)) * b.Share)
	// The total falls when a process ends and nobody waits for it.
	b.left = min(b.left+earned, b.Burst) - max(0, ran-b.ran)
	b.ran, b.at = ran, now
	return b.left
}

// slow gives a process, and all that it starts, the lowest priority and a single
// core. Priority alone is not enough: with autogroups, Linux shares the cores
// equally between sessions, whatever the priorities inside them.
func slow(pid int) {
	var allowed, last unix.CPUSet
	_ = unix.SchedGetaffinity(0, &allowed)
	for core, left := 0, allowed.Count(); left > 0; core++ {
		if allowed.IsSet(core) {
			left--
			last.Zero()
			last.Set(core)
		}
	}
	for _, thread := range proc.ThreadIDs(pid) {
		// These fail for a thread that has just ended.
		_ = unix.SchedSetAttr(thread, &unix.SchedAttr{Policy: unix.SCHED_IDLE, Nice: 19}, 0)
		_ = unix.SchedSetaffinity(thread, &last)
	}
}
