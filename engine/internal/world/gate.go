package world

import (
	"net"
	"slices"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/cloud"
)

// maxGates is far more than a scene needs, and stops a loop from making more.
const maxGates = 1000

// gates holds a world's gates. Each is a channel that is closed while the gate is open.
type gates struct {
	byName map[string]chan struct{}
	// waiting holds the gate that each waiting process is at, by its pid.
	waiting map[int]chan struct{}
}

// use opens or closes a gate if the verb says so, and returns it. A gate starts closed.
func (g *gates) use(verb, name string) chan struct{} {
	gate := g.byName[name]
	if gate == nil || verb == "close" && isOpen(gate) {
		gate = make(chan struct{})
		if len(g.byName) < maxGates {
			g.byName[name] = gate
		}
	}
	if verb == "open" && !isOpen(gate) {
		close(gate)
	}
	return gate
}

// holds reports whether a process is waiting at a closed gate.
func (g *gates) holds(pid int) bool { return g.waiting[pid] != nil && !isOpen(g.waiting[pid]) }

// serveGate serves `gate NAME`, `gate open NAME` and `gate close NAME`. While a
// process waits at a gate, so do the commands above it.
func (w *World) serveGate(conn net.Conn, pid int, ancestors []int, verb, name string) {
	w.mu.Lock()
	gate := w.gates.use(verb, name)
	if verb != "wait" {
		w.mu.Unlock()
		return
	}
	above := w.commands.under(ancestors)
	for _, c := range above {
		c.gates = append(c.gates, gate)
	}
	w.gates.waiting[pid] = gate
	w.mu.Unlock()

	w.life.hold(conn, gate)

	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.gates.waiting, pid)
	for _, c := range above {
		i := slices.Index(c.gates, gate)
		c.gates = slices.Delete(c.gates, i, i+1)
	}
}

// delay keeps a command's request to a backend at a gate, and so the command too.
// It reports whether the gate opened before the sender or the world had gone.
func (w *World) delay(caller backend.Caller, name string, gone <-chan struct{}) bool {
	w.mu.Lock()
	gate, c := w.gates.use("wait", name), w.commands.byCaller(caller)
	if c == nil {
		w.mu.Unlock()
		return true
	}
	c.delays = append(c.delays, gate)
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		i := slices.Index(c.delays, gate)
		c.delays = slices.Delete(c.delays, i, i+1)
	}()

	w.life.wake()
	select {
	case <-gate:
		return true
	case <-gone:
	case <-w.life.ctx.Done():
	}
	return false
}

// outlastsInterrupt reports whether a command has taken in one interrupt, and
// still waits for something that an interrupt does not end.
func (c *command) outlastsInterrupt() bool {
	held, _ := c.inCloud()
	waits := held && slices.ContainsFunc(c.sessions, (*cloud.Session).Outlasted) ||
		anyClosed(c.delays) && c.shell.printedSince(c.mark, "Interrupt received")
	return waits && !c.stoppingNow && !c.shell.printedSince(c.mark, "Two interrupts received")
}

func anyClosed(gates []chan struct{}) bool {
	return slices.ContainsFunc(gates, func(gate chan struct{}) bool { return !isOpen(gate) })
}

func isOpen(gate chan struct{}) bool {
	select {
	case <-gate:
		return true
	default:
		return false
	}
}
