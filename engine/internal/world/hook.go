package world

import (
	"bufio"
	"context"
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/statelabs/statelabs/engine/internal/terminal"
	"github.com/statelabs/statelabs/labs"
)

// maxHook bounds what a hook says, well above the longest paste.
const maxHook = 2 << 20

// serveHooks answers a terminal's bash, which says when it has accepted a line
// and when it is about to prompt, and waits while the world is looked at.
//
// They talk through two named pipes, so that a hook needs only builtins: starting
// a program for each costs a sixth of a plan. Anything in the world can write
// there, so nothing that a hook says is judged.
func (ss *shells) serveHooks(s *shell) error {
	var pipes [2]*os.File
	for i, end := range []string{".ask", ".answer"} {
		err := syscall.Mkfifo(ss.layout.private(s.name+end), 0o600)
		if err == nil {
			// With both ends open, a pipe never ends and is never broken.
			pipes[i], err = os.OpenFile(ss.layout.private(s.name+end), os.O_RDWR, 0)
		}
		if err != nil {
			_ = pipes[0].Close()
			return err
		}
	}
	asked, answers := pipes[0], pipes[1]
	context.AfterFunc(ss.life.ctx, func() {
		// On macOS, closing a named pipe does not end a read of it.
		go func() { _, _ = asked.Write([]byte{0}) }()
		_ = answers.Close()
	})
	ss.life.workers.Go(func() {
		defer asked.Close()
		for in := bufio.NewReader(asked); ; {
			message, err := readRecord(in)
			if err != nil || ss.life.ctx.Err() != nil {
				return
			}
			kind, rest, _ := strings.Cut(message, " ")
			token, text, _ := strings.Cut(rest, " ")
			switch kind {
			case "line":
				ss.accepted(s, text)
			case "prompt":
				ss.prompting(s, text)
			default:
				continue
			}
			_, _ = answers.WriteString(token + "\n")
			ss.life.wake()
		}
	})
	return nil
}

// readRecord returns the start of what comes before the next zero byte.
func readRecord(in *bufio.Reader) (string, error) {
	var record []byte
	for {
		part, err := in.ReadSlice(0)
		record = append(record, part[:min(len(part), maxHook-len(record))]...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return strings.TrimSuffix(string(record), "\x00"), err
		}
	}
}

// historyNumber is what `history 1` puts in front of the line.
var historyNumber = regexp.MustCompile(`^ *\d+[ *] `)

func (ss *shells) accepted(s *shell, entry string) {
	pty, _ := s.current()
	line := strings.TrimRight(historyNumber.ReplaceAllString(entry, ""), "\n")
	var events []Event
	s.mu.Lock()
	s.busy, s.replaced = true, strings.HasPrefix(strings.TrimSpace(line), "exec ")
	// A program that was killed may have left the screen in its modes.
	s.display = terminal.Display{}
	if pty.Modes().Echo && line != "" {
		events = append(events, Event{Kind: Acted, Action: labs.Action{Run: line}})
		// Keys typed ahead are now the program's.
		recent := s.keyboard.recent
		s.keyboard = keyboard{}
		for _, b := range recent[max(0, len(recent)-pty.Unread()):] {
			if key, line := s.keyboard.press(b, readsLines); key != "" {
				events = append(events, lineEvents(key, line, readsLines)...)
			}
		}
	}
	s.mu.Unlock()
	for _, e := range events {
		e.Terminal, e.Action.In = s.name, s.name
		ss.emit(e)
	}
	if len(events) == 0 && line != "" {
		ss.hiddenLine()
	}
	s.mu.Lock()
	s.hooks++
	s.mu.Unlock()
}

func (ss *shells) prompting(s *shell, status string) {
	s.mu.Lock()
	s.busy, s.replaced, s.prompted, s.keyboard.line = false, false, true, nil
	s.status, _ = strconv.Atoi(status)
	s.hooks++
	unread := s.pty.Unread()
	s.mu.Unlock()
	ss.emit(Event{Kind: Prompted, Terminal: s.name, Unread: unread})
}

// Replaced reports whether exec has put a program without the hooks in the
// place of a terminal's bash, so that its keys are recorded instead of lines.
func (ss *shells) Replaced(name string) bool {
	s := ss.shellNamed(name)
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.replaced
}
