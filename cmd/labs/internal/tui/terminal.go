package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

// terminal is the pane of one shell.
type terminal struct {
	*play.Terminal
	// drawn holds the terminal's row for each row of the pane. Those in its
	// history are negative.
	drawn []int
}

// window returns the rows to draw. A pane without the focus may be short, and
// then shows the end of the output: the shell is not resized on every change
// of focus, which would make it redraw.
func (t *terminal) window(height int, l *look) []string {
	lines := t.Lines()
	end := len(lines)
	_, cursor, _ := t.Cursor()
	for end > height && end-1 > cursor && strings.TrimSpace(ansi.Strip(lines[end-1])) == "" {
		end--
	}
	shown := rowsOf(lines[:end], 0)[max(0, end-height):]
	if t.Scrolled() == 0 && !t.FullScreen() && cutsLockError(shown) {
		if folded := shortenLockError(rowsOf(t.LinesFrom(-lockErrorRows)[:lockErrorRows+cursor+1], -lockErrorRows), height, l); folded != nil {
			shown = folded
		}
	}
	t.drawn, lines = nil, nil
	for _, r := range shown {
		t.drawn, lines = append(t.drawn, r.number), append(lines, r.styled)
	}
	return lines
}

// rowAt returns the terminal's row that is nearest to a row of the pane.
func (t *terminal) rowAt(y int) int {
	if len(t.drawn) == 0 {
		return y
	}
	return t.drawn[min(max(y, 0), len(t.drawn)-1)]
}

// cursor returns the cursor's place in the pane.
func (t *terminal) cursor() (x, y int, visible bool) {
	x, y, visible = t.Cursor()
	y = slices.Index(t.drawn, y)
	return x, y, visible && y >= 0
}

func (t *terminal) rows() int {
	_, rows := t.Size()
	return rows
}
