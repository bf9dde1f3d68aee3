package world

import (
	"bytes"

	"github.com/statelabs/statelabs/engine/internal/terminal"
)

// The kernel handles keys in order, so a Ctrl-C is stuck behind a paste that has
// filled the terminal's buffer. Ctrl-C discards earlier input anyway, so this
// file discards the paste first.

// MakeWay gives up an Input that a Ctrl-C would have to wait for.
func (ss *shells) MakeWay(name string) {
	if s := ss.shellNamed(name); s != nil {
		if pty, _ := s.current(); pty.Modes().Signals && (s.pasting.Load() || clogged(pty)) {
			pty.Abandon()
		}
	}
}

// clogged reports whether more is waiting to be read than anyone types ahead.
func clogged(pty *terminal.PTY) bool { return pty.Unread() > maxLine/4 }

// admit returns the keys that are still worth sending. The caller holds s.typing.
func (s *shell) admit(pty *terminal.PTY, keys []byte) []byte {
	pty.Resume()
	ctrlC, _ := Key("ctrl-c")
	if i := bytes.IndexByte(keys, ctrlC); i >= 0 && pty.Modes().Signals && (i > maxLine || clogged(pty)) {
		pty.Discard()
		keys = keys[i:]
	}
	s.pasting.Store(len(keys) > maxLine)
	return keys
}
