package tui

import (
	"strings"

	texts "github.com/statelabs/statelabs/internal/text"

	"github.com/charmbracelet/x/ansi"
)

// fit cuts or pads a line to exactly width cells.
func fit(line string, width int) string {
	line = ansi.Truncate(line, width, "…")
	return line + strings.Repeat(" ", max(0, width-ansi.StringWidth(line)))
}

// hardHyphen stands in for a hyphen while lipgloss lays out a table, since it would part a
// flag from its dash.
const hardHyphen = "\u2011"

// hang wraps text to the right of a mark.
func hang(mark, text string, width int) []string {
	indent := ansi.StringWidth(mark)
	lines := texts.Wrap(text, width-indent)
	for i := range lines {
		if i == 0 {
			lines[i] = mark + lines[i]
		} else {
			lines[i] = strings.Repeat(" ", indent) + lines[i]
		}
	}
	return lines
}
