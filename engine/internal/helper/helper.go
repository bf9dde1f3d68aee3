// Package helper holds the small programs that run inside a world: the
// wrapper that is on PATH under Terraform's name, the gate, the cloud's console,
// ask, and what stands in an editor's place. Each is the labs binary under another name.
//
// They start on every command, so they run from init, and the package imports
// only what Go initialises first. Waiting for main would add the start-up of
// every library, which is a third of a plan. Keep the imports as they are: even
// strings would let sixty packages go first.
package helper

import (
	"os"
	"syscall"
)

// The names under which the binary acts as a helper.
const (
	Gate  = "gate"
	Cloud = "cloud"
	Ask   = "ask"
	// Editor is what VISUAL names in a world.
	Editor = "labs-edit"
	// CI is served by package workflow, since it needs libraries.
	CI = "ci"
)

// Wrapper is the process name that the wrapper takes once it has started.
const Wrapper = "labs-record"

// The environment that a world gives its helpers.
const (
	WorldVar    = "LABS_WORLD"
	TerminalVar = "LABS_TERMINAL"
)

// The variables that give a command another Who and an earlier Created in its Lock Info.
const (
	WhoVar = "LABS_WHO"
	AgeVar = "LABS_AGE"
)

// Places inside a world's folder.
const (
	SocketName = "socket"
	PrivateDir = "libexec"
)

// The first field of each message to the engine, and of its replies.
const (
	MsgRun     = "run"
	MsgStarted = "started"
	MsgEnded   = "ended"
	MsgGate    = "gate"
	MsgCloud   = "cloud"
	MsgAsk     = "ask"
	MsgRuns    = "runs"
	MsgOutput  = "output"
	MsgEditor  = "editor"
	MsgBlocked = "blocked"
	ReplyOK    = "ok"
	ReplyNo    = "no"
)

// Tools lists the programs that the wrapper answers for.
func Tools() []string { return []string{"terraform", "tofu"} }

func init() {
	if len(os.Args) == 0 {
		return
	}
	if run := program(baseName(os.Args[0])); run != nil {
		// Unlike os.Exit, this does not linger in a binary built with -race.
		syscall.Exit(run())
	}
}

func program(name string) func() int {
	if os.Getenv(WorldVar) == "" && !has(Tools(), name) {
		return nil
	}
	switch {
	case has(Tools(), name):
		return wrap
	case name == Gate:
		return gate
	case name == Cloud:
		return console
	case name == Ask:
		return colleague
	case name != CI && isLink(os.Getenv(WorldVar)+"/bin/"+name):
		return editor
	}
	return nil
}

// gate blocks until the named gate is open, or opens or closes it.
func gate() int {
	args := os.Args[1:]
	switch {
	case len(args) == 1 && args[0] != "open" && args[0] != "close" && args[0] != "" && args[0][0] != '-':
		args = []string{"wait", args[0]}
		say(os.Stdout, "in progress, until someone runs: gate open "+args[1])
	case len(args) != 2 || args[0] != "open" && args[0] != "close":
		say(os.Stderr, "usage: gate NAME | gate open NAME | gate close NAME")
		return 2
	}
	if err := ask(false, MsgGate, args[0], args[1]); err != nil {
		return fail(err)
	}
	return 0
}

// console has the engine run the cloud command.
func console() int {
	conn, err := Dial(true)
	if err != nil {
		return fail(err)
	}
	reply, err := Exchange(conn, append([]string{MsgCloud}, os.Args[1:]...)...)
	if err != nil {
		say(os.Stderr, Cloud+": "+err.Error())
		return 1
	}
	say(os.Stdout, reply[0])
	return 0
}

func say(f *os.File, line string) { _, _ = f.WriteString(line + "\n") }

func fail(err error) int {
	say(os.Stderr, "labs: "+err.Error())
	return 126
}

func baseName(path string) string {
	for i := len(path) - 1; i >= 0; i-- {
		if path[i] == '/' {
			return path[i+1:]
		}
	}
	return path
}

func has(list []string, s string) bool {
	for _, item := range list {
		if item == s {
			return true
		}
	}
	return false
}
