package world

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/cloud"
	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/proc"
	"github.com/statelabs/statelabs/engine/internal/terminal"
)

// maxCommands is hours of honest work, and the end of a runaway loop.
const maxCommands = 2000

// command is a Terraform command and the processes behind it.
type command struct {
	checks.Command
	recorder, pid, group int
	shell                *shell
	// process is its recorder. It is nil in a replay.
	process *process
	// argv and settings are what it was started with, and files what it had open then.
	argv, settings, files []string
	// pty is set if Launch started it.
	pty *terminal.PTY
	// disturbed is set from when a recorded line or key may have sent it a
	// signal until it next stands still. lastSignal is the last that it was seen to get.
	disturbed  bool
	lastSignal string
	reply      *reply
	// mark is how much its terminal had printed when it started.
	mark  int
	gates []chan struct{}
	// sessions are its connections to the practice cloud.
	sessions []*cloud.Session
	// stopping is set once it has been interrupted. It may still be blocked at
	// its prompt or gate, but is on its way out.
	stopping bool
	// abandoned is set when the recorder died before it could report.
	abandoned bool
	// stopped and robbed say what the timeline has been told.
	stopped, robbed bool
	// ran is its time on a CPU before the backend was last probed.
	ran time.Duration
	// asleep is what its threads were at when it was last found still, having run
	// for asleepAfter. They are not looked at again until it has run further.
	asleep      proc.Threads
	asleepAfter time.Duration
}

func (c *command) isStopped() bool {
	p, _ := proc.Look(c.pid)
	return p.Stopped || p.Dead
}

func (c *command) live() bool { return c.Activity != checks.Ended }

// unrecorded reports whether the command was run from inside another program,
// so that no recorded line accounts for it.
func (c *command) unrecorded() bool {
	return c.pty != nil || c.process != nil && c.process.startedUnrecorded()
}

// record follows one Terraform command from before its start to after its end.
func (w *World) record(conn net.Conn, recorder int, terminalName string, env, argv []string) error {
	c, err := w.begin(recorder, terminalName, env, argv)
	if err != nil {
		return err
	}
	defer w.stir()
	reply := []string{helper.ReplyOK, w.private(w.config.Tool.Name), w.private(helper.Witness), cloud.Attach(w.providerSocket(), proc.Inner(recorder))}
	for _, access := range w.access {
		if access.Tag != nil {
			reply = append(reply, access.Tag(c.ID)...)
		}
	}
	err = helper.Send(conn, reply...)
	for err == nil {
		var m []string
		switch m, err = helper.Receive(conn); {
		case err != nil:
		case m[0] == helper.MsgStarted && len(m) == 2:
			w.started(c, m[1])
		case m[0] == helper.MsgEnded && len(m) == 5:
			w.ended(c, m[1:])
			return helper.Send(conn, helper.ReplyOK)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	c.abandoned = true
	return err
}

func (w *World) begin(recorder int, terminalName string, env, argv []string) (*command, error) {
	s := w.shell(terminalName)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch tool := w.config.Tool.Name; {
	case argv[0] != tool:
		return nil, fmt.Errorf("this lab is running with %s; type %s, or start it with --tool %s", tool, tool, argv[0])
	case !w.toolIsReal():
		return nil, fmt.Errorf("the lab's %s has been replaced; retry the scene", tool)
	case s == nil:
		return nil, fmt.Errorf("%s has been changed; type exit for a new shell", helper.TerminalVar)
	case len(w.commands) >= maxCommands:
		return nil, fmt.Errorf("this scene has run %d commands, which is its limit; retry the scene", maxCommands)
	}
	number := 1
	for _, c := range w.commands {
		if c.shell == s {
			number++
		}
	}
	p, _ := proc.Look(recorder)
	c := &command{recorder: recorder, group: p.Group, shell: s, mark: s.mark(), Command: checks.Command{
		ID: s.name + strconv.Itoa(number), Terminal: s.name, Args: withCLIArgs(argv[1:], env), Activity: checks.Running,
	}}
	c.argv, c.settings, c.pty = argv, env, w.launched[proc.Inner(recorder)]
	if !w.config.Replay {
		w.census()
		if c.process, c.files = w.processes[recorder], proc.OpenFiles(recorder); c.process != nil {
			c.process.command.Store(c)
		}
	}
	w.commands = append(w.commands, c)
	w.look(Event{Kind: Recorded, Terminal: s.name, started: c})
	c.LocksAtStart = w.lastLocks
	w.note(Entry{Kind: EntryStart, Text: strings.Join(argv, " ")}, c)
	return c, nil
}

func (w *World) toolIsReal() bool {
	target, _ := os.Readlink(w.private(w.config.Tool.Name))
	return target == w.config.Tool.Path
}

// withCLIArgs adds the flags that Terraform takes from its environment. They
// go first, since what is typed overrides them.
func withCLIArgs(args, env []string) []string {
	names := []string{"TF_CLI_ARGS"}
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			names = append(names, names[len(names)-1]+"_"+strings.ReplaceAll(arg, "-", "_"))
		}
	}
	var extra []string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); slices.Contains(names, name) {
			extra = append(extra, strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(value))...)
		}
	}
	return append(extra, args...)
}

