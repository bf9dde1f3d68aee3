package world

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/proc"
	"github.com/statelabs/statelabs/engine/internal/terminal"
	"github.com/statelabs/statelabs/labs"
)

// echoPatience bounds the wait for a line editor to show the keys it was sent.
const echoPatience = 2 * time.Second

// Input sends keys to a terminal. Keys for the shell are not actions: the line
// that bash makes of them is.
func (w *World) Input(name string, keys []byte) {
	s := w.shell(name)
	if s == nil {
		return
	}
	s.typing.Lock()
	defer s.typing.Unlock()
	defer w.stir()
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

	to := w.readerOf(s, pty, keys)
	for len(keys) > 0 {
		if to == editsLines && !w.config.Replay {
			s.beginLine(pty)
		}
		n, key, line := s.takeLine(keys, to)
		var events []Event
		sent := 0
		switch {
		case key == "":
		case to == fullScreen:
			events = w.passThrough(s, pty, key, line)
		case to == editsLines && key == "enter" && line != "" && !w.config.Replay:
			if _, err := pty.Write(keys[:n-1]); err != nil {
				return
			}
			sent, events = n-1, s.editedLine(pty, line)
		case to == editsLines:
			events = lineEvents(key, "", to)
		default:
			events = lineEvents(key, line, to)
		}
		w.typing.Add(int32(len(events)))
		for _, e := range events {
			e.Terminal, e.Action.In = name, name
			w.emit(e)
			if e.Action.Press == "ctrl-c" && pty.Modes().Signals {
				w.interrupt(pty.Foreground())
			}
		}
		_, err := pty.Write(keys[sent:n])
		if w.typing.Add(-int32(len(events))); err != nil {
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
func (w *World) readerOf(s *shell, pty *terminal.PTY, keys []byte) reader {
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
	if w.config.Replay {
		return to
	}
	program, found := s.reader()
	takesOver := found && !modes.Canonical && (!modes.Signals || s.isFullScreen())
	if takesOver && modes.Signals && len(bytes.Trim(keys, "\x03\x1a\x1c")) == 0 {
		return to
	}
	if !takesOver && !w.runsUnrecorded(s) {
		return to
	}
	if found {
		w.mu.Lock()
		defer w.mu.Unlock()
		s.editor.Store(w.stopRecording(s, program))
	}
	return fullScreen
}

// runsUnrecorded reports whether the last look found that a replay would not
// run the foreground job.
func (w *World) runsUnrecorded(s *shell) bool {
	group := int(s.unrecordedGroup.Load())
	return group != 0 && group == s.foregroundGroup()
}

// reader returns the program in the foreground that draws on the terminal,
// unless that is bash or Terraform. Of a program and its child, it is the child.
func (s *shell) reader() (proc.Process, bool) {
	for _, p := range slices.Backward(s.foreground()) {
		if p.Name != "bash" && p.Name != helper.Recorder && !isTool(p) && proc.Terminal(p.PID, 1) != "" {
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
func (w *World) passThrough(s *shell, pty *terminal.PTY, key, line string) []Event {
	switch {
	case key == "enter":
		line = forOuterProgram.ReplaceAllString(line, "")
		w.offerReply(line, line != "" && w.asksForSecret(s))
	case key == "ctrl-c" && pty.Modes().Signals && w.feedsFromRecordedLine(pty.Foreground()):
		return lineEvents(key, "", fullScreen)
	}
	return nil
}

// feedsFromRecordedLine reports whether a job has a Terraform command in it
// that a replay starts by itself, as in `terraform plan | less`.
func (w *World) feedsFromRecordedLine(group int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.commands, func(c *command) bool { return c.live() && c.group == group && !c.unrecorded() })
}

// asksForSecret reports whether there is a password prompt in a terminal, or in
// one that a program such as tmux has opened.
func (w *World) asksForSecret(s *shell) bool {
	var others []int
	for _, other := range w.allShells() {
		if _, pid := other.current(); other != s {
			others = append(others, pid)
		}
	}
	for _, p := range proc.Descendants(w.supervisor.PID()) {
		if slices.Contains(others, p.PID) || slices.Contains(others, p.Parent) {
			others = append(others, p.PID)
		} else if terminal.ModesAt(proc.Terminal(p.PID, 0)).AsksForSecret() {
			return true
		}
	}
	return false
}

// beginLine notes where a line editor's prompt ends, if no key has followed it yet.
func (s *shell) beginLine(pty *terminal.PTY) {
	s.mu.Lock()
	begun := len(s.keyboard.line) > 0 && s.keysFor == editsLines
	s.mu.Unlock()
	if !begun {
		s.awaitEcho(pty)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.keyboard.mark = s.printed
	}
}

// awaitEcho returns once the foreground job is asleep and its output has been read.
func (s *shell) awaitEcho(pty *terminal.PTY) {
	awake := func(p proc.Process) bool { return !proc.Inspect(p.PID).Asleep }
	for deadline := time.Now().Add(echoPatience); time.Now().Before(deadline); time.Sleep(closePoll / 4) {
		if clogged(pty) || !slices.ContainsFunc(s.foreground(), awake) && !pty.HasOutput() {
			return
		}
	}
}

// editedLine returns the events for a line editor's Enter. They hold the line
// as the program shows it, whatever keys made it. One that it does not show is a secret.
func (s *shell) editedLine(pty *terminal.PTY, keys string) []Event {
	s.awaitEcho(pty)
	s.mu.Lock()
	since, cols := slices.Clone(s.since(s.keyboard.mark)), s.cols
	before := slices.Clone(s.output[:len(s.output)-len(since)])
	s.mu.Unlock()

	typed := strings.NewReplacer(pasteStart, "", pasteEnd, "").Replace(keys)
	edited := strings.ContainsFunc(typed, func(r rune) bool { return unicode.IsControl(r) && (typed == keys || !unicode.IsSpace(r)) })
	echo := squeeze(ansi.Strip(string(since)))
	enter := Event{Kind: Acted, Action: labs.Action{Press: "enter"}}
	if !edited && strings.Contains(echo, squeeze(typed)) {
		return []Event{{Kind: Acted, Action: labs.Action{Keys: keys}}, enter}
	}
	switch line, found := terminal.EditedLine(before, since, cols); {
	case strings.Trim(echo, "*•") == "":
		var k keyboard
		for _, b := range []byte(typed) {
			k.press(b, secret)
		}
		if !strings.ContainsFunc(string(k.line), unicode.IsControl) {
			enter.Secret = string(k.line)
		}
		return []Event{enter}
	case found && line == "":
		return []Event{enter}
	case found:
		keys = line
	case !edited:
		enter.Secret = typed
		return []Event{enter}
	}
	// Without its prompt, as during a search of its history, the keys are all there is.
	return []Event{{Kind: Acted, Action: labs.Action{Keys: keys}}, enter}
}

// shown returns what the terminal has lately printed, squeezed.
func (s *shell) shown() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return squeeze(ansi.Strip(string(s.output)))
}

// squeeze drops spacing and control characters, so that text matches however it was wrapped.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}
