package world

import (
	"net"
	"slices"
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

func isOpen(gate chan struct{}) bool {
	select {
	case <-gate:
		return true
	default:
		return false
	}
}
