// Package backend says what the engine needs from a place that keeps state.
package backend

import (
	"context"
	"encoding/json"
	"net"
	"strings"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/backend/fault"
	"github.com/statelabs/statelabs/engine/internal/entra"
	"github.com/statelabs/statelabs/engine/internal/workspace"
)

// Limits on what is read from a backend.
const (
	MaxState    = 16 << 20
	MaxLockInfo = 64 << 10
)

// Backend is a running backend. It serves one scene at a time.
type Backend interface {
	// Reset discards all that earlier scenes stored, and prepares for one.
	Reset(ctx context.Context, site Site) (Access, error)
	// Probe asks whatever enforces the lock on one of the site's states. It
	// only reads: it never takes the lock or disturbs its holder. An error means that
	// the backend has failed, and nothing a learner does to a state or a lock
	// may cause one.
	Probe(ctx context.Context, state Address) (Lock, error)
	// State returns a stored state, or nothing if there is none.
	State(ctx context.Context, state Address) ([]byte, error)
	// Stop ends the backend's servers.
	Stop() error
}

// WithClients is a backend that brings programs for the shells, such as psql.
type WithClients interface {
	// Clients returns their folder, or "".
	Clients() string
}

// Address names a state. An empty Workspace is the default one.
type Address struct {
	Key, Workspace string
	// Table is set for one on s3 that is locked in DynamoDB.
	Table bool
	// Schema is set for one on pg that is not in the default schema.
	Schema string
}

// Site is the scene that a backend is reset for.
type Site struct {
	Workspace *workspace.Workspace
	// Home is the shells' home folder.
	Home string
	// States are those that will be probed. The shells' variables are for the first.
	States []Address
	// Listen opens a loopback port that the scene's processes can reach, even
	// if they have no other network. It is closed with the scene.
	Listen func() (net.Listener, error)
	// Report takes events from any goroutine, and does not block.
	Report func(Event)
	// Mint registers a name that the server has generated, such as a snapshot's. If the
	// learner pastes it into a command, a replay uses its own name in that place.
	Mint func(name string)
	// Alias, if set, says who a tagged command appears to be.
	Alias func(command string) Alias
	// Permits says whether a client may "read", "write" or "delete" a key.
	Permits func(verb, key string) bool
	// Tenant holds the principals and roles that azurerm enforces. It may be nil.
	Tenant *entra.Tenant
	// Faults are the ways in which the backend must misbehave.
	Faults *fault.Set
	// Delay blocks a caller's request until the named gate opens, or until gone is closed. It
	// reports whether the gate opened.
	Delay func(caller Caller, gate string, gone <-chan struct{}) bool
}

// Access is how a scene's terminals reach the backend.
type Access struct {
	// Block returns the backend block for a state.
	Block func(Address) string
	// Env holds the shells' variables.
	Env []string
	// Files go in the home folder.
	Files map[string]string
	// Values holds what differs from run to run, such as a port, by the name
	// that follows "backend." in a reference.
	Values map[string]string
	// Tag, if set, returns variables that make a Terraform command send its ID with each
	// request, so that the backend can tell which command it is serving.
	Tag func(command string) []string
}

// Lock is what a probe found.
type Lock struct {
	Locked bool
	// Mechanism names what the lock is made of.
	Mechanism string
	Owner     Caller
	// Info is the stored Lock Info, whether or not the lock is held.
	Info checks.LockInfo
	// Session is set for a lock that ends with its holder's connection, and is
	// closed once the server has seen that connection go.
	Session <-chan struct{}
}

// Caller is who made a request or holds a lock: a command that sent its ID (see Access.Tag),
// or a process whose PID the kernel gave. The zero value is anyone else, such as curl.
type Caller struct {
	Command string
	PID     int
}

// EventKind says what an event is.
type EventKind int

// The kinds of event.
const (
	// Served and Refused are requests, and have a Request and an Outcome.
	Served EventKind = iota
	Refused
	// Taken and Released are changes of a lock, and have a Mechanism and a State.
	Taken
	Released
)

// Event is something that a backend saw.
type Event struct {
	Kind   EventKind
	Caller Caller
	// Request is what was asked, such as "GET key".
	Request string
	// Outcome is the answer, such as "404 NoSuchKey". A query with no result has none.
	Outcome string
	// Identity is who made the request and how, where the backend can tell.
	Identity checks.Identity
	// Mechanism names what the lock is made of, such as "lease".
	Mechanism string
	State     Address
	// Owner is who had a lock that was released.
	Owner Caller
}

// Sentence describes a request and its outcome, as in "GET key → 200". Labs match it in their
// request checks, so its form must not change.
func (e Event) Sentence() string {
	if e.Outcome == "" {
		return e.Request
	}
	return strings.TrimSpace(e.Request + " → " + e.Outcome)
}

// ParseInfo reads Lock Info, and gives the zero value for anything else.
func ParseInfo(data []byte) checks.LockInfo {
	var info checks.LockInfo
	if len(data) > MaxLockInfo || json.Unmarshal(data, &info) != nil {
		return checks.LockInfo{}
	}
	return info
}
