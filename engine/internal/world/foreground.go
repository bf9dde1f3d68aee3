package world

import (
	"context"
	"slices"
	"time"

	"github.com/statelabs/statelabs/engine/internal/proc"
)

const (
	// maxServing is how long a foreground job may sleep on a port before it is taken for a server.
	maxServing  = 5 * time.Second
	servingPoll = 250 * time.Millisecond
)

// AwaitServer returns the port of a server that has a terminal's foreground, and
// so will never give it back. It returns 0 once the context ends.
func (w *World) AwaitServer(ctx context.Context, terminal string) (port int) {
	var before []int
	for slept := time.Duration(0); slept < maxServing; {
		select {
		case <-ctx.Done():
			return 0
		case <-time.After(servingPoll):
		}
		s := w.shellNamed(terminal)
		if s == nil {
			continue
		}
		job, pids := s.foreground(), []int(nil)
		for _, p := range job {
			pids = append(pids, p.PID)
		}
		// A job with one of these in it may use a server for a while, and then go on.
		goesOn := slices.ContainsFunc(job, func(p proc.Process) bool { return p.Name == "sleep" || p.Name == "timeout" || isTool(p) })
		var ports []int
		if !goesOn && slices.Equal(pids, before) {
			ports = listening(job) // This reads the kernel's whole table of sockets, which is slow.
		}
		switch {
		case len(ports) == 0:
			slept = 0
		case allAsleep(job):
			port, slept = ports[0], slept+servingPoll
		}
		before = pids
	}
	return port
}
