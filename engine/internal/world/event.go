package world

import (
	"github.com/statelabs/statelabs/labs"
)

// EventKind says why the world was looked at.
type EventKind int

// The kinds of event.
const (
	// Looked is a look with no particular cause.
	Looked EventKind = iota
	// Acted comes just before an action of the user takes effect.
	Acted
	// Prompted comes just before a shell prompts.
	Prompted
	// Wrapped comes just before a Terraform command starts, and after it ends.
	Wrapped
	// Edited comes before an effect is replayed, and after an edit.
	Edited
)

// Event is something that happened in a terminal.
type Event struct {
	Kind     EventKind
	Terminal string
	// Action is what the user did, for Acted.
	Action labs.Action
	// Unread counts, for Prompted, the bytes typed for the last program that
	// it left for the shell to read.
	Unread int
	// Secret is the line that an Enter ends, if the terminal did not show it.
	Secret string
	// Effects and Gaps are what has happened since the last event with no
	// recorded cause.
	Effects []Effect
	Gaps    []Gap

	// started is the command that is about to start, for Wrapped.
	started *command
}
