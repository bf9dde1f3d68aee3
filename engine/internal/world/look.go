package world

import (
	"context"
	"slices"
	"time"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/proc"
)

const (
	// probeTimeout bounds one look at the backend.
	probeTimeout = 20 * time.Second
	maxWatched   = 1 << 20
)

// What a terminal is at, besides the activities of a Terraform command.
const (
	AtShell = "shell"
	// AtEditor is a full-screen program.
	AtEditor = "editor"
	// AtInput is a program other than Terraform that waits for keys.
	AtInput = "input"
	AtBusy  = "busy"
)

// Snapshot is the world at one moment.
type Snapshot struct {
	Facts     checks.Facts
	Terminals map[string]Terminal
	// Timeline must not be changed.
	Timeline []Entry
	// Stale is set when the scripts' results may be older than the other facts.
	Stale bool
	// Err is set once the world or its backend has failed.
	Err error
	// Rest says how still the world is. Only Await sets it, and the answer is
	// worked out once.
	Rest func() Rest

	pending bool
}

// Calm reports whether the world is settled, and the last action has had all
// its effect.
func (s Snapshot) Calm() bool { return s.Settled() && s.Rest() != Stirring }

// Inert reports whether nothing will happen until someone acts.
func (s Snapshot) Inert() bool { return s.Settled() && !s.waiting() && s.Rest() == Inert }

// Terminal is one terminal in a snapshot.
type Terminal struct {
	// At is checks.Running if any of its Terraform commands is. Otherwise it
	// is what has the foreground.
	At string
	// Prompting is set when bash waits for a line, whatever its jobs are doing.
	Prompting bool
	// Started and Ended count its Terraform commands.
	Started, Ended int
	// Hooks grows when bash accepts a line and when it prompts.
	Hooks int
	// Status is the exit status of the last line.
	Status int
}

// Moving reports whether a Terraform command is at work, in which case the
// facts may be half way through a change.
func (s Snapshot) Moving() bool {
	return slices.ContainsFunc(s.Facts.Commands, func(c checks.Command) bool { return c.Activity == checks.Running })
}

// Settled reports whether every command has ended or is waiting for something.
func (s Snapshot) Settled() bool {
	for _, t := range s.Terminals {
		if t.At == AtBusy {
			return false
		}
	}
	return !s.pending && !s.Stale && !s.Moving() && (s.Facts.Lock().Status != checks.Free || !s.waiting())
}

func (s Snapshot) waiting() bool {
	return slices.ContainsFunc(s.Facts.Commands, func(c checks.Command) bool { return c.Activity == checks.Waiting })
}

// Look observes the world now.
func (w *World) Look() Snapshot { return w.emit(Event{}) }

func (w *World) emit(e Event) Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.look(e)
}

func (w *World) look(e Event) Snapshot {
	if w.ctx.Err() != nil {
		// What is seen of a world being torn down is nobody's doing.
		return Snapshot{Err: context.Canceled}
	}
	var snap Snapshot
	if w.failure == nil {
		typing := w.typing.Load() > 0
		snap.Facts, snap.Stale, w.failure = w.withScripts(e)
		// After the facts, so that all that is judged has been recorded.
		if !w.config.Replay {
			w.findEffects(&e, typing)
		}
		snap.Terminals = w.terminals()
	}
	if w.ctx.Err() != nil {
		return Snapshot{Err: context.Canceled}
	}
	if e.Kind == Acted {
		w.noteAction(e.Action)
	}
	snap.Timeline, snap.Err = w.timeline, w.failure
	w.config.Observe(e, snap)
	snap.pending = w.config.Pending != nil && w.config.Pending()
	w.latest = snap
	close(w.looked)
	w.looked = make(chan struct{})
	return snap
}

func (w *World) facts() (f checks.Facts, err error) {
	for _, c := range w.commands {
		if c.live() {
			c.inspect()
		}
	}
	ctx, cancel := context.WithTimeout(w.ctx, probeTimeout)
	defer cancel()
	found, stored := make([]backend.Lock, len(w.states)), make([][]byte, len(w.states))
	for i, s := range w.config.States {
		if found[i], err = w.probe(ctx, s); err != nil {
			return f, err
		}
		if stored[i], err = s.Backend.State(ctx, s.Address); err != nil {
			return f, err
		}
	}
	f.Cloud, f.Policy = w.cloud.Objects(), w.cloud.Policy()
	f.Files = map[string]string{}
	for _, path := range w.config.Watch {
		if data, ok := w.Files.Read(path, maxWatched); ok {
			f.Files[path] = string(data)
		}
	}

	w.readReports()
	moving := false
	for _, c := range w.commands {
		if c.live() {
			_, holds := w.holding(c, found)
			c.Activity = c.activity(holds)
			w.noteActivity(c, c.Activity)
			moving = moving || c.Activity == checks.Running
		}
	}
	f.Locks, f.Requests = w.locks(found), w.requests
	w.lastLocks = f.Locks
	for _, c := range w.commands {
		if !c.live() && c.LocksAtEnd == nil {
			c.LocksAtEnd = f.Locks
			w.noteEnd(c)
		}
		f.Commands = append(f.Commands, c.Command)
	}
	for i, data := range stored {
		if string(data) != w.states[i].Text {
			// Terraform empties a local state before it writes the new one.
			if parsed := backend.ParseState(data); parsed.Exists || !moving {
				w.states[i] = parsed
			}
		}
		w.states[i].ID = w.config.States[i].ID
	}
	f.States = slices.Clone(w.states)
	return f, nil
}

func (w *World) terminals() map[string]Terminal {
	all := map[string]Terminal{}
	for _, s := range w.allShells() {
		// In this order, a prompt is never paired with the count from before it.
		t := Terminal{Prompting: s.atPrompt()}
		s.mu.Lock()
		t.Hooks, t.Status = s.hooks, s.status
		s.mu.Unlock()
		t.Prompting = t.Prompting && s.atPrompt()
		group, moving := s.foregroundGroup(), false
		for _, c := range w.commands {
			if c.shell != s {
				continue
			}
			t.Started++
			switch {
			case !c.live():
				t.Ended++
			case c.unrecorded():
				// The terminal is at the program that it was run from.
			case c.Activity == checks.Running:
				moving = true
			case c.group == group:
				t.At = string(c.Activity)
			}
		}
		switch {
		case moving:
			t.At = string(checks.Running)
		case t.Prompting:
			t.At = AtShell
		case t.At == "":
			t.At = w.otherJob(s)
		}
		all[s.name] = t
		if leader := w.processes[group]; leader == nil || !leader.startedUnrecorded() {
			group = 0
		}
		s.unrecordedGroup.Store(int32(group))
		s.resting.Store(t.Prompting && t.Started == t.Ended)
	}
	return all
}

// otherJob says what a foreground job without Terraform in it is at.
func (w *World) otherJob(s *shell) string {
	pty, _ := s.current()
	job := s.foreground()
	reading, held := !pty.Modes().Canonical, false
	if slices.ContainsFunc(job, func(p proc.Process) bool { return w.isEditor(s, p) }) || reading && !w.config.Replay && s.isFullScreen() {
		return AtEditor
	}
	for _, p := range job {
		threads := proc.Inspect(p.PID)
		if !threads.Asleep {
			return AtBusy
		}
		reading = reading || threads.Stdin && proc.Terminal(p.PID, 0) != ""
		held = held || w.gated[p.PID] != nil && !isOpen(w.gated[p.PID])
	}
	if held {
		return string(checks.AtGate)
	}
	if reading && len(job) > 0 {
		return AtInput
	}
	return AtBusy
}
