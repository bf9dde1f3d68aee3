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
	maxHello = 1 << 10
	// maxRequest holds the largest file, even if JSON escapes every byte of it.
	maxRequest = 2 << 20
	// maxSize bounds a terminal's columns and rows.
	maxSize = 500
)

// The codes with which the server closes a socket for good.
const (
	closeSecret    websocket.StatusCode = 4001
	closeElsewhere websocket.StatusCode = 4002
	closeEnded     websocket.StatusCode = 4003
)

// hello is the page's first message.
type hello struct {
	Secret string `json:"secret"`
	// Tab is random for each load of the page.
	Tab          string `json:"tab"`
	Reconnecting bool   `json:"reconnecting"`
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
