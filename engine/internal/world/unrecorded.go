package world

import (
	"cmp"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/proc"
	"github.com/statelabs/statelabs/labs"
)

// This file has what the world does about programs whose keys are not recorded,
// such as an editor or tmux, and about the commands that run inside them.

// stopRecording notes that a terminal's keys now go to such a program.
func (w *World) stopRecording(s *shell, program proc.Process) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s.editor.Store(w.effects.stopRecording(s, program))
}

func (w *World) warnOfHiddenLine() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.effects.warn(HiddenLine, "")
}

// offerHelper is offerStart for the gate and cloud commands.
func (w *World) offerHelper(pid int, argv ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.config.Replay {
		return
	}
	w.effects.scanProcesses()
	if p := w.effects.processes[pid]; p != nil {
		// These commands work alike in every terminal, so A will do.
		w.effects.offerStart(w.shellNamed("A"), p, argv, nil)
		w.look(Event{})
		w.effects.lineRan = true
	}
}

// reply is a line that was typed into a program such as tmux while a command
// inside it stood at a prompt. It may have been for another of its panes.
type reply struct {
	// reads is how many times the command will have called read once it has the line.
	reads int
	taken atomic.Bool
}

// offerReply is called before a line's Enter goes to an unrecorded program. It adds
// an effect for each command at a prompt, which is kept if that command reads the line.
func (w *World) offerReply(line string, secret bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if secret {
		w.effects.found = append(w.effects.found, Effect{Action: labs.Action{Type: line}, Secret: true, Needed: func() bool { return false }})
	}
	if slices.ContainsFunc(w.commands.all, func(c *command) bool { return c.live() && c.unrecorded() }) {
		w.look(Event{})
	}
	for _, c := range w.commands.all {
		if c.Activity == checks.AtPrompt && c.unrecorded() {
			// Terraform reads its prompts a byte at a time.
			c.reply = &reply{reads: proc.Reads(c.pid) + len(line) + 1}
			a := labs.Action{In: c.Terminal, To: c.ID, Type: line}
			if line == "" {
				a.Press = "enter"
			}
			w.effects.found = append(w.effects.found, Effect{Action: a, Secret: secret, Needed: c.reply.taken.Load})
		}
	}
	if len(w.effects.found) > 0 {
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

// superviseEditor looks at the files before the learner's editor starts and
// after it ends, while the program that opened it is paused.
func (w *World) superviseEditor(conn net.Conn, s *shell, pid int) error {
	w.mu.Lock()
	w.look(Event{})
	p := w.effects.processes[pid]
	replayed := p != nil && p.replayed()
	if seen, ok := proc.Look(pid); ok {
		w.effects.stopRecording(s, seen)
	}
	w.look(Event{})
	w.mu.Unlock()

	// The user's own VISUAL comes first, then EDITOR as the terminal has it now.
	editor := os.Getenv("VISUAL")
	if editor == "" || editor == helper.Editor || w.Sandboxed() {
		editor = `eval "${EDITOR:-` + filepath.Base(cmp.Or(w.find("editor"), w.find("vi"), w.find("nano"), "vi")) + `}" '"$@"'`
	} else {
		editor += ` "$@"`
	}
	if err := helper.Send(conn, helper.ReplyOK, helper.EditorRun, w.config.Bash, "-c", editor, helper.Editor); err != nil {
		return err
	}
	m, err := helper.Receive(conn)
	if err != nil {
		return err
	}
	status, _ := strconv.Atoi(m[len(m)-1])
	w.mu.Lock()
	defer w.mu.Unlock()
	w.look(Event{})
	if p != nil {
		// What happens to the file from now on is its caller's doing.
		clear(p.named)
	}
	if replayed {
		w.effects.found = append(w.effects.found, Effect{Action: labs.Action{In: s.name, Leave: &status}})
		w.look(Event{})
	}
	return helper.Send(conn, helper.ReplyOK)
}
