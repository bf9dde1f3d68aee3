package world

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/proc"
	"github.com/statelabs/statelabs/engine/internal/terminal"
	"github.com/statelabs/statelabs/labs"
)

// Effect is something that happened with no recorded line or key behind it, as
// the action that makes it happen in a replay.
type Effect struct {
	Action labs.Action
	// Needed, if set, says whether the action is to be kept. That may turn out
	// only later, so it is asked when the record is read.
	Needed func() bool
	// New is set if the action writes a file that was not there.
	New bool
	// Secret is set if Action.Type was typed at a password prompt.
	Secret bool
	// Unseen holds the values in the action that the terminal has not shown, and
	// that may therefore be secrets.
	Unseen []string
}

// Gap is something that was done and cannot be recorded.
type Gap struct {
	Code string
	// Subject is the file, program or request that it is about.
	Subject string
}

// The codes of a gap, which say why it cannot be recorded.
const (
	LargeFile = "large_file"
	// OddFile is a link, or a file whose name is not UTF-8.
	OddFile      = "odd_file"
	OutsideFile  = "outside_file"
	TooManyFiles = "too_many_files"
	// HiddenLine is a line typed with echo off.
	HiddenLine = "hidden_line"
	// HiddenRequest is a request to a backend from a program that is not replayed.
	HiddenRequest = "hidden_request"
)

func (w *World) warn(code, subject string) { w.gaps = append(w.gaps, Gap{code, subject}) }

// findEffects adds to an event all that has happened since the last look with
// no recorded cause. typing says whether keys were on their way as the look began.
func (w *World) findEffects(e *Event, typing bool) {
	for _, s := range w.allShells() {
		// A program that takes even Ctrl-C as a key is no line editor.
		if pty, _ := s.current(); s.line != "" && pty.Modes() == (terminal.Modes{}) {
			if program, ok := s.reader(); ok {
				w.stopRecording(s, program)
			}
		}
	}
	found := len(w.effects)
	w.findEdits()
	if len(w.effects) > found {
		// Shell checks have to see the files again.
		w.scripted = nil
		w.stir()
	}
	for _, c := range w.commands {
		c.confirmReply()
		if signal := c.newSignal(); signal != "" && !c.disturbed && !w.lineRan {
			w.effects = append(w.effects, Effect{Action: labs.Action{Signal: signal, To: c.ID}})
		}
		c.disturbed = w.lineRan || typing || e.Kind == Acted || c.disturbed && c.Activity == checks.Running
	}
	// A backend's report can come just after the program that asked has gone.
	if n := len(w.requests); n > w.requestsSeen && !w.lineRan && !w.lineRanBefore {
		w.warn(HiddenRequest, w.requests[n-1].Text)
	}
	w.requestsSeen, w.lineRanBefore, w.lineRan = len(w.requests), w.lineRan, false
	if s := w.shell(e.Terminal); s != nil {
		w.followLine(s, *e)
	}
	if c := e.started; c != nil && c.process != nil {
		w.offerStart(c.shell, c.process, c.argv, c.settings)
	}
	e.Effects, e.Gaps, w.effects, w.gaps = w.effects, w.gaps, nil, nil
}

// followLine keeps s.line up to date, and notices an editor that has been suspended.
func (w *World) followLine(s *shell, e Event) {
	switch {
	case e.Kind == Acted && e.Action.Run != "":
		s.line = e.Action.Run
	case e.Kind == Prompted:
		s.line = ""
		if editor := s.editor.Swap(nil); editor != nil {
			if seen, _ := proc.Look(editor.pid); seen.Stopped {
				w.effects = append(w.effects, Effect{Action: labs.Action{In: s.name, Press: "ctrl-z"}})
			}
		}
	}
}

// offerStart records a command in case no recorded line turns out to have started it.
func (w *World) offerStart(s *shell, p *process, argv, settings []string) {
	own := w.environment(s.name)
	_, dir := proc.Invocation(p.pid)
	effect := Effect{Needed: p.startedUnrecorded, Action: labs.Action{
		In: s.name, Start: argv, Dir: dir,
		Env: slices.DeleteFunc(slices.Clone(settings), func(entry string) bool { return entry == "" || slices.Contains(own, entry) }),
	}}
	shown := sync.OnceValue(s.shown)
	for _, entry := range slices.Concat(effect.Action.Env, argv) {
		entry = strings.TrimPrefix(strings.TrimPrefix(entry, "-var="), "-backend-config=")
		if name, value, _ := strings.Cut(entry, "="); value != "" && !strings.HasPrefix(name, "-") && !strings.Contains(shown(), squeeze(value)) {
			effect.Unseen = append(effect.Unseen, value)
		}
	}
	w.effects = append(w.effects, effect)
}

// offerHelper is offerStart for the gate and cloud commands.
func (w *World) offerHelper(pid int, argv ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.config.Replay {
		return
	}
	w.census()
	if p := w.processes[pid]; p != nil {
		// They do the same in any terminal.
		w.offerStart(w.shell("A"), p, argv, nil)
		w.look(Event{})
		w.lineRan = true
	}
}

// newSignal returns the signal that a command has been seen to get since the last call.
func (c *command) newSignal() string {
	signal := ""
	switch {
	case !c.live() && c.Interrupted:
		signal = "INT"
	case !c.live() && c.Signal != "PIPE":
		signal = c.Signal
	case !c.live():
	case c.stopped:
		signal = "STOP"
	case c.lastSignal != "":
		signal = "CONT"
	}
	if signal == "" || signal == c.lastSignal {
		return ""
	}
	c.lastSignal = signal
	return signal
}

// reply is a line that was typed into a program such as tmux while a command
// inside it stood at a prompt. It may have been for another of its panes.
type reply struct {
	// reads is how many times the command will have called read once it has the line.
	reads int
	taken atomic.Bool
}

// offerReply is called before a line's Enter goes to an unrecorded program.
func (w *World) offerReply(line string, secret bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if secret {
		w.effects = append(w.effects, Effect{Action: labs.Action{Type: line}, Secret: true, Needed: func() bool { return false }})
	}
	if slices.ContainsFunc(w.commands, func(c *command) bool { return c.live() && c.unrecorded() }) {
		w.look(Event{})
	}
	for _, c := range w.commands {
		if c.Activity == checks.AtPrompt && c.unrecorded() {
			// Terraform reads its prompts a byte at a time.
			c.reply = &reply{reads: proc.Reads(c.pid) + len(line) + 1}
			a := labs.Action{In: c.Terminal, To: c.ID, Type: line}
			if line == "" {
				a.Press = "enter"
			}
			w.effects = append(w.effects, Effect{Action: a, Secret: secret, Needed: c.reply.taken.Load})
		}
	}
	if len(w.effects) > 0 {
		w.look(Event{})
	}
}

func (c *command) confirmReply() {
	switch {
	case c.reply == nil:
	case c.live():
		if proc.Reads(c.pid) >= c.reply.reads {
			c.reply.taken.Store(true)
		}
	default:
		if c.Signal == "" {
			c.reply.taken.Store(!strings.Contains(c.Stderr, ": interrupted"))
		}
		c.reply = nil
	}
}
