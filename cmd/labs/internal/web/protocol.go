package web

import (
	"encoding/binary"

	"github.com/coder/websocket"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

// The page sends requests, as JSON. It is sent updates as JSON, and terminal
// output as binary messages: a terminal's name, a byte that is 1 for a snapshot,
// the attempt's number in four bytes, and the output. page/src/protocol.ts has
// the same types.

// Limits on a message from the page, before and after it has given the secret.
const (
	maxHello = 4 << 10
	// MaxRequest holds the largest file, even if JSON escapes every byte of it.
	MaxRequest = 2 << 20
	// maxSize bounds a terminal's columns and rows.
	maxSize = 500
)

// The codes with which the server closes a socket for good.
const (
	CloseSecret    websocket.StatusCode = 4001
	CloseElsewhere websocket.StatusCode = 4002
	CloseEnded     websocket.StatusCode = 4003
)

// Role says what a viewer may do.
type Role string

// The roles. A pair share a lab, which is the Owner's, and have a terminal each.
const (
	Alone   Role = ""
	Owner   Role = "A"
	Guest   Role = "B"
	Watcher Role = "watch"
)

func (r Role) types(terminal string) bool { return r == Alone || string(r) == terminal }

// Hello is the page's first message.
type Hello struct {
	Secret string `json:"secret"`
	// Tab is random for each load of the page.
	Tab          string `json:"tab"`
	Reconnecting bool   `json:"reconnecting"`
	// Role is given by a host, for the page that it relays.
	Role Role `json:"role,omitempty"`
	// A host is given the class's Code and a Name by a newcomer, and Watch by an instructor.
	Code  string `json:"code,omitempty"`
	Name  string `json:"name,omitempty"`
	Watch string `json:"watch,omitempty"`
}

// request is any later message. Type says which other fields it has.
type request struct {
	Type string `json:"type"`
	// ID, if set, asks for a reply.
	ID int `json:"id"`
	// Attempt keeps what was meant for one attempt from reaching the next.
	Attempt  int    `json:"attempt"`
	Terminal string `json:"terminal"`
	Cols     int    `json:"cols"`
	Rows     int    `json:"rows"`
	// Bytes is how much output the page has drawn.
	Bytes int `json:"bytes"`
	// Name is that of a step, a question, a file or the learner.
	Name    string `json:"name"`
	Text    string `json:"text"`
	Version string `json:"version"`
	Up      bool   `json:"up"`
	Choice  Choice `json:"choice"`
}

// update has one field set, or none if it only shows that the server is there.
type update struct {
	State *state   `json:"state,omitempty"`
	Files *listing `json:"files,omitempty"`
	Reply *reply   `json:"reply,omitempty"`
	// Size comes before each snapshot of a terminal whose size is another viewer's to set.
	Size *size `json:"size,omitempty"`
}

type size struct {
	Terminal string `json:"terminal"`
	Cols     int    `json:"cols"`
	Rows     int    `json:"rows"`
}

// state is all that the page shows, but for terminals and files.
type state struct {
	place
	View  *play.View `json:"view,omitempty"`
	Texts *texts     `json:"texts,omitempty"`
	// Notices has the sentence for each of the view's.
	Notices []string `json:"notices,omitempty"`
}

type listing struct {
	Attempt int          `json:"attempt"`
	Entries []play.Entry `json:"entries"`
}

type reply struct {
	ID    int    `json:"id"`
	Error string `json:"error,omitempty"`
	// Changed is set if a file was left alone because it had changed. File is then what is on disk.
	Changed bool      `json:"changed,omitempty"`
	File    play.File `json:"file"`
}

func frame(terminal string, snapshot bool, attempt int, output []byte) []byte {
	header := []byte{terminal[0], 0}
	if snapshot {
		header[1] = 1
	}
	return append(binary.BigEndian.AppendUint32(header, uint32(attempt)), output...)
}
