package helper

import (
	"io"
	"os"
	"strconv"
	"syscall"
)

// What the engine may tell a helper that is in an editor's place to do.
const (
	// EditorExec comes with the path of the real program.
	EditorExec = "exec"
	// EditorRun comes with a command, after which the engine is sent MsgEnded.
	EditorRun = "run"
	// EditorHold is for a replay. An exit status follows when the learner left.
	EditorHold = "hold"
)

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// editor runs the learner's editor and pauses before and after, so that the
// engine can tell its changes from those of the program that called it. In a
// replay it stands in for any program whose keys were not recorded.
func editor() int {
	conn, err := Dial(false)
	if err != nil {
		return fail(err)
	}
	reply, err := Exchange(conn, MsgEditor, os.Getenv(TerminalVar), baseName(os.Args[0]))
	if err != nil {
		return fail(err)
	}
	switch reply[0] {
	case EditorExec:
		return fail(syscall.Exec(reply[1], os.Args, os.Environ()))
	case EditorRun:
		outlast()
		child, err := syscall.ForkExec(reply[1], append(reply[1:], os.Args[1:]...), &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
		if err != nil {
			return fail(err)
		}
		code, _ := exitCode(wait(child))
		_, _ = Exchange(conn, MsgEnded, strconv.Itoa(code))
		return code
	}
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice == 0 {
		go func() { _, _ = io.Copy(os.Stdout, os.Stdin) }()
	}
	code := 0
	if reply, err = Receive(conn); err == nil {
		code, _ = strconv.Atoi(reply[len(reply)-1])
	}
	return code
}
