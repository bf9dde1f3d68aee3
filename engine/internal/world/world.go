// Package world runs one scene's shells and processes, and observes them.
//
// It reports what happens as events, each with a snapshot of the world at that
// moment, and knows nothing of labs or marks.
package world

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/cloud"
	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/provision"
	"github.com/statelabs/statelabs/engine/internal/supervisor"
	"github.com/statelabs/statelabs/engine/internal/terminal"
	"github.com/statelabs/statelabs/engine/internal/workspace"
	"github.com/statelabs/statelabs/labs"
)

// Pids start high, so that one in a command line is not mistaken for another
// number, and elsewhere in a replay, so that a mistyped one hits nothing.
const (
	firstPID       = 10_000
	firstReplayPID = 20_000
)

// Config describes a world.
type Config struct {
	// Tool has no Path in a world without Terraform.
	Tool provision.Tool
	Bash string
	// States are the states to watch, and Watch the files.
	States []State
	Watch  []string
	// Scripts are run whenever the world comes to rest.
	Scripts []Script
	// Folders says where in the workspace a terminal starts, if not at its top.
	Folders map[string]string
	// Isolate gives it a PID namespace.
	Isolate bool
	// Sandbox confines it, for commands that are someone else's.
	Sandbox bool
	// Replay finds no effects, and puts stand-ins in the place of editors, pagers
	// and the programs in StandIns.
	Replay     bool
	StandIns   []string
	Cols, Rows int
	// Output, if set, receives what terminals print.
	Output func(terminal string, p []byte)
	// Observe receives events one at a time, in order, while the process that
	// caused each is held still. It must not call the world.
	Observe func(Event, Snapshot)
	// Pending, if set, reports whether the observer is about to act on what it saw.
	Pending func() bool
}

// EventKind says why the world was looked at.
type EventKind int

// The kinds of event.
const (
	// Looked is a look with no particular cause.
	Looked EventKind = iota
	// Acted comes just before an action of the user takes effect.
	Acted
	// Prompted comes just before a shell prompts.
	Prompted
	// Recorded comes just before a Terraform command starts, and after it ends.
	Recorded
	// Edited comes before an effect is replayed, and after an edit.
	Edited
)

// Event is something that happened in a terminal.
type Event struct {
	Kind     EventKind
	Terminal string
	// Action is what the user did, for Acted.
	Action labs.Action
	// Unread counts, for Prompted, the bytes typed for the last program that
	// it left for the shell to read.
	Unread int
	// Secret is the line that an Enter ends, if the terminal did not show it.
	Secret string
	// Effects and Gaps are what has happened since the last event with no
	// recorded cause.
	Effects []Effect
	Gaps    []Gap

	// started is the command that is about to start, for Recorded.
	started *command
}

// World is a running world.
type World struct {
	// Files is the learner's folder.
	Files *workspace.Workspace

	config     Config
	dir        string
	supervisor *supervisor.Supervisor
	access     map[backend.Backend]backend.Access
	cloud      cloud.Cloud
	// listeners holds the sockets and the backends' ports.
	listeners []net.Listener
	ctx       context.Context
	cancel    context.CancelFunc
	workers   sync.WaitGroup
	// stirred wakes the watcher, because something may have changed.
	stirred chan struct{}
	// typing counts the recorded keys that are on their way to a terminal.
	typing atomic.Int32
	inbox  inbox

	// shellsMu guards only the map, so that keys never wait for a backend.
	shellsMu sync.Mutex
	shells   map[string]*shell

	mu       sync.Mutex
	commands []*command
	gates    map[string]chan struct{}
	// gated holds the gate that each waiting process is at.
	gated map[int]chan struct{}
	// results are those of the scripts, which last ran at the pulse scripted.
	results   map[string]checks.ShellResult
	scripted  pulse
	states    []checks.State
	requests  []checks.Request
	broken    bool
	lastLocks checks.Locks
	timeline  []Entry
	failure   error
	// processes and listings are those of the last search for effects, and work
	// is what has run since.
	processes map[int]*process
	listings  map[string]workspace.Listing
	work      work
	// lineRan is set if a recorded line's programs, other than Terraform, have run
	// since the last look, and lineRanBefore if they had before that look.
	lineRan, lineRanBefore bool
	requestsSeen           int
	// effects and gaps wait for the next event.
	effects []Effect
	gaps    []Gap
	// launched holds the PTY of each command that Launch started, by its recorder's inner pid.
	launched map[int]*terminal.PTY
	// looked is closed and replaced after every look.
	looked chan struct{}
	latest Snapshot
}

// Start builds an empty world and resets the backends for it.
func Start(ctx context.Context, c Config) (_ *World, err error) {
	w := &World{
		config: c, shells: map[string]*shell{}, gates: map[string]chan struct{}{}, gated: map[int]chan struct{}{},
		launched: map[int]*terminal.PTY{},
		stirred:  make(chan struct{}, 1), looked: make(chan struct{}),
		access: map[backend.Backend]backend.Access{}, states: make([]checks.State, len(c.States)),
	}
	w.ctx, w.cancel = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			_ = w.Close()
		}
	}()
	if w.dir, err = supervisor.NameDir(); err != nil {
		return nil, err
	}
	options := supervisor.Options{Dir: w.dir, Isolate: c.Isolate, FirstPID: firstPID}
	if c.Replay {
		options.FirstPID = firstReplayPID
	}
	if c.Sandbox {
		options.Sandbox = w.sandbox()
	}
	if w.supervisor, err = supervisor.Start(options); err != nil {
		return nil, err
	}
	if err := w.furnish(); err != nil {
		return nil, fmt.Errorf("prepare the lab's folder (free some space, or set TMPDIR to another disk): %w", err)
	}
	if err := w.connect(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(w.open(filepath.Join(w.dir, helper.SocketName), w.serve), w.open(w.providerSocket(), w.provide)); err != nil {
		return nil, err
	}
	w.workers.Go(w.watch)
	return w, nil
}

// Close ends every process and removes the world's folder.
func (w *World) Close() error {
	w.cancel()
	var err error
	if w.supervisor != nil {
		err = w.supervisor.Close()
	}
	for _, l := range w.listeners {
		_ = l.Close()
	}
	w.workers.Wait()
	if w.Files != nil {
		_ = w.Files.Close()
	}
	return errors.Join(err, supervisor.RemoveDir(w.dir))
}

func (w *World) stir() {
	select {
	case w.stirred <- struct{}{}:
	default:
	}
}

// EndedError says that the world's supervisor has gone, and everything with it.
type EndedError struct{ error }

// fail records that the world can no longer be trusted.
func (w *World) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.failure = err
	}
	w.look(Event{})
}
