// Package parent is the supervisor's own process: the parent of all that it is
// asked to start.
//
// It runs from init, and imports only what Go initialises before the large
// libraries, which would make each start ten times as slow. So it does without
// net, os/exec, path/filepath and regexp.
package parent

import (
	"syscall"
	"time"
)

// Name is the name under which the binary acts as a supervisor. It finds its
// socket at descriptor 3.
const Name = "labs-supervisor"

// Request has one field set, or none to learn that the supervisor has started.
type Request struct {
	Setup  *Setup
	Start  *Command
	Listen bool
	Dial   *Endpoint
}

// Endpoint is a Unix socket's path, or else a port on loopback.
type Endpoint struct {
	Path string
	Port int
}

// Response comes with descriptors: for Start, a pipe that gets the wait status
// and the two ends of a PTY, and for Listen and Dial, the socket.
type Response struct {
	PID   int
	Error string
}

// Setup is the first request.
type Setup struct {
	// Dir is removed at the end.
	Dir string
	// Isolated is set if it was started in a PID namespace, and Bounds if in a sandbox.
	Isolated bool
	Bounds   *Bounds
	// FirstPID is where it starts numbering, if it is isolated.
	FirstPID int
}

// Bounds are those of a sandbox's limits that vary.
type Bounds struct {
	// Memory is in bytes.
	Memory int64
	CPU    CPU
	// Writable lists the file systems whose files are counted.
	Writable []string
}

// CPU is a budget of processor time. The zero value is no limit.
type CPU struct {
	// Burst can be spent at once, and is earned back at Share of a core. Past it, the sandbox is slowed.
	Burst time.Duration
	Share float64
	// Overdraft is how much more it can spend before it is ended.
	Overdraft time.Duration
}

// Command describes a process to start.
type Command struct {
	Path string
	Args []string
	Env  []string
	Dir  string
	// Cols and Rows are the size of the PTY that it gets as its terminal.
	Cols, Rows int
	// User is nil for the runner's own.
	User *User
	// StopSignal, if set, is sent when the supervisor ends, and the process then
	// has Grace to clean up before it is killed.
	StopSignal syscall.Signal
	Grace      time.Duration
}

// User is someone for root to run a command as.
type User struct {
	UID, GID int
	// Mapped only gives the runner's own user those numbers, in a user
	// namespace, so that the command can still read the runner's files.
	Mapped bool
}
