package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// frame is the screen being drawn. Measuring styled text is most of the cost of
// a frame, so text drawn from left to right is measured once and appended.
type frame struct {
	rows []string
	// used holds the width of each row so far.
	used   []int
	width  int
	cursor *tea.Cursor
}

func newFrame(width, height int) *frame {
	height = max(height, 0)
	return &frame{rows: make([]string, height), used: make([]int, height), width: max(width, 0)}
}

// put draws text over a row, and drops what falls outside the frame.
func (f *frame) put(x, y int, text string) { f.putWithin(x, y, f.width, text) }

func (f *frame) putWithin(x, y, room int, text string) {
	if y < 0 || y >= len(f.rows) || x < 0 || x >= f.width {
		return
	}
	width := ansi.StringWidth(text)
	if room = min(room, f.width-x); width > room {
		text = ansi.Truncate(text, room, "")
		width = ansi.StringWidth(text)
	}
	row, used, end := f.rows[y], f.used[y], x+width
	f.used[y] = max(used, end)
	if x >= used {
		f.rows[y] = row + strings.Repeat(" ", x-used) + text + ansi.ResetStyle
		return
	}
	right := ""
	if end < used {
		if right = ansi.TruncateLeft(row, end, ""); ansi.StringWidth(right) > used-end {
			// The text covers half of a wide character.
			right = " " + ansi.TruncateLeft(row, end+1, "")
		}
	}
	f.rows[y] = fit(ansi.Truncate(row, x, ""), x) + ansi.ResetStyle + text + ansi.ResetStyle + right + ansi.ResetStyle
}

func (f *frame) lines(x, y, width int, lines []string) {
	for i, line := range lines {
		f.putWithin(x, y+i, width, line)
	}
}

// String gives every row its full width.
func (f *frame) String() string {
	var all strings.Builder
	for y, row := range f.rows {
		if y > 0 {
			all.WriteByte('\n')
		}
		all.WriteString(row)
		all.WriteString(strings.Repeat(" ", f.width-f.used[y]))
	}
	return all.String()
}
