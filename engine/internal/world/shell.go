package world

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/statelabs/statelabs/engine/internal/proc"
	"github.com/statelabs/statelabs/engine/internal/terminal"
)

const (
	maxTerminals = 16
	// maxTranscript is how much of a terminal's latest output is kept.
	maxTranscript = 32 << 10
)

// shell is a terminal and the bash in it, which is replaced when it exits.
type shell struct {
	name string
	// typing keeps keys in order. It is taken before any other lock.
	typing sync.Mutex
	// echoOnly is set while bash is at its prompt with no Terraform running. Any
	// output is then the echo of keys, and is not worth a look.
	echoOnly atomic.Bool
	// pasting is set while more is being sent than the terminal can hold.
	pasting atomic.Bool

	// editor is the unrecorded program that keys last went to, and unrecordedGroup
	// the foreground job if the last look found that no recorded line started it.
	editor          atomic.Pointer[process]
	unrecordedGroup atomic.Int32
	// line is the recorded line that bash is running, if any. The world's mutex guards it.
	line string

	mu         sync.Mutex
	pty        *terminal.PTY
	pid        int
	cols, rows int
	// busy is set from when bash accepts a line until it next prompts.
	busy bool
	// replaced is set from a line that starts with exec until the next prompt
	// hook, which a shell such as zsh never runs.
	replaced bool
	// hooks counts both of those, and status is the last line's.
	hooks, status int
	prompted      bool
	keyboard      keyboard
	keysFor       reader
	display       terminal.Display
	// standIns are those that wait to be left, and expected names the programs
	// that get one in this line.
	standIns []*standIn
	expected []string
	// output is the latest output, and printed counts all there has been.
	output  []byte
	printed int
}

func (s *shell) current() (*terminal.PTY, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pty, s.pid
}

// atPrompt reports whether bash is waiting for a line: it has the terminal,
// and readline has taken it out of canonical mode.
func (s *shell) atPrompt() bool {
	pty, pid := s.current()
	return pty.Foreground() == pid && pid != 0 && !pty.Modes().Canonical
}

// foreground returns the processes of the job that has the terminal.
func (s *shell) foreground() []proc.Process {
	pty, pid := s.current()
	group := pty.Foreground()
	self, ok := proc.Look(pid)
	if !ok {
		return nil
	}
	return slices.DeleteFunc(append([]proc.Process{self}, proc.Descendants(pid)...), func(p proc.Process) bool { return p.Group != group || p.Dead })
}

// printedSince reports whether text is in what was printed after mark.
func (s *shell) printedSince(mark int, text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return bytes.Contains(s.since(mark), []byte(text))
}

func (s *shell) mark() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.printed
}

// since returns what is kept of the output after mark. The caller holds s.mu.
func (s *shell) since(mark int) []byte { return s.output[max(0, len(s.output)-(s.printed-mark)):] }

func (s *shell) foregroundGroup() int {
	pty, _ := s.current()
	return pty.Foreground()
}

// runsUnrecorded reports whether the last look found that a replay would not
// run the foreground job.
func (s *shell) runsUnrecorded() bool {
	group := int(s.unrecordedGroup.Load())
	return group != 0 && group == s.foregroundGroup()
}
