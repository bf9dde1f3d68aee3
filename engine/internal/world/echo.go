package world

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/engine/internal/proc"
	"github.com/statelabs/statelabs/engine/internal/terminal"
	"github.com/statelabs/statelabs/labs"
)

// A program that edits its own lines, as psql does, may make any line of the keys
// that it gets. This file reads the line from what the program prints.

// echoPatience bounds the wait for a line editor to show the keys it was sent.
const echoPatience = 2 * time.Second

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
