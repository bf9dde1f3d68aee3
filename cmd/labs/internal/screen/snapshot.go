package screen

import (
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// maxUnfinished is far longer than any sequence that the screen acts on.
const maxUnfinished = 256

// Snapshot returns output that brings another terminal of the same size to the
// state of this one: its history, both screens, the cursor and the modes. It
// holds no query, so that terminal has nothing to answer.
func (s *Screen) Snapshot() []byte {
	s.lockGrid()
	defer s.mu.Unlock()
	var out strings.Builder
	out.WriteString(ansi.ResetInitialState)
	shown := s.snapshot()
	if s.main == nil {
		s.writePage(&out, s.history.rows, shown)
	} else {
		s.writePage(&out, s.history.rows, *s.main)
		out.WriteString(ansi.SetMode(ansi.ModeAltScreenSaveCursor) + ansi.CursorHomePosition)
		s.writePage(&out, nil, shown)
	}
	if s.modes.margins {
		out.WriteString(ansi.SetTopBottomMargins(s.modes.marginTop+1, s.modes.marginBottom) + ansi.CursorPosition(shown.x+1, shown.y+1))
	}
	for _, mode := range []struct {
		on       bool
		sequence string
	}{
		{s.modes.noWrap, ansi.ResetModeAutoWrap}, {s.modes.insert, ansi.SetMode(ansi.ModeInsertReplace)},
		{s.modes.cursorKeys, ansi.SetMode(ansi.ModeCursorKeys)}, {s.modes.paste, ansi.SetMode(ansi.ModeBracketedPaste)},
		{s.modes.mouse != 0, ansi.SetMode(s.modes.mouse)}, {s.modes.sgrMouse, ansi.SetMode(ansi.ModeMouseExtSgr)},
		{s.modes.lineDrawing, "\x1b(0"}, {s.emu.CursorHidden(), ansi.HideCursor},
	} {
		if mode.on {
			out.WriteString(mode.sequence)
		}
	}
	out.WriteString(s.pen.String())
	// The output that follows may finish a sequence or a character.
	return append(append([]byte(out.String()), s.unfinished...), s.partial...)
}

// writePage writes rows so that they wrap and scroll as they once did, and places the cursor.
func (s *Screen) writePage(out *strings.Builder, history []row, p page) {
	rows := slices.Concat(history, p.rows)
	for i, r := range rows {
		cells := r.unpack(nil)
		out.WriteString(uv.Line(cells[:min(len(cells), s.cols)]).Render())
		if i+1 < len(rows) && (!r.wrapped || rows[i+1].text == "") {
			out.WriteString("\r\n")
		}
	}
	if p.x < s.cols || p.y >= len(p.rows) {
		out.WriteString(ansi.CursorPosition(p.x+1, p.y+1))
		return
	}
	// Only filling a row leaves the cursor waiting to wrap.
	out.WriteString(ansi.CursorPosition(1, p.y+1) + uv.Line(p.rows[p.y].fit(s.cols)).Render())
}
