package tui

import (
	"fmt"
	"image"

	texts "github.com/statelabs/statelabs/internal/text"

	tea "charm.land/bubbletea/v2"
)

func (m *model) View() tea.View {
	f := newFrame(m.width, m.height)
	m.buttons = nil
	if m.tooSmall() {
		m.drawTooSmall(f)
	} else {
		m.draw(f)
	}
	view := tea.NewView(f.String())
	view.AltScreen, view.MouseMode, view.Cursor = true, tea.MouseModeCellMotion, f.cursor
	// This adds each key's place on a US keyboard, which a non-Latin layout needs.
	view.KeyboardEnhancements.ReportAlternateKeys = true
	return view
}

func (m *model) drawTooSmall(f *frame) {
	text := fmt.Sprintf("Too small: labs needs %dx%d, and this is %dx%d. Enlarge the window; the lab is still running. Ctrl-O q quits.",
		minWidth, minHeight, m.width, m.height)
	if m.confirm != nil {
		text = m.confirm.title + " y/n"
	}
	f.lines(0, 0, m.width, texts.Wrap(text, m.width))
}

func (m *model) draw(f *frame) {
	f.put(0, 0, m.header())
	switch {
	case m.page != nil:
		m.drawPage(f)
	case m.scene != nil:
		m.drawPanes(f)
		f.put(0, m.height-2, m.lockLine())
	}
	if m.menu != nil || m.confirm != nil {
		m.buttons, f.cursor = nil, nil
	}
	m.drawFooter(f)
	switch {
	case m.confirm != nil:
		m.drawConfirmation(f)
	case m.menu != nil:
		m.drawMenu(f)
	}
}

func (m *model) drawPanes(f *frame) {
	l := m.layout()
	if area := l.panes[paneLesson]; !area.Empty() {
		m.drawLesson(f, area)
		for y := area.Min.Y - 1; y < m.height-2; y++ {
			f.put(area.Max.X, y, m.look.line.Render("│"))
		}
	}
	if !l.cloud.Empty() {
		m.drawCloud(f, l.cloud)
	}
	for _, in := range []pane{paneA, paneB} {
		if !l.panes[in].Empty() {
			m.drawTerminal(f, in, l.panes[in])
		}
	}
}

func (m *model) drawTerminal(f *frame, in pane, area image.Rectangle) {
	t := m.scene.terminals[in]
	shown := t.window(area.Dy(), m.look)
	f.put(area.Min.X, area.Min.Y-1, m.title(in, m.terminalNote(in, shown), area.Dx()))
	f.lines(area.Min.X, area.Min.Y, area.Dx(), shown)
	x, y, visible := t.cursor()
	if at := area.Min.Add(image.Pt(x, y)); visible && m.focus == in && at.In(area) {
		f.cursor = tea.NewCursor(at.X, at.Y)
	}
}

// title is the rule above a pane. It is heavy for the one with the focus.
func (m *model) title(of pane, note string, width int) string {
	style := m.look.panes[of]
	if m.focus != of {
		return rule(m.look.line, "─", m.look.line.Render("─ ")+style.Render(of.String())+" ", note, width)
	}
	label := style.Render("━") + badge(style, of.String())
	if m.zoomed {
		label += style.Render(" zoomed ")
	}
	return rule(style, "━", label, note, width)
}
