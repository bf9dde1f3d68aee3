package world

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/statelabs/statelabs/engine/internal/proc"
	"github.com/statelabs/statelabs/engine/internal/supervisor"
	"github.com/statelabs/statelabs/engine/internal/terminal"
	"github.com/statelabs/statelabs/labs"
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
	// resting is set while bash has its prompt and no Terraform of its own, when
	// output is the echo of keys and is not worth a look.
	resting atomic.Bool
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

// Open starts a shell in the named terminal, unless it has one.
func (w *World) Open(name string) error {
	w.shellsMu.Lock()
	defer w.shellsMu.Unlock()
	if w.shells[name] != nil {
		return nil
	}
	if len(w.shells) >= maxTerminals {
		return fmt.Errorf("a scene can have %d terminals; reuse one", maxTerminals)
	}
	s := &shell{name: name, cols: w.config.Cols, rows: w.config.Rows}
	if err := w.serveHooks(s); err != nil {
		return fmt.Errorf("open terminal %s (free some space, or set TMPDIR to a local disk): %w", name, err)
	}
	p, err := w.spawn(s)
	if err != nil {
		return err
	}
	w.shells[name] = s
	w.workers.Go(func() { w.keepOpen(s, p) })
	return nil
}

func (w *World) shell(name string) *shell {
	w.shellsMu.Lock()
	defer w.shellsMu.Unlock()
	return w.shells[name]
}

func (w *World) allShells() []*shell {
	w.shellsMu.Lock()
	defer w.shellsMu.Unlock()
	return slices.Collect(maps.Values(w.shells))
}

func (w *World) spawn(s *shell) (*supervisor.Process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	command := supervisor.Command{
		Path: w.config.Bash, Args: []string{"bash", "--posix"},
		Env: w.environment(s.name), Dir: filepath.Join(w.Files.Dir(), w.config.Folders[s.name]), Cols: s.cols, Rows: s.rows,
	}
	p, err := w.supervisor.Run(command)
	if err != nil {
		// The learner may have removed the workspace.
		command.Dir = w.dir
		if p, err = w.supervisor.Run(command); err != nil {
			return nil, err
		}
	}
	s.pty, s.pid = terminal.New(p.Master, p.Slave), 0
	s.busy, s.replaced, s.prompted, s.keyboard = true, false, false, keyboard{}
	for _, child := range proc.Descendants(w.supervisor.PID()) {
		if proc.Inner(child.PID) == p.Inner {
			s.pid = child.PID
		}
	}
	return p, nil
}

// keepOpen relays a terminal's output, and gives it a new shell after exit.
func (w *World) keepOpen(s *shell, p *supervisor.Process) {
	for {
		pty, _ := s.current()
		w.relayUntilDone(s, pty, p)
		if w.ctx.Err() != nil {
			return
		}
		if errors.Is(p.Failure, supervisor.ErrEnded) {
			w.fail(EndedError{fmt.Errorf("the scene was ended: %w", cmp.Or(w.supervisor.Close(), p.Failure))})
			return
		}
		s.mu.Lock()
		busy, prompted := s.busy, s.prompted
		s.mu.Unlock()
		if !prompted {
			w.fail(fmt.Errorf("bash ended as it started in terminal %s: %s", s.name, w.Transcript(s.name)))
			return
		}
		if !busy {
			// Ctrl-D is not a line. Twice gets past the warning about stopped jobs.
			w.emit(Event{Kind: Acted, Terminal: s.name, Action: labs.Action{In: s.name, Run: "exit; exit"}})
		}
		w.wakeCommands(s)
		w.print(s, []byte("\r\n(new shell)\r\n"))
		var err error
		if p, err = w.spawn(s); err != nil {
			w.fail(EndedError{cmp.Or(w.supervisor.Close(), err)})
			return
		}
	}
}

// wakeCommands lets the commands of a shell that has gone take the signal that it
// sent them. One that read its terminal first was stopped again, perhaps too late
// for the kernel to wake it as an orphan.
func (w *World) wakeCommands(s *shell) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.commands {
		if p, exists := proc.Look(c.recorder); c.shell == s && c.live() && exists && p.Group == c.group {
			_ = syscall.Kill(-c.group, syscall.SIGCONT)
		}
	}
}

// relayUntilDone relays a process's output to a terminal, and closes its PTY
// once it has ended and all that it printed has been read.
func (w *World) relayUntilDone(s *shell, pty *terminal.PTY, p *supervisor.Process) {
	// A PTY holds less than this, so any more is from a job that has outlived it.
	const mostLeft = 256 << 10
	relayed := make(chan struct{})
	go func() {
		defer close(relayed)
		w.relay(s, pty)
	}()
	select {
	case <-p.Done:
	case <-w.ctx.Done():
	}
	for end := s.mark(); w.ctx.Err() == nil && !isOpen(relayed) && pty.HasOutput() && s.mark() < end+mostLeft; {
		time.Sleep(closePoll / 4)
	}
	pty.Close()
	<-relayed
}

func (w *World) relay(s *shell, pty *terminal.PTY) {
	buf := make([]byte, 32<<10)
	for {
		n, err := pty.Read(buf)
		if err != nil {
			return
		}
		w.print(s, buf[:n])
		if !s.resting.Load() {
			w.stir()
		}
	}
}

func (w *World) print(s *shell, p []byte) {
	s.mu.Lock()
	if len(s.output)+len(p) > 2*maxTranscript {
		s.output = s.output[:copy(s.output, s.output[max(0, len(s.output)-maxTranscript):])]
	}
	s.output = append(s.output, p...)
	s.printed += len(p)
	s.display.Take(p)
	s.mu.Unlock()
	if w.config.Output != nil {
		w.config.Output(s.name, p)
	}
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

// AtShell reports whether the terminal's bash is at its prompt.
func (w *World) AtShell(name string) bool {
	s := w.shell(name)
	return s != nil && s.atPrompt()
}

// Resize changes a terminal's size.
func (w *World) Resize(name string, cols, rows int) {
	if s := w.shell(name); s != nil && cols > 0 && rows > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.cols, s.rows = cols, rows
		s.pty.Resize(cols, rows)
	}
}

// Transcript returns a terminal's latest output as plain text.
func (w *World) Transcript(name string) string { return w.TranscriptFrom(name, 0) }

// Printed returns how many bytes a terminal has printed, for TranscriptFrom.
func (w *World) Printed(name string) int {
	if s := w.shell(name); s != nil {
		return s.mark()
	}
	return 0
}

// TranscriptFrom is Transcript without what was printed before mark.
func (w *World) TranscriptFrom(name string, mark int) string {
	s := w.shell(name)
	if s == nil {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	output := s.since(mark)
	if len(output) > maxTranscript {
		_, output, _ = bytes.Cut(output[len(output)-maxTranscript:], []byte("\n"))
	}
	return terminal.Plain(output)
}

// since returns what is kept of the output after mark. The caller holds s.mu.
func (s *shell) since(mark int) []byte { return s.output[max(0, len(s.output)-(s.printed-mark)):] }

func (s *shell) foregroundGroup() int {
	pty, _ := s.current()
	return pty.Foreground()
}
