package checks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Activity is what a command is doing.
type Activity string

// Only a Running command makes progress by itself. The others need input or a
// signal, except that a Waiting one tries the lock again from time to time.
const (
	Running  Activity = "running"
	AtPrompt Activity = "prompt"
	AtGate   Activity = "gate"
	Waiting  Activity = "waiting_for_lock"
	Stopped  Activity = "stopped"
	Ended    Activity = "ended"
)

// Command is the record of one Terraform process.
type Command struct {
	// ID is the terminal's name and the command's number in it, such as "A2".
	ID       string
	Terminal string
	// Args leaves out the program's name and includes TF_CLI_ARGS.
	Args     []string
	PID      int
	Activity Activity
	// Background is set while it is stopped and its shell has the terminal back.
	Background bool
	// Exit is the status that a shell reports: 128+n after signal n.
	Exit int
	// Signal names the signal that ended it, such as "KILL".
	Signal string
	// Interrupted is set when it was asked to stop and did so by itself.
	Interrupted bool
	// Stderr is the process's own error output as one line of plain text.
	Stderr string
	// Held is set once it has been seen paused while holding the lock, and
	// LockID is then that lock's ID, where the backend stores one.
	Held                     bool
	LockID                   string
	LocksAtStart, LocksAtEnd Locks
	// Identity says who made its last request to Azure or S3.
	Identity Identity
	// EndedAt is the log entry that first shows it ended, or -1 if it ended
	// during the scene's set-up.
	EndedAt int
}

// String gives the arguments as they would be typed.
func (c Command) String() string { return strings.Join(c.Args, " ") }

// words returns the arguments that are neither flags nor their values.
func (c Command) words() []string {
	words, _ := c.parse()
	return words
}

// flag returns the last value given for a flag: "true" for a bare one.
func (c Command) flag(name string) (value string, ok bool) {
	_, flags := c.parse()
	for _, f := range flags {
		if f.name == name {
			value, ok = f.value, true
		}
	}
	return value, ok
}

func (c Command) parse() (words []string, flags []field) {
	for i := 0; i < len(c.Args); i++ {
		arg := c.Args[i]
		if len(arg) < 2 || arg[0] != '-' {
			words = append(words, arg)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case hasValue:
		case takesValue(name) && i+1 < len(c.Args):
			i++
			value = c.Args[i]
		default:
			value = "true"
		}
		flags = append(flags, field{name, value})
	}
	return words, flags
}

// takesValue lists the flags whose value may follow as the next argument.
func takesValue(flag string) bool {
	switch flag {
	case "var", "var-file", "lock-timeout", "out", "target", "replace", "state", "state-out",
		"backup", "backend-config", "parallelism", "config", "id", "generate-config-out":
		return true
	}
	return false
}

// is reports whether the command is the named subcommand, such as "state rm".
// Asking for a subcommand's help is not running it.
func (c Command) is(subcommand string) bool {
	for _, help := range []string{"help", "h", "version", "v"} {
		if _, ok := c.flag(help); ok {
			return false
		}
	}
	want, words := strings.Fields(subcommand), c.words()
	return len(words) >= len(want) && slices.Equal(words[:len(want)], want)
}

// has reports whether a flag is in effect. "-json" matches any value but a
// false one; "-lock=false" matches every spelling of false.
func (c Command) has(flag string) bool {
	name, want, exact := strings.Cut(strings.TrimLeft(flag, "-"), "=")
	got, ok := c.flag(name)
	if !ok {
		return false
	}
	gotBool, gotErr := strconv.ParseBool(got)
	if !exact {
		return gotErr != nil || gotBool
	}
	if wantBool, err := strconv.ParseBool(want); err == nil && gotErr == nil {
		return gotBool == wantBool
	}
	return got == want
}

// Queued reports whether the command was told to wait for a lock and found
// one in its way.
func (c Command) Queued() bool {
	value, _ := c.flag("lock-timeout")
	timeout, err := time.ParseDuration(value)
	return err == nil && timeout > 0 && !c.has("-lock=false") && c.LocksAtStart.refuse()
}

// Refused reports whether the lock is what made the command fail.
func (c Command) Refused() bool {
	if c.Activity != Ended || c.Exit != 1 {
		return false
	}
	if c.has("-json") && c.Stderr == "" {
		// With -json, diagnostics go to standard output, which is not recorded.
		// A command that starts during a lock-delay waits until that ends, and then gives up.
		delayed := slices.ContainsFunc(c.LocksAtStart, func(l Lock) bool { return l.Delayed })
		return (delayed || c.LocksAtStart.refuse() && c.LocksAtEnd.refuse()) && !c.has("-lock=false")
	}
	return strings.Contains(c.Stderr, "Error acquiring the state lock") ||
		strings.Contains(c.Stderr, "Error locking state")
}

// lockInfoID matches a UUID, or on gcs the generation of the lock's object.
var lockInfoID = regexp.MustCompile(`Lock Info: ID: ?([0-9a-fA-F-]{36}|\d{16})`)

// ShownID returns the lock ID that the command's error displayed, if any.
func (c Command) ShownID() string {
	if m := lockInfoID.FindStringSubmatch(c.Stderr); m != nil {
		return m[1]
	}
	return ""
}
