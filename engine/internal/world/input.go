package world

import (
	"bytes"
	"slices"
	"sync/atomic"
	"unicode"

	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/proc"
	"github.com/statelabs/statelabs/engine/internal/terminal"
)

// keyRouter sends keys to a terminal, and reports those that are actions. What
// counts as one depends on how the foreground program reads its keys.
type keyRouter struct {
	layout *layout
	life   *lifetime
	shells *shells
	// These are the world's methods of the same names.
	emit               func(Event) Snapshot
	interrupt          func(group int)
	stopRecording      func(*shell, proc.Process)
	offerReply         func(line string, secret bool)
	hasRecordedCommand func(group int) bool

	// keysInFlight counts the keys that have been reported and not yet sent.
	keysInFlight atomic.Int32
}

// Input sends keys to a terminal. Keys for the shell are not actions: the line
// that bash makes of them is.
func (k *keyRouter) Input(name string, keys []byte) {
	s := k.shells.shellNamed(name)
	if s == nil {
		return
	}
	s.typing.Lock()
	defer s.typing.Unlock()
	// A character on a prompt changes nothing, and a look would compete with its echo.
	if !s.echoOnly.Load() || bytes.ContainsFunc(keys, unicode.IsControl) {
		defer k.life.wake()
	}
	pty, pid := s.current()
	keys = s.admit(pty, keys)
	defer s.pasting.Store(false)

	prompting, atShell := s.atPrompt(), pty.Foreground() == pid
	s.mu.Lock()
	if !s.busy && atShell || prompting && !s.replaced {
		s.keyboard.remember(keys)
		s.mu.Unlock()
		_, _ = pty.Write(keys)
		return
	}
	s.mu.Unlock()

	to := k.readerOf(s, pty, keys)
	for len(keys) > 0 {
		if to == editsLines && !k.layout.config.Replay {
			s.beginLine(pty)
		}
		n, key, line := s.takeLine(keys, to)
		var events []Event
		sent := 0
		switch {
		case key == "":
		case to == fullScreen:
			events = k.passThrough(s, pty, key, line)
		case to == editsLines && key == "enter" && line != "" && !k.layout.config.Replay:
			if _, err := pty.Write(keys[:n-1]); err != nil {
				return
			}
			sent, events = n-1, s.editedLine(pty, line)
		case to == editsLines:
			events = lineEvents(key, "", to)
		default:
			events = lineEvents(key, line, to)
		}
		k.keysInFlight.Add(int32(len(events)))
		for _, e := range events {
			e.Terminal, e.Action.In = name, name
			k.emit(e)
			if e.Action.Press == "ctrl-c" && pty.Modes().Signals {
				k.interrupt(pty.Foreground())
			}
		}
		_, err := pty.Write(keys[sent:n])
		if k.keysInFlight.Add(-int32(len(events))); err != nil {
			return
		}
		keys = keys[n:]
	}
}

// takeLine gives the keyboard the keys up to the end of a line, and says how many that was.
func (s *shell) takeLine(keys []byte, to reader) (n int, key, line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if to != s.keysFor && (to == fullScreen || s.keysFor == fullScreen) {
		s.keyboard.line = nil
	}
	for s.keysFor = to; n < len(keys) && key == ""; n++ {
		key, line = s.keyboard.press(keys[n], to)
	}
	return n, key, line
}

// readerOf says how the foreground job takes its keys. A full-screen program
// that gets any but a signal is not recorded from then on.
func (k *keyRouter) readerOf(s *shell, pty *terminal.PTY, keys []byte) reader {
	if editor := s.editor.Load(); editor != nil {
		if seen, alive := proc.Look(editor.pid); alive && !seen.Dead && seen.Group == pty.Foreground() {
			return fullScreen
		}
		s.editor.Store(nil)
	}
	modes := pty.Modes()
	to := editsLines
	if modes.AsksForSecret() {
		to = secret
	} else if modes.Canonical {
		to = readsLines
	}
	if k.layout.config.Replay {
		return to
	}
	program, found := s.reader()
	takesOver := found && !modes.Canonical && (!modes.Signals || s.isFullScreen())
	if takesOver && modes.Signals && len(bytes.Trim(keys, "\x03\x1a\x1c")) == 0 {
		return to
	}
	if !takesOver && !s.runsUnrecorded() {
		return to
	}
	if found {
		k.stopRecording(s, program)
	}
	return fullScreen
}

// reader returns the program in the foreground that draws on the terminal,
// unless that is bash or Terraform. Of a program and its child, it is the child.
func (s *shell) reader() (proc.Process, bool) {
	for _, p := range slices.Backward(s.foreground()) {
		if p.Name != "bash" && p.Name != helper.Wrapper && !isTool(p) && proc.Terminal(p.PID, 1) != "" {
			return p, true
		}
	}
	return proc.Process{}, false
}

func isTool(p proc.Process) bool { return slices.Contains(helper.Tools(), p.Name) }

func (s *shell) isFullScreen() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.display.FullScreen()
}

// passThrough handles a named key that is on its way to an unrecorded program.
func (k *keyRouter) passThrough(s *shell, pty *terminal.PTY, key, line string) []Event {
	switch {
	case key == "enter":
		line = forOuterProgram.ReplaceAllString(line, "")
		k.offerReply(line, line != "" && k.asksForSecret(s))
	case key == "ctrl-c" && pty.Modes().Signals && k.hasRecordedCommand(pty.Foreground()):
		return lineEvents(key, "", fullScreen)
	}
	return nil
}

// asksForSecret reports whether there is a password prompt in a terminal, or in
// one that a program such as tmux has opened.
func (k *keyRouter) asksForSecret(s *shell) bool {
	var others []int
	for _, other := range k.shells.allShells() {
		if _, pid := other.current(); other != s {
			others = append(others, pid)
		}
	}
	for _, p := range proc.Descendants(k.layout.supervisor.PID()) {
		if slices.Contains(others, p.PID) || slices.Contains(others, p.Parent) {
			others = append(others, p.PID)
		} else if terminal.ModesAt(proc.Terminal(p.PID, 0)).AsksForSecret() {
			return true
		}
	}
	return false
}
