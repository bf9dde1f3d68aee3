package world

import (
	"slices"
	"strconv"
	"syscall"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/proc"
	"github.com/statelabs/statelabs/engine/internal/terminal"
)

// maxCommands stops a runaway loop. A person would take hours to reach it.
const maxCommands = 2000

// commandList holds every Terraform command that the world has run, oldest first.
type commandList struct {
	all []*command
	// launched holds the PTY of each command that Launch started, by its wrapper's inner pid.
	launched map[int]*terminal.PTY
}

// nextID names a terminal's next command, as in "A2".
func (cs *commandList) nextID(s *shell) string {
	number := 1
	for _, c := range cs.all {
		if c.shell == s {
			number++
		}
	}
	return s.name + strconv.Itoa(number)
}

// live returns the commands that have not ended.
func (cs *commandList) live() []*command {
	var live []*command
	for _, c := range cs.all {
		if c.live() {
			live = append(live, c)
		}
	}
	return live
}

// under returns the live commands that a process with these ancestors is
// beneath, the outermost first.
func (cs *commandList) under(ancestors []int) []*command {
	return slices.DeleteFunc(cs.live(), func(c *command) bool { return !slices.Contains(ancestors, c.wrapper) })
}

// byCaller returns the command that a backend has named as a caller, or nil.
func (cs *commandList) byCaller(c backend.Caller) *command {
	for _, known := range slices.Backward(cs.all) {
		if known.ID == c.Command || c.PID != 0 && known.pid == c.PID {
			return known
		}
	}
	return nil
}

// interrupt notes that a process group is about to get SIGINT.
func (w *World) interrupt(group int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.commands.all {
		if c.live() && c.group == group {
			c.stopping, c.stoppingNow = true, c.stopping
		}
	}
}

// hasRecordedCommand reports whether a job has a Terraform command in it
// that a replay starts by itself, as in `terraform plan | less`.
func (w *World) hasRecordedCommand(group int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.commands.all, func(c *command) bool { return c.live() && c.group == group && !c.unrecorded() })
}

// continueCommands sends SIGCONT to the commands of a shell that has exited, so
// that they act on the signal it sent them. The kernel usually does this, but may
// miss a command that read its terminal first and was stopped again.
func (w *World) continueCommands(s *shell) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.commands.all {
		if p, exists := proc.Look(c.wrapper); c.shell == s && c.live() && exists && p.Group == c.group {
			_ = syscall.Kill(-c.group, syscall.SIGCONT)
		}
	}
}

// liveCommands returns the pids of each live command's wrapper, and of its Terraform.
func (w *World) liveCommands() (wrappers, tools []int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.commands.live() {
		wrappers, tools = append(wrappers, c.wrapper), append(tools, c.pid)
	}
	return wrappers, tools
}
