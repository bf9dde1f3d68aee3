package world

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/supervisor"
	"github.com/statelabs/statelabs/engine/internal/terminal"
	"github.com/statelabs/statelabs/labs"
)

// Launch starts one of the lab's own commands that a learner ran from
// inside another program. It counts as its terminal's and prints there, but has
// a PTY of its own. The channel is closed when it has ended.
func (w *World) Launch(a labs.Action) (<-chan struct{}, error) {
	s := w.shellNamed(a.In)
	if s == nil || !slices.Contains([]string{w.config.Tool.Name, helper.Gate, helper.Cloud, helper.CI, helper.Ask}, a.Start[0]) {
		return nil, errors.New("only the lab's own commands can be started, in one of its terminals")
	}
	env := w.environment(s.name)
	for _, entry := range a.Env {
		if helper.IsSetting(entry) {
			env = setVariable(env, entry)
		}
	}
	// The command cannot report before its PTY is known.
	w.mu.Lock()
	defer w.mu.Unlock()
	p, err := w.supervisor.Run(supervisor.Command{
		Path: filepath.Join(w.dir, "bin", a.Start[0]), Args: a.Start, Env: env, Dir: cmp.Or(a.Dir, w.Files.Dir()),
		Cols: w.config.Cols, Rows: w.config.Rows,
	})
	if err != nil {
		return nil, err
	}
	pty := terminal.New(p.Master, p.Slave)
	w.commands.launched[p.Inner] = pty
	w.life.workers.Go(func() { w.relayUntilDone(s, pty, p) })
	return p.Done, nil
}

// Reply gives a line to a command that Launch started.
func (w *World) Reply(id, line string) {
	w.mu.Lock()
	c := w.commands.byCaller(backend.Caller{Command: id})
	w.mu.Unlock()
	if c != nil && c.pty != nil {
		w.emit(Event{Kind: Edited})
		_, _ = c.pty.Write([]byte(line[:min(len(line), maxLine-1)] + "\n"))
		w.life.wake()
	}
}

// Signal sends a signal to a command, unless that has ended or is on its way out.
func (w *World) Signal(id, name string) error {
	signal := unix.SignalNum("SIG" + name)
	if signal == 0 {
		return fmt.Errorf("there is no signal %.20q", name)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.look(Event{Kind: Edited})
	c := w.commands.byCaller(backend.Caller{Command: id})
	if c == nil || !c.live() || c.pid == 0 || c.stopping && signal == syscall.SIGINT {
		return nil
	}
	c.stopping = c.stopping || signal == syscall.SIGINT
	if signal == syscall.SIGCONT {
		// Ctrl-Z stops the wrapper too.
		_ = syscall.Kill(c.wrapper, signal)
	}
	_ = syscall.Kill(c.pid, signal)
	w.life.wake()
	return nil
}
