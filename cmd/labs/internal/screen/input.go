package screen

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// Key sends a key press, and returns to the live view with nothing selected.
func (s *Screen) Key(k tea.KeyPressMsg) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text := encodeKey(k.Key(), s.modes.cursorKeys); text != "" {
		s.scrolled, s.selection = false, selection{}
		s.out.put(text, keyLimit)
	}
}

// Send sends keys that another terminal has already encoded.
func (s *Screen) Send(keys []byte) { s.out.put(string(keys), keyLimit) }

// Paste sends text, bracketed if the program asked for that, and returns to the
// live view. Line ends become Enter, and control characters other than Tab are
// removed, so the text cannot end the bracket. A paste over 4 MiB is dropped.
func (s *Screen) Paste(text string) {
	if text == "" || len(text) > PasteLimit {
		return
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\r':
			return '\r'
		case r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.modes.paste {
		text = ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd
	}
	s.scrolled = false
	s.out.put(text, pasteLimit)
}

// Mouse forwards an event at a cell of the pane, if the program tracks events
// of that kind, and reports whether it did.
func (s *Screen) Mouse(m tea.MouseMsg, x, y int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	event, mode := m.Mouse(), s.modes.mouse
	_, motion := m.(tea.MouseMotionMsg)
	_, release := m.(tea.MouseReleaseMsg)
	dragged := mode == ansi.ModeMouseButtonEvent && event.Button != tea.MouseNone
	if mode == 0 || release && mode == ansi.ModeMouseX10 || motion && !dragged && mode != ansi.ModeMouseAnyEvent {
		return false
	}
	if release && !s.modes.sgrMouse {
		event.Button = tea.MouseNone
	}
	button := ansi.EncodeMouseButton(event.Button, motion,
		event.Mod.Contains(tea.ModShift), event.Mod.Contains(tea.ModAlt), event.Mod.Contains(tea.ModCtrl))
	x, y = clamp(x, 0, s.cols-1), clamp(y, 0, s.rows-1)
	if s.modes.sgrMouse {
		s.out.put(ansi.MouseSgr(button, x, y, release), replyLimit)
		return true
	}
	// The old encoding has one byte, not one rune, for each number.
	s.out.put(string([]byte{ansi.ESC, '[', 'M', button + 32, byte(min(x+33, 255) & 0xff), byte(min(y+33, 255) & 0xff)}), replyLimit)
	return true
}