func (w *World) started(c *command, inner string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	c.PID, _ = strconv.Atoi(inner)
	for _, p := range proc.Descendants(c.recorder) {
		if p.Parent == c.recorder && proc.Inner(p.PID) == c.PID {
			c.pid = p.PID
		}
	}
	w.stir()
}

func (w *World) ended(c *command, report []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	exit, _ := strconv.Atoi(report[0])
	signal, _ := strconv.Atoi(report[1])
	c.Stderr = terminal.Flatten(report[3])
	// The recorder sees a signal sent to the job. One sent to Terraform's pid
	// alone shows only in how Terraform fails.
	for _, sign := range []string{"approval: interrupted", "execution halted", "operation canceled", "context canceled"} {
		c.Interrupted = c.Interrupted || strings.Contains(c.Stderr, sign)
	}
	c.Interrupted = signal == 0 && (c.Interrupted || report[2] == "true")
	c.end(exit, syscall.Signal(signal))
	w.look(Event{Kind: Recorded, Terminal: c.Terminal})
}

// end leaves LocksAtEnd for the next look to fill in.
func (c *command) end(exit int, signal syscall.Signal) {
	c.Activity, c.Exit, c.Signal = checks.Ended, exit, strings.TrimPrefix(unix.SignalName(signal), "SIG")
}

// interrupt notes that a process group is about to get SIGINT.
func (w *World) interrupt(group int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.commands {
		c.stopping = c.stopping || c.live() && c.group == group
	}
}

// inspect takes the first of the two looks at a command that surround a probe
// of the backend.
func (c *command) inspect() {
	p, exists := proc.Look(c.pid)
	switch {
	case !exists && c.abandoned:
		// Only SIGKILL ends the recorder, and Terraform dies with it.
		c.end(128+int(syscall.SIGKILL), syscall.SIGKILL)
	case p.Dead:
		// After Ctrl-Z, the recorder has to be woken to collect its child.
		if r, _ := proc.Look(c.recorder); r.Stopped {
			_ = syscall.Kill(c.recorder, syscall.SIGCONT)
		}
	}
	c.ran = proc.Ran(c.pid)
}

// activity takes the second look. A command counts as standing still only if
// none of its threads ran in between, so what the probe saw is not half of a
// change that it was making.
func (c *command) activity(holds bool) checks.Activity {
	held, served := c.inCloud()
	p, exists := proc.Look(c.pid)
	threads := c.asleep
	if c.ran == 0 || c.ran != c.asleepAfter {
		threads = proc.Inspect(c.pid)
	}
	still := exists && threads.Asleep && proc.Ran(c.pid) == c.ran
	if still {
		c.asleep, c.asleepAfter = threads, c.ran
	}
	reading := threads.Stdin || threads.Opaque && c.shell.printedSince(max(c.mark, c.shell.mark()-40), "Enter a value:")
	if still && !c.stopping && c.group == c.shell.foregroundGroup() {
		c.stopping = c.shell.printedSince(c.mark, "Interrupt received")
	}
	switch {
	case c.abandoned || p.Dead:
	case still && p.Stopped:
		return checks.Stopped
	case c.stopping || served:
	case still && reading:
		return checks.AtPrompt
	case still && (held || slices.ContainsFunc(c.gates, func(g chan struct{}) bool { return !isOpen(g) })):
		return checks.AtGate
	case c.Queued() && !holds && !c.Held && exists && (still || c.Activity == checks.Waiting):
		return checks.Waiting
	}
	return checks.Running
}
