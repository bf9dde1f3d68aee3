package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

// terminal is the pane of one shell.
type terminal struct {
	*play.Terminal
	// top is the first row drawn, when the pane is shorter than the terminal.
	top int
}

// window returns the rows to draw. A pane without the focus may be short, and
// then shows the end of the output: the shell is not resized on every change
// of focus, which would make it redraw.
func (t *terminal) window(height int) []string {
	lines := t.Lines()
	end := len(lines)
	_, cursor, _ := t.Cursor()
	for end > height && end-1 > cursor && strings.TrimSpace(ansi.Strip(lines[end-1])) == "" {
		end--
	}
	t.top = max(0, end-height)
	return lines[t.top:end]
}
func (t *terminal) rows() int {
	_, rows := t.Size()
	return rows
}
