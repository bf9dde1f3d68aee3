package tui

import (
	"strings"

	texts "github.com/statelabs/statelabs/internal/text"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
)

const menuColumn = 26

// menuRows is how many rows a menu has, in two columns.
func menuRows(commands int) int { return (commands + 1) / 2 }

// drawBox draws a titled border with its top left corner at x, y. Its content
// begins two cells to the right and one down.
func drawBox(f *frame, style lipgloss.Style, x, y, width int, title string, lines []string) {
	f.put(x, y, rule(style, "─", style.Render("╭─ "+title+" "), "", width+3)+style.Render("╮"))
	for i, line := range lines {
		f.put(x, y+1+i, style.Render("│ ")+fit(line, width)+style.Render(" │"))
	}
	f.put(x, y+1+len(lines), style.Render("╰"+strings.Repeat("─", width+2)+"╯"))
}

func (m *model) drawMenu(f *frame) {
	commands := m.available()
	lines := make([]string, menuRows(len(commands)))
	top := m.height - len(lines) - 3
	for i, c := range commands {
		entry := m.look.accent.Render(" "+c.key) + "  " + c.label
		if c.key == m.menu.selected {
			entry = badge(m.look.accent, c.key+"  "+c.label)
		}
		row, column := i%len(lines), i/len(lines)
		lines[row] += fit(entry, menuColumn)
		m.addButton(2+column*menuColumn, top+1+row, menuColumn, func() tea.Cmd { return m.invoke(c.key) })
	}
	drawBox(f, m.look.accent, 0, top, 2*menuColumn, "Ctrl-O, then", lines)
}

func (m *model) drawConfirmation(f *frame) {
	const width = 46
	asked, yes := m.confirm, badge(m.look.warn, "y")+" Yes"
	lines := append(texts.Wrap(asked.detail, width), "", yes+"    "+badge(m.look.faint, "n")+" No")
	x, y := (m.width-width-4)/2, (m.height-len(lines)-2)/2
	drawBox(f, m.look.warn.Bold(true), x, y, width, asked.title, lines)
	m.addButton(x+2, y+len(lines), lipgloss.Width(yes), asked.agree)
}
