package uitest

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Process identifies a process by its start time too, since pids are reused.
type Process struct{ PID, Name, Started string }

// status is what changes about a process. It is zero once the process has gone.
type status struct {
	parent        string
	alive, asleep bool
}

// inspect reads a process from /proc. A zombie is not alive.
func inspect(pid string) (Process, status) {
	stat, err := os.ReadFile(filepath.Join("/proc", pid, "stat"))
	if err != nil {
		return Process{}, status{}
	}
	text := string(stat)
	open, shut := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')')
	fields := strings.Fields(text[shut+1:])
	return Process{pid, text[open+1 : shut], fields[19]}, status{fields[1], fields[0] != "Z", fields[0] == "S"}
}

// Descendants returns every process under labs.
func (p *Player) Descendants() []Process {
	p.t.Helper()
	stats, err := filepath.Glob("/proc/[0-9]*/stat")
	if err != nil || len(stats) == 0 {
		p.t.Fatalf("listing /proc: %v", err)
	}
	children := map[string][]Process{}
	for _, stat := range stats {
		if process, now := inspect(filepath.Base(filepath.Dir(stat))); now.alive {
			children[now.parent] = append(children[now.parent], process)
		}
	}
	found := children[strconv.Itoa(p.cmd.Process.Pid)]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].PID]...)
	}
	return found
}

// Gone waits until none of the processes is left.
func (p *Player) Gone(processes []Process) {
	p.t.Helper()
	gone := func(was Process) bool {
		is, now := inspect(was.PID)
		return !now.alive || is.Started != was.Started
	}
	if !eventually(func() bool { processes = slices.DeleteFunc(processes, gone); return len(processes) == 0 }) {
		p.t.Fatalf("these outlived labs: %v", processes)
	}
}

// Asleep waits until a program under labs is blocked, as on input or a timer.
func (p *Player) Asleep(name string) {
	p.t.Helper()
	asleep := func(process Process) bool {
		_, now := inspect(process.PID)
		return process.Name == name && now.asleep
	}
	if !eventually(func() bool { return slices.ContainsFunc(p.Descendants(), asleep) }) {
		p.t.Fatalf("no %s fell asleep among %v", name, p.Descendants())
	}
}

// eventually polls for a fact that nothing announces, and reports whether it came in time.
func eventually(holds func() bool) bool {
	poll, deadline := time.Tick(10*time.Millisecond), time.After(patience)
	for !holds() {
		select {
		case <-poll:
		case <-deadline:
			return false
		}
	}
	return true
}
