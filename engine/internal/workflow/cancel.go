package workflow

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"syscall"
	"time"

	"github.com/statelabs/statelabs/engine/internal/proc"
)

const (
	// A cancelled step has these times to end after SIGINT, and then after SIGTERM.
	afterINT  = 7500 * time.Millisecond
	afterTERM = 2500 * time.Millisecond
	// cleanUpTime is how long a cancelled job's remaining steps may take.
	cleanUpTime = 5 * time.Minute
	// interruptTime is how long a step has to end after Ctrl-C on ci itself.
	interruptTime = 10 * time.Second
	// pollInterval is how often a signalled shell is checked.
	pollInterval = 5 * time.Millisecond
)

// supervise waits for a step, and stops it when it should be. Nothing outlives it.
func (m *machine) supervise(cmd *exec.Cmd, s step) error {
	exited, done := context.WithCancel(context.Background())
	var err error
	go func() {
		defer done()
		err = cmd.Wait()
	}()
	group := -cmd.Process.Pid
	defer context.AfterFunc(m.job.killed, func() { _ = syscall.Kill(group, syscall.SIGKILL) })()
	defer context.AfterFunc(m.job.interrupted, func() { interruptAll(exited, group) })()

	cause := m.awaitStop(exited, s)
	if cause != nil {
		m.escalate(exited, cmd)
	}
	<-exited.Done()
	if left := syscall.Kill(group, syscall.SIGKILL) == nil; left && cause != nil {
		m.say("SIGKILL to what the step left running")
	}
	if cause != nil {
		return cause
	}
	return err
}

// awaitStop returns why a step must be stopped, or nil once it has ended.
func (m *machine) awaitStop(exited context.Context, s step) error {
	var overdue <-chan time.Time
	if s.timeout > 0 {
		overdue = time.After(s.timeout)
	}
	for cancel := m.cancel.Done(); ; cancel = nil {
		select {
		case <-exited.Done():
			return nil
		case <-overdue:
			return errStepTimeout
		case <-cancel:
			if !s.always {
				return errCancelled
			}
			m.notify(exited, nil)
		}
	}
}

// interruptAll signals a whole process group as Ctrl-C does, so that giving up
// on a scenario leaves no lock behind.
func interruptAll(exited context.Context, group int) {
	_ = syscall.Kill(group, syscall.SIGINT)
	select {
	case <-exited.Done():
	case <-time.After(interruptTime):
		_ = syscall.Kill(group, syscall.SIGKILL)
	}
}

// escalate cancels a step as GitHub's runner does. Only its first process gets
// SIGINT and SIGTERM.
func (m *machine) escalate(exited context.Context, cmd *exec.Cmd) {
	m.say("SIGINT to the step's first process")
	later := m.signal(exited, cmd, syscall.SIGINT, afterINT)
	if later == "" {
		return
	}
	m.say(later + ", it is still running: SIGTERM")
	if later = m.signal(exited, cmd, syscall.SIGTERM, afterTERM); later != "" {
		m.say(later + ", it is still running: SIGKILL")
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
}

// signal sends a signal, and returns "" if the process ends in time. Otherwise it says how
// long the process was given. The runner may skip the wait if a shell has ignored the signal.
func (m *machine) signal(exited context.Context, cmd *exec.Cmd, sig syscall.Signal, limit time.Duration) string {
	before := childrenCPU(cmd.Process.Pid)
	_ = cmd.Process.Signal(sig)
	overdue, look, skip := time.After(limit), time.Tick(pollInterval), make(chan struct{})
	for {
		select {
		case <-exited.Done():
			return ""
		case <-overdue:
			return fmt.Sprintf("%g s later", limit.Seconds())
		case <-skip:
			return fmt.Sprintf("%g s later (ci skips the wait)", limit.Seconds())
		case <-look:
			if ignoredSignal(cmd.Process.Pid, before) {
				look = nil
				m.notify(exited, skip)
			}
		}
	}
}

func (m *machine) notify(exited context.Context, skip chan struct{}) {
	select {
	case m.runner.notices <- notice{m.job, skip}:
	case <-exited.Done():
	}
}

// ignoredSignal reports whether a signalled shell has gone back to waiting for its children
// without passing the signal on. A child that had received it would be runnable, or would have
// used the CPU.
func ignoredSignal(shell int, before map[int]time.Duration) bool {
	p, _ := proc.Look(shell)
	if t := proc.Inspect(shell); p.Name != "bash" || !t.Asleep || !t.Passive || len(before) == 0 {
		return false
	}
	for child := range before {
		if !proc.Inspect(child).Asleep {
			return false
		}
	}
	return maps.Equal(before, childrenCPU(shell))
}

// childrenCPU returns the CPU time of each of a process's children.
func childrenCPU(parent int) map[int]time.Duration {
	times := map[int]time.Duration{}
	for _, p := range proc.Descendants(parent) {
		if p.Parent == parent {
			times[p.PID] = proc.Ran(p.PID)
		}
	}
	return times
}
