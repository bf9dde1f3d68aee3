package backend

import (
	"context"
	"sync"
	"time"
)

const (
	// maxAge is how long the server's answer is reused while no request is made. It bounds how
	// late an expired lease or a dead server is noticed.
	maxAge = 900 * time.Millisecond
	// Patience bounds one request to a server.
	Patience = 20 * time.Second
)

// Watch follows the states on a server that every client reaches through the
// backend. It asks the server after each request that could change anything,
// and so knows who took a lock and who released it, however brief it was.
type Watch struct {
	site Site
	ask  Ask

	mu    sync.Mutex
	seen  map[Address]reading
	asked time.Time
}

// Ask reads a lock and a state from a server. It leaves the lock's Owner empty
// unless the server knows it.
type Ask func(context.Context, Address) (Lock, []byte, error)

type reading struct {
	lock  Lock
	state []byte
}

// NewWatch returns a watch on a site's states.
func NewWatch(site Site, ask Ask) *Watch {
	return &Watch{site: site, ask: ask, seen: map[Address]reading{}}
}

// Probe implements part of Backend.
func (w *Watch) Probe(ctx context.Context, state Address) (Lock, error) {
	s, err := w.current(ctx, state)
	return s.lock, err
}

// State implements part of Backend.
func (w *Watch) State(ctx context.Context, state Address) ([]byte, error) {
	s, err := w.current(ctx, state)
	return s.state, err
}

// Change runs a request that may change a state or a lock, and reports the caller as the cause
// of any change. No probe and no other such request runs meanwhile.
func (w *Watch) Change(by Caller, request func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	request()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	_ = w.refresh(ctx, by) // the next probe asks again, and reports the failure
}

// Forget makes the next probe ask the server.
func (w *Watch) Forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.asked = time.Time{}
}

func (w *Watch) current(ctx context.Context, state Address) (reading, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.asked) > maxAge {
		if err := w.refresh(ctx, Caller{}); err != nil {
			return reading{}, err
		}
	}
	return w.seen[state], nil
}

func (w *Watch) refresh(ctx context.Context, by Caller) error {
	w.asked = time.Time{}
	for _, address := range w.site.States {
		now, state, err := w.ask(ctx, address)
		if err != nil {
			return err
		}
		was := w.seen[address].lock
		// A lock is no longer the same one once someone else has written other Lock Info over it.
		same := was.Locked && now.Locked && was.Session == now.Session &&
			(now.Info.ID == was.Info.ID || now.Info.ID == "" || by == was.Owner)
		switch {
		case same:
			now.Owner = was.Owner
		case now.Locked && now.Session == nil:
			now.Owner = by
		}
		if was.Locked && !same {
			releaser := by
			if was.Session != nil {
				// Only its own session can give such a lock up.
				releaser = was.Owner
			}
			w.site.Report(Event{Kind: Released, Caller: releaser, Owner: was.Owner, State: address, Mechanism: was.Mechanism})
		}
		if now.Locked && !same {
			w.site.Report(Event{Kind: Taken, Caller: now.Owner, State: address, Mechanism: now.Mechanism})
		}
		w.seen[address] = reading{now, state}
	}
	w.asked = time.Now()
	return nil
}
