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

	"github.com/statelabs/statelabs/engine/internal/helper"
)

// This file is the part of ci that needs no workflow: a scene starts a command as
// a run, and the learner traces it. The engine keeps the list of runs.

const tracingUsage = `usage: ci list        the runs, the newest first
       ci logs RUN    what a run has printed, and how it ended`

// maxShownLog is how much of the end of a log is shown.
const maxShownLog = 1 << 20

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
		err = printRunList()
	case verb == "logs" && len(args) == 1:
		err = printRunLog(args[0])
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

func printRunList() error {
	reply, err := helper.Call(aboutRuns("list")...)
	if err == nil {
		fmt.Print(reply[0])
	}
	return err
}

// printRunLog has the status before it reads the log, so a run that is shown as ended has all of it.
func printRunLog(id string) error {
	reply, err := helper.Call(aboutRuns("logs", id)...)
	if err != nil {
		return err
	}
	log, err := os.Open(reply[1])
	if err != nil {
		return fmt.Errorf("the log of run %s is gone; retry the scene", id)
	}
	defer log.Close()
	// This fails for a shorter log, which is then read from its start.
	_, _ = log.Seek(-maxShownLog, io.SeekEnd)
	text, err := io.ReadAll(io.LimitReader(log, maxShownLog))
	if err != nil {
		return err
	}
	if text := strings.Trim(string(text), "\n"); text != "" {
		reply[0] += text + "\n"
	}
	fmt.Print(reply[0], reply[2])
	return nil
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
	log, err := os.OpenFile(reply[0], os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	// Ctrl-C goes to the whole job, so the command has it too.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, syscall.SIGINT)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), helper.WhoVar+"="+reply[1]), log, log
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
