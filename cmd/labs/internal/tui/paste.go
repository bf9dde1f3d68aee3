package tui

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

const (
	pasteStart = ansi.BracketedPasteStart
	pasteEnd   = ansi.BracketedPasteEnd
	esc        = "\x1b"
	// escKey is Esc in the form that cannot be read as Alt with the next key.
	escKey = "\x1b[27u"

	// pasteWait is how long to wait for the rest of a paste before ending it.
	pasteWait = 2 * time.Second
	// escWait is how long a lone Esc may be held in case it starts a paste.
	escWait = 500 * time.Millisecond
	// readHeadroom is the room that Read keeps for the bytes that it holds back or adds.
	readHeadroom = 32
)

// ctrlKey matches Ctrl-C or Ctrl-O, or any key in the kitty keyboard protocol.
var ctrlKey = regexp.MustCompile(`^(\x03|\x0f|\x1b\[[0-9:;]+u)$`)

// pasteReader is the terminal's input, with each paste's markers made whole.
// Bubble Tea drops a marker that arrives in two parts over 50 ms apart, and
// takes every key for pasted text until it has seen the end marker.
//
// Bubble Tea calls Read only when the file has input. So Read returns with
// something unfinished only if more input is already waiting.
type pasteReader struct {
	*os.File
	// holdEsc is set while a lone Esc can be delayed without harm.
	holdEsc atomic.Bool

	// mu is needed at exit, when Bubble Tea starts a second reader.
	mu sync.Mutex
	// held is the first part of a marker, or of a pasted character.
	held    []byte
	pasting bool
	// paused is set if the waiting input came after a pause.
	paused bool
	// afterEsc is set if the last input was a lone Esc, and was passed on.
	afterEsc bool
}

func (r *pasteReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, err := r.File.Read(p[:len(p)-readHeadroom])
	if err != nil {
		return 0, err
	}
	out := r.scan(r.resume(p[:n]))
	if r.pasting || len(r.held) > 0 {
		began := time.Now()
		if r.awaitInput(r.waitLimit()) {
			r.paused = time.Since(began) > uv.DefaultEscTimeout
		} else {
			out = append(out, r.giveUp()...)
		}
	}
	return copy(p, out), nil
}

// resume joins new input to what was held back.
func (r *pasteReader) resume(input []byte) []byte {
	before := r.held
	switch {
	case r.pasting && r.paused && ctrlKey.Match(input):
		// Someone is pressing keys, so the paste is over.
		before = []byte(pasteEnd)
	case !r.pasting && r.paused && string(before) == esc && !bytes.HasPrefix(input, []byte("[")):
		before = []byte(escKey)
	case r.afterEsc && bytes.HasPrefix(input, []byte(pasteStart[1:3])):
		before = []byte(esc)
	}
	r.held, r.paused, r.afterEsc = nil, false, false
	return append(before, input...)
}

// scan returns the input that can be passed on now, and holds the rest.
func (r *pasteReader) scan(input []byte) (out []byte) {
	for {
		marker := pasteStart
		if r.pasting {
			marker = pasteEnd
		}
		text, rest, found := bytes.Cut(input, []byte(marker))
		if !found {
			whole := len(text) - r.unfinished(text, marker)
			text, r.held = text[:whole], bytes.Clone(text[whole:])
		}
		if r.pasting {
			// An escape sequence left open in the text would swallow the end marker.
			text = bytes.ToValidUTF8(bytes.ReplaceAll(text, []byte(esc), nil), nil)
		}
		if out = append(out, text...); !found {
			return out
		}
		out, input, r.pasting = append(out, marker...), rest, !r.pasting
	}
}

// unfinished counts the last bytes of text that begin a marker or a pasted character.
func (r *pasteReader) unfinished(text []byte, marker string) int {
	for n := min(len(text), len(marker)-1); n > 0; n-- {
		if tail := text[len(text)-n:]; string(tail) == marker[:n] || r.pasting && !utf8.FullRune(tail) {
			return n
		}
	}
	return 0
}

// waitLimit returns how long to wait for the rest of what is unfinished.
func (r *pasteReader) waitLimit() time.Duration {
	switch {
	case r.pasting || string(r.held) != esc:
		return pasteWait
	case r.holdEsc.Load():
		return escWait
	}
	return uv.DefaultEscTimeout
}

// giveUp returns the bytes that close what is unfinished.
func (r *pasteReader) giveUp() []byte {
	out := r.held
	switch {
	case r.pasting:
		out = []byte(pasteEnd)
	case string(r.held) == esc:
		out, r.afterEsc = []byte(escKey), true
	}
	r.held, r.pasting = nil, false
	return out
}

// awaitInput reports whether input came in time. It uses select(2), because
// poll(2) does not work for terminals on macOS.
func (r *pasteReader) awaitInput(limit time.Duration) bool {
	fd, deadline := int(r.Fd()), time.Now().Add(limit)
	for {
		var readable unix.FdSet
		readable.Set(fd)
		left := unix.NsecToTimeval(max(0, time.Until(deadline)).Nanoseconds())
		if n, err := unix.Select(fd+1, &readable, nil, nil, &left); !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
