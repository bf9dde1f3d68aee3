package consul

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

const (
	mechanism = "session lock"
	// maxAge is how long the agent's answer is reused while nothing is seen to happen. It
	// bounds how late a dead agent is noticed.
	maxAge = 900 * time.Millisecond
	// maxAgeInDelay is shorter, since nothing announces the end of a lock-delay.
	maxAgeInDelay = 50 * time.Millisecond
)

// tracker follows one scene's states. It asks the agent after each request that
// could change anything and whenever a session ends, and so knows who took a
// lock, and whether it was released or expired.
type tracker struct {
	site  backend.Site
	agent agent
	// cancel ends followSessions, which then closes followed.
	cancel   context.CancelFunc
	followed chan struct{}

	mu      sync.Mutex
	seen    map[backend.Address]reading
	expires time.Time
	// acquired holds the keys that anyone has tried to take, up to one more than maxWiped.
	acquired []string
	finished bool
}

// reading is what was last seen of one state.
type reading struct {
	lock   backend.Lock
	timing backend.Timing
	// holder is the session that has the lock.
	holder session
	state  []byte
}

// cause is the request that has just been served. The zero value is none.
type cause struct {
	caller backend.Caller
	// destroys is the session that it ends, and acquires the keys that it tries to take.
	destroys string
	acquires []string
}

func newTracker(site backend.Site, a agent) *tracker {
	ctx, cancel := context.WithCancel(context.Background())
	t := &tracker{site: site, agent: a, cancel: cancel, followed: make(chan struct{}), seen: map[backend.Address]reading{}}
	go t.followSessions(ctx)
	return t
}

// followSessions refreshes the tracker whenever the list of sessions changes, so that an
// expiry is seen at once. It ends at the first error, and leaves the next probe to report
// that.
func (t *tracker) followSessions(ctx context.Context) {
	defer close(t.followed)
	for index := "0"; ; {
		got, err := t.agent.call(ctx, http.MethodGet, "/v1/session/list", "index="+index)
		if err != nil {
			return
		}
		index = got.index
		t.change(cause{}, func() {})
	}
}

// finish stops the tracker, after which no request can change anything. It returns the keys
// that may be in a lock-delay.
func (t *tracker) finish() []string {
	t.cancel()
	<-t.followed
	t.mu.Lock()
	defer t.mu.Unlock()
	t.finished = true
	return t.acquired
}

// Probe implements part of backend.Backend.
func (t *tracker) Probe(ctx context.Context, state backend.Address) (backend.Lock, error) {
	r, err := t.current(ctx, state)
	return r.lock, err
}

// State implements part of backend.Backend.
func (t *tracker) State(ctx context.Context, state backend.Address) ([]byte, error) {
	r, err := t.current(ctx, state)
	return r.state, err
}

// Timing implements part of backend.Expiring.
func (t *tracker) Timing(state backend.Address) backend.Timing { return t.last(state).timing }

// Prolong implements part of backend.Expiring.
func (t *tracker) Prolong(ctx context.Context, state backend.Address) error {
	id := t.last(state).holder.ID
	if id == "" {
		return nil
	}
	got, err := t.agent.call(ctx, http.MethodPut, renewPath+id, "")
	if got.status == http.StatusOK {
		t.renewed(id)
	}
	return err
}

// renewed notes that a session has been given its whole life again.
func (t *tracker) renewed(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for address, r := range t.seen {
		if strings.EqualFold(r.holder.ID, id) && r.holder.lifetime() > 0 {
			r.timing.Ends = time.Now().Add(r.holder.lifetime())
			t.seen[address] = r
		}
	}
}

func (t *tracker) last(state backend.Address) reading {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.seen[state]
}

func (t *tracker) current(ctx context.Context, state backend.Address) (_ reading, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Now().After(t.expires) {
		err = t.refresh(ctx, cause{})
	}
	return t.seen[state], err
}

// change runs a request, and then asks the agent what has changed. No probe and no other
// change runs meanwhile.
func (t *tracker) change(by cause, request func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.finished {
		return
	}
	for _, key := range by.acquires {
		if len(t.acquired) <= maxWiped && !slices.Contains(t.acquired, key) {
			t.acquired = append(t.acquired, key)
		}
	}
	request()
	ctx, cancel := context.WithTimeout(context.Background(), backend.Patience)
	defer cancel()
	_ = t.refresh(ctx, by) // the next probe asks again, and reports the failure
}

func (t *tracker) refresh(ctx context.Context, by cause) error {
	t.expires = time.Time{}
	lasts := maxAge
	for _, address := range t.site.States {
		if err := t.read(ctx, address, by); err != nil {
			return err
		}
		if t.seen[address].timing.Delayed {
			lasts = maxAgeInDelay
		}
	}
	t.expires = time.Now().Add(lasts)
	return nil
}

// read brings one state up to date, and reports any change of its lock.
func (t *tracker) read(ctx context.Context, address backend.Address, by cause) error {
	stateKey, lockKey, infoKey := keysOf(address)
	r := t.seen[address]
	held, err := t.agent.entry(ctx, lockKey)
	if err != nil {
		return err
	}
	var events []backend.Event
	if r.lock.Locked && held.Session != r.holder.ID {
		releaser, err := t.releaser(ctx, r.holder.ID, by)
		if err != nil {
			return err
		}
		events = append(events, backend.Event{Kind: backend.Released, Caller: releaser, Owner: r.lock.Owner})
		// Whether there really is a delay is asked below.
		r = reading{timing: backend.Timing{Delayed: true, Ends: time.Now().Add(r.holder.LockDelay)}}
	}
	if held.Session != "" && !r.lock.Locked {
		r = reading{lock: backend.Lock{Locked: true, Owner: by.caller}}
		if r.holder, err = t.agent.session(ctx, held.Session); err != nil {
			return err
		}
		if r.holder.ID = held.Session; r.holder.lifetime() > 0 {
			r.timing.Ends = time.Now().Add(r.holder.lifetime())
		}
		events = append(events, backend.Event{Kind: backend.Taken, Caller: by.caller})
	}
	if r.timing.Delayed {
		if r.timing.Delayed, err = t.agent.delayed(ctx, lockKey); err != nil {
			return err
		}
		if !r.timing.Delayed {
			r.timing.Ends = time.Time{}
		}
	}
	info, err := t.agent.entry(ctx, infoKey)
	if err != nil {
		return err
	}
	if r.state, err = t.agent.state(ctx, stateKey); err != nil {
		return err
	}
	r.lock.Mechanism, r.lock.Info = mechanism, backend.ParseInfo(info.Value)
	t.seen[address] = r
	for _, e := range events {
		e.State, e.Mechanism = address, mechanism
		t.site.Report(e)
	}
	return nil
}

// releaser says who made a session lose its lock. If the session has ended and
// the request did not end it, it has expired.
func (t *tracker) releaser(ctx context.Context, id string, by cause) (backend.Caller, error) {
	if strings.EqualFold(by.destroys, id) {
		return by.caller, nil
	}
	s, err := t.agent.session(ctx, id)
	if s.ID == "" {
		return backend.Expiry(), err
	}
	return by.caller, err
}
