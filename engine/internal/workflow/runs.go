package workflow

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/statelabs/statelabs/engine/internal/helper"
)

// This file is the part of ci that needs no workflow: a scene starts a command as
// a run, and the learner traces it. The engine keeps the list of runs.

const tracingUsage = `usage: ci list      the runs, newest first
       ci logs RUN  a run's output and status`

// outputGrace is how long a run waits, after its command ends, for a leftover process to close
// the run's output.
const outputGrace = time.Second

// traceRuns serves `ci start`, `ci list` and `ci logs`, and the help of a scene
// that has runs and no scenarios. It reports false for anything else.
func traceRuns(args []string) (exit int, served bool) {
	verb := "help"
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		verb, args = args[0], args[1:]
	}
	if _, err := os.Stat(filepath.Join(scenarioDir, verb+scenarioExt)); err == nil {
		return 0, false
	}
	var err error
	switch {
	case verb == "start":
		exit, err = startTracedRun(args)
	case verb == "list" && len(args) == 0:
		err = printAboutRuns(verb)
	case verb == "logs" && len(args) == 1:
		err = printAboutRuns(verb, args[0])
	case verb != "list" && verb != "logs" && !hasOnlyTracedRuns():
		return 0, false
	case verb == "help":
		fmt.Println(tracingUsage)
	default:
		err = errors.New("that is not one of its commands\n" + tracingUsage)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ci:", err)
		return 1, true
	}
	return exit, true
}

func aboutRuns(fields ...string) []string {
	return append([]string{helper.MsgRuns, os.Getenv(helper.TerminalVar)}, fields...)
}

func hasOnlyTracedRuns() bool {
	if scenarios, _ := filepath.Glob(filepath.Join(scenarioDir, "*"+scenarioExt)); len(scenarios) > 0 {
		return false
	}
	reply, err := helper.Call(aboutRuns("count")...)
	return err == nil && reply[0] != "0"
}

func printAboutRuns(fields ...string) error {
	reply, err := helper.Call(aboutRuns(fields...)...)
	if err == nil {
		fmt.Print(reply[0])
	}
	return err
}

// tracedLog sends a run's output to the engine.
type tracedLog struct{ conn io.Writer }

func (l tracedLog) Write(p []byte) (int, error) {
	if err := helper.Send(l.conn, helper.MsgOutput, string(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// startTracedRun runs a command with its output in the run's log, and returns its exit code.
func startTracedRun(args []string) (int, error) {
	if len(args) < 2 {
		return 0, errors.New("start needs a run and a command, as in: ci start 42 terraform plan")
	}
	cmd := exec.Command(args[1], args[2:]...)
	if cmd.Err != nil {
		return 0, fmt.Errorf("%w; give a program, or use bash -c", cmd.Err)
	}
	conn, err := helper.Dial(true)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	reply, err := helper.Exchange(conn, aboutRuns("start", args[0], strings.Join(args[1:], " "),
		helper.WhoVar+"="+os.Getenv(helper.WhoVar), helper.AgeVar+"="+os.Getenv(helper.AgeVar))...)
	if err != nil {
		return 0, err
	}
	// Ctrl-C goes to the whole job, so the command has it too.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, syscall.SIGINT)
	log := io.MultiWriter(tracedLog{conn}, os.Stdout)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), helper.WhoVar+"="+reply[0]), log, log, outputGrace
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	exit := cmd.ProcessState.ExitCode()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		exit = 128 + int(status.Signal())
	}
	// Stop returns once any signal that has come is in the channel.
	signal.Stop(interrupts)
	_, err = helper.Exchange(conn, helper.MsgEnded, strconv.Itoa(exit), strconv.FormatBool(len(interrupts) > 0))
	return exit, err
}
