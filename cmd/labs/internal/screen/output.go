package screen

import (
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// maxCluster bounds the bytes that combining marks can pile on one cell.
const maxCluster = 48

// glyph is the character just printed, which the next may combine with.
type glyph struct {
	text     string
	x, width int
}

func (s *Screen) write(p []byte) {
	s.meetRedraw(p)
	for len(p) > 0 {
		if s.flood.on {
			p = s.pour(p)
			continue
		}
		b := p[0]
		p = p[1:]
		s.advance(b)
		if b == '\n' || s.wrapNext {
			s.startFlood(p)
		}
	}
}

// advance decodes UTF-8 itself: the parser takes stray high bytes for 8-bit
// controls, and lets a broken character swallow the escape after it.
func (s *Screen) advance(b byte) {
	if b < utf8.RuneSelf {
		if len(s.partial) > 0 {
			s.partial = s.partial[:0]
			s.print(utf8.RuneError)
		}
		if s.parser.Advance(b); s.parser.State() == parser.GroundState {
			s.unfinished = s.unfinished[:0]
		} else if len(s.unfinished) < maxUnfinished {
			s.unfinished = append(s.unfinished, b)
		}
		return
	}
	if s.parser.State() != parser.GroundState {
		return
	}
	s.partial = append(s.partial, b)
	for utf8.FullRune(s.partial) {
		r, n := utf8.DecodeRune(s.partial)
		s.partial = append(s.partial[:0], s.partial[n:]...)
		s.print(r)
	}
}

// print wraps by itself, with vt's wrapping off, to know which rows continue
// and because vt loses a wide character at the edge.
func (s *Screen) print(r rune) {
	if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control) {
		return
	}
	text, width := string(r), 1
	if r >= utf8.RuneSelf {
		if s.combine(text) {
			return
		}
		if _, width = ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth); width < 1 || width > 2 {
			return
		}
	}
	s.put(text, width)
}

func (s *Screen) put(text string, width int) {
	at := s.emu.CursorPosition()
	if s.wrapNext || at.X+width > s.cols {
		if !s.modes.noWrap {
			s.wrap()
			at = s.emu.CursorPosition()
		} else if width > 1 {
			return
		}
	}
	if s.modes.insert {
		s.shift(width)
	}
	s.feed(text)
	s.wrapNext = at.X+width >= s.cols
	s.last, s.returnedFrom = glyph{text, at.X, width}, 0
}

func (s *Screen) wrap() {
	mark, y := markWrap, s.emu.CursorPosition().Y
	if !s.wrapNext {
		mark = markGap
		s.emu.SetCell(s.cols-1, y, nil)
	}
	s.emu.CellAt(s.cols-1, y).Link.Params = mark
	s.feed("\r\n")
	s.wrapNext = false
}

// combine adds text to the last character if the two make one cluster, even
// when they came in different writes.
func (s *Screen) combine(text string) bool {
	last := s.last
	if last.text == "" {
		return false
	}
	joined := last.text + text
	cluster, width := ansi.FirstGraphemeCluster(joined, ansi.GraphemeWidth)
	if cluster != joined {
		return false
	}
	if len(joined) <= maxCluster && width >= last.width && width <= 2 {
		s.feed(ansi.CursorHorizontalAbsolute(last.x + 1))
		s.wrapNext = false
		if s.modes.insert {
			s.shift(-last.width)
		}
		s.put(joined, width)
	}
	return true
}

func (s *Screen) control(b byte) {
	switch b {
	case '\t':
		if s.wrapNext {
			return
		}
	case '\r':
		from := max(s.column(), s.returnedFrom)
		s.move("\r")
		s.returnedFrom = from
		return
	case '\b', '\n', '\v', '\f':
	default:
		return
	}
	s.move(string(rune(b)))
}

// move feeds vt something that moves the cursor or the text under it.
func (s *Screen) move(sequence string) {
	s.wrapNext, s.last, s.returnedFrom = false, glyph{}, 0
	s.feed(sequence)
}
