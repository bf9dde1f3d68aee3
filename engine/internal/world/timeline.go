package world

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/labs"
)

const (
	// maxEntries is hours of honest work. Past it, the oldest half is dropped.
	maxEntries = 4000
	maxText    = 300
)

// The kinds of entry.
const (
	EntryInput   = "input"
	EntryStart   = "start"
	EntryEnd     = "end"
	EntrySignal  = "signal"
	EntryLock    = "lock"
	EntryRequest = "request"
)

// Entry is one line of the timeline.
type Entry struct {
	At                time.Time
	Kind              string
	Terminal, Command string
	Text              string
	Alarming          bool
}

// inbox holds what a backend has reported since the last look. It has its own
// lock, since a backend reports while the world may be waiting to probe it.
type inbox struct {
	mu     sync.Mutex
	events []report
	// minted is kept for the whole scene.
	minted []string
}

type report struct {
	backend.Event
	at time.Time
}

func (w *World) report(e backend.Event) {
	w.inbox.mu.Lock()
	defer w.inbox.mu.Unlock()
	if len(w.inbox.events) < maxEntries || e.Kind == backend.Released {
		w.inbox.events = append(w.inbox.events, report{e, time.Now()})
	}
	w.stir()
}

func (w *World) mint(name string) {
	w.inbox.mu.Lock()
	defer w.inbox.mu.Unlock()
	if len(w.inbox.minted) < maxEntries {
		w.inbox.minted = append(w.inbox.minted, name)
	}
}

// Minted returns the names that the backends have made up, oldest first.
func (w *World) Minted() []string {
	w.inbox.mu.Lock()
	defer w.inbox.mu.Unlock()
	return w.inbox.minted
}

func (w *World) readReports() {
	w.inbox.mu.Lock()
	reports := w.inbox.events
	w.inbox.events = nil
	w.inbox.mu.Unlock()
	for _, r := range reports {
		entry := Entry{At: r.at, Kind: EntryRequest, Text: r.Sentence(), Alarming: r.Kind == backend.Refused}
		switch r.Kind {
		case backend.Taken:
			entry.Kind, entry.Text = EntryLock, "takes the "+r.Mechanism
		case backend.Released:
			entry.Kind, entry.Text = EntryLock, "releases the "+r.Mechanism
			if owner := w.caller(r.Owner); owner != nil && r.Owner != r.Caller {
				entry.Text = fmt.Sprintf("removes the %s of %s", r.Mechanism, owner.ID)
			}
		}
		w.note(entry, w.caller(r.Caller))
		if entry.Kind == EntryRequest && r.Caller == (backend.Caller{}) && len(w.requests) < maxEntries {
			w.requests = append(w.requests, checks.Request{Text: fmt.Sprintf("%.*s", maxText, r.Sentence())})
		}
		if r.Kind == backend.Released {
			w.released(r.Event)
		}
	}
}

// note adds to the timeline. The command may be nil.
func (w *World) note(e Entry, c *command) {
	if c != nil {
		e.Terminal, e.Command = c.Terminal, c.ID
	}
	if e.At.IsZero() {
		e.At = time.Now()
	}
	if text := []rune(e.Text); len(text) > maxText {
		e.Text = string(text[:maxText]) + "…"
	}
	if len(w.timeline) >= maxEntries {
		w.timeline = slices.Clone(w.timeline[maxEntries/2:])
	}
	w.timeline = append(w.timeline, e)
}

func (w *World) noteAction(a labs.Action) {
	e := Entry{Kind: EntryInput, Terminal: a.In}
	switch {
	case a.Run != "":
		e.Text = "$ " + a.Run
	case a.Type != "":
		e.Text = "types " + a.Type
	case a.Press != "" && a.Press != "enter":
		e.Kind, e.Text = EntrySignal, "presses "+a.Press
	default:
		return
	}
	w.note(e, nil)
}

// noteActivity records a stop or a resumption, which is all that can be seen
// of those signals.
func (w *World) noteActivity(c *command, now checks.Activity) {
	if stopped := now == checks.Stopped; stopped != c.stopped && (stopped || !c.isStopped()) {
		c.stopped = stopped
		e := Entry{Kind: EntrySignal, Text: "is resumed"}
		if stopped {
			e.Text = "is stopped"
		}
		w.note(e, c)
	}
}

func (w *World) noteEnd(c *command) {
	e := Entry{Kind: EntryEnd, Text: fmt.Sprintf("exits %d", c.Exit), Alarming: c.Exit != 0}
	if c.Signal != "" {
		e.Kind, e.Text = EntrySignal, "is killed by SIG"+c.Signal
	}
	w.note(e, c)
}
