package screen

import (
	"fmt"
	"strconv"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Only the sequences named in this file reach vt, with their numbers clamped.
// Titles, links, clipboard writes and all other strings stop at the parser.

// modes is what the program has asked for. The zero value is the reset state.
type modes struct {
	noWrap, insert    bool
	cursorKeys, paste bool
	mouse             ansi.DECMode
	sgrMouse          bool
	marginTop         int  // rows above the scrolling region
	marginBottom      int  // its last row, from 1
	margins           bool // the region is less than the screen
	lineDrawing       bool
}

func (s *Screen) reset() {
	s.setAlternate(false)
	s.modes, s.pen, s.savedPen = modes{}, uv.Style{}, uv.Style{}
	s.move(ansi.ResetInitialState + ansi.ResetModeAutoWrap)
}

func (s *Screen) escape(cmd ansi.Cmd) {
	final := cmd.Final()
	if cmd.Intermediate() == '(' && (final == '0' || final == 'B') {
		s.modes.lineDrawing = final == '0'
		s.feed("\x1b(" + string(rune(final)))
	}
	if cmd.Intermediate() != 0 {
		return
	}
	switch final {
	case 'c':
		s.reset()
	case '7':
		s.saveCursor()
	case '8':
		s.restoreCursor()
	case 'E':
		s.move("\r\n")
	case 'D', 'H', 'M':
		s.move("\x1b" + string(rune(final)))
	}
}

func (s *Screen) saveCursor() {
	s.savedPen = s.pen
	s.feed(ansi.SaveCursor)
}

func (s *Screen) restoreCursor() {
	s.pen = s.savedPen
	// vt restores the cursor's visibility too, and a position that a resize may
	// have left off the screen. A move of zero columns brings it back.
	visibility := ansi.ShowCursor
	if s.emu.CursorHidden() {
		visibility = ansi.HideCursor
	}
	s.move(ansi.RestoreCursor + "\x1b[0C" + visibility)
}

func (s *Screen) csi(cmd ansi.Cmd, params ansi.Params) {
	if cmd.Prefix() != 0 || cmd.Intermediate() != 0 {
		s.privateCSI(cmd, params)
		return
	}
	arg := func(i, limit int) int {
		n, _, _ := params.Param(i, 0)
		return clamp(n, 0, limit)
	}
	count := max(1, arg(0, max(s.cols, s.rows)))
	switch final := cmd.Final(); final {
	case 'm':
		s.style(params)
	case 'A', 'B', 'C', 'D', 'E', 'F', 'G', 'I', 'L', 'M', 'S', 'T', 'X', 'Z', '`', 'a', 'd', 'e':
		s.move(fmt.Sprintf("\x1b[%d%c", count, final))
	case 'H', 'f':
		s.move(ansi.CursorPosition(arg(1, s.cols), count))
	case 'J', 'K':
		s.erase(final, arg(0, 9))
	case 'g':
		s.feed(fmt.Sprintf("\x1b[%dg", arg(0, 9)))
	case '@':
		s.move("")
		s.shift(count)
	case 'P':
		s.move("")
		s.shift(-count)
	case 'b':
		for last := s.last; count > 0 && last.text != ""; count-- {
			s.put(last.text, last.width)
		}
	case 'r':
		s.setMargins(count, arg(1, s.rows))
	case 's':
		s.saveCursor()
	case 'u':
		s.restoreCursor()
	case 'h', 'l':
		if arg(0, 9) == 4 {
			s.modes.insert = final == 'h'
		}
	case 'c', 'n':
		s.answer(final, arg(0, 9))
	}
}

func (s *Screen) privateCSI(cmd ansi.Cmd, params ansi.Params) {
	switch int(cmd) {
	case ansi.Command('?', 0, 'h'), ansi.Command('?', 0, 'l'):
		for _, p := range params {
			s.setMode(ansi.DECMode(p.Param(0)), cmd.Final() == 'h')
		}
	case ansi.Command('>', 0, 'c'):
		s.out.put(ansi.SecondaryDeviceAttributes(1, 10, 0), replyLimit)
	case ansi.Command(0, '!', 'p'): // soft reset
		at := s.emu.CursorPosition()
		s.setMode(ansi.ModeOrigin, false)
		s.setMargins(1, s.rows)
		s.modes.noWrap, s.modes.insert, s.modes.cursorKeys, s.modes.lineDrawing = false, false, false, false
		s.pen = uv.Style{}
		s.move(ansi.ResetStyle + ansi.ShowCursor + "\x1b(B" + ansi.CursorPosition(at.X+1, at.Y+1))
	}
}

func (s *Screen) answer(final byte, query int) {
	switch {
	case final == 'c' && query == 0:
		s.out.put(ansi.PrimaryDeviceAttributes(62, 22), replyLimit) // a VT220 with colour
	case final == 'n' && query == 5:
		s.out.put("\x1b[0n", replyLimit)
	case final == 'n' && query == 6:
		at := s.emu.CursorPosition()
		s.out.put(ansi.CursorPositionReport(at.Y+1, at.X+1), replyLimit)
	}
}

func (s *Screen) style(params ansi.Params) {
	uv.ReadStyle(params, &s.pen)
	sequence := []byte("\x1b[")
	for i, p := range params {
		if n := p.Param(-1); n >= 0 {
			sequence = strconv.AppendInt(sequence, int64(n), 10)
		}
		switch {
		case i == len(params)-1:
		case p.HasMore():
			sequence = append(sequence, ':')
		default:
			sequence = append(sequence, ';')
		}
	}
	s.feed(string(sequence) + "m")
}

func (s *Screen) erase(final byte, part int) {
	switch {
	case final == 'J' && part == 3:
		if s.main == nil {
			s.history.clear()
		}
	case part == 0 && s.wrapNext:
		// The cursor is past the last character, which must stay: grep erases
		// to the right after every colour change.
		if y := s.emu.CursorPosition().Y; final == 'J' && y+1 < s.rows {
			s.feed(ansi.CursorPosition(1, y+2) + ansi.EraseScreenBelow + ansi.CursorPosition(s.cols, y+1))
		}
	default:
		s.move(fmt.Sprintf("\x1b[%d%c", part, final))
	}
}

// setMargins takes rows counted from 1. vt panics on a region past the screen.
func (s *Screen) setMargins(top, bottom int) {
	if bottom == 0 {
		bottom = s.rows
	}
	if top < bottom {
		s.modes.marginTop, s.modes.margins = top-1, top > 1 || bottom < s.rows
		s.modes.marginBottom = bottom
		s.move(ansi.SetTopBottomMargins(top, bottom))
	}
}

func (s *Screen) setMode(mode ansi.DECMode, on bool) {
	switch mode {
	case ansi.ModeCursorKeys:
		s.modes.cursorKeys = on
	case ansi.ModeAutoWrap:
		s.modes.noWrap = !on
	case ansi.ModeBracketedPaste:
		s.modes.paste = on
	case ansi.ModeMouseExtSgr:
		s.modes.sgrMouse = on
	case ansi.ModeMouseX10, ansi.ModeMouseNormal, ansi.ModeMouseButtonEvent, ansi.ModeMouseAnyEvent:
		s.modes.mouse = 0
		if on {
			s.modes.mouse = mode
		}
	case 47, ansi.ModeAltScreen, ansi.ModeAltScreenSaveCursor:
		s.setAlternate(on)
	case ansi.ModeOrigin, ansi.ModeTextCursorEnable:
		if on {
			s.feed(ansi.SetMode(mode))
		} else {
			s.feed(ansi.ResetMode(mode))
		}
	}
}
