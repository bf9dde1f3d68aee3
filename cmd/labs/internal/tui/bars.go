package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/checks"
	texts "github.com/statelabs/statelabs/internal/text"
)

func (m *model) header() string {
	l, sum, target := m.look, m.view.Score, m.view.Lab.Target
	dot := l.faint.Render(" · ")
	left, place := badge(l.accent, texts.OneLine(m.view.Lab.ID))+" ", ""
	title := "Debrief"
	if p := m.scene; p != nil {
		title, target.Backend = p.Text.Title, p.Backend
		left += l.faint.Render(fmt.Sprintf("%d/%d ", p.Index+1, len(m.view.Results)))
		place = dot + fmt.Sprintf("step %d/%d", min(p.At+1, p.Steps), p.Steps)
		if p.Practice {
			place += dot + l.warn.Render("practice")
		}
	}
	score := l.strong.Render(fmt.Sprintf("%d/%d", sum.Points, sum.Max)) + l.faint.Render(" points")
	if m.view.Unsaved {
		score = l.bad.Render("not saved") + dot + score
	}
	score = m.classStatus() + score
	tool := l.faint.Render(texts.OneLine(target.Tool+" "+m.view.Lab.ToolVersion)) + dot
	backend := target.Backend + dot
	if m.toolless() {
		tool, backend = "", ""
	}
	right := ""
	for _, right = range []string{
		tool + backend + m.sceneDots() + " " + score,
		backend + m.sceneDots() + " " + score,
		backend + score,
	} {
		if ansi.StringWidth(left+title+place+right)+3 <= m.width {
			break
		}
	}
	room := m.width - ansi.StringWidth(left+place+right) - 2
	left += l.strong.Render(ansi.Truncate(texts.OneLine(title), max(room, 1), "…")) + place
	return fit(left, max(0, m.width-ansi.StringWidth(right)-1)) + right
}

func (m *model) sceneDots() string {
	var dots strings.Builder
	for i, s := range m.view.Results {
		switch {
		case s.Complete:
			dots.WriteString(m.look.good.Render("●"))
		case m.scene != nil && m.scene.Index == i:
			dots.WriteString(m.look.accent.Render("◐"))
		default:
			dots.WriteString(m.look.faint.Render("○"))
		}
	}
	return dots.String() + m.look.faint.Render(strings.Repeat("×", len(m.view.LeftOut)))
}

// terminalNote says, in a pane's title, what its last Terraform command is doing, or how it ended.
func (m *model) terminalNote(in pane, shown []string) string {
	p, l := m.scene, m.look
	if back := p.terminals[in].Scrolled(); back > 0 {
		return l.warn.Render("↑ " + texts.Plural(back, "line") + " back")
	}
	if m.lockOff {
		return ""
	}
	note := ""
	for _, c := range p.World.Commands {
		switch {
		case c.Terminal != in.String():
		case slices.ContainsFunc(p.World.Locks, func(lock checks.Lock) bool { return lock.Status == checks.Held && lock.Holder.Command == c.ID }):
			return l.warn.Render("holds the lock")
		case c.Activity != checks.Ended:
			note = l.faint.Render(c.Activity.String())
		case c.Refused:
			note = l.bad.Render(fmt.Sprintf("lock error, exit %d", c.Exit))
			// A small pane shows only the end of this error, so say how to scroll back.
			if m.focus == in && !strings.Contains(strings.Join(shown, ""), lockErrorHeading) {
				note += l.faint.Render(" · ↑ ^O u")
			}
		case c.Exit == 0:
			note = l.good.Render(m.view.Lab.Tool + " exit 0")
		default:
			note = l.bad.Render(fmt.Sprintf("%s exit %d", m.view.Lab.Tool, c.Exit))
		}
	}
	return note
}

// plainKeys reports whether a command's letter works without the menu key.
func (m *model) plainKeys() bool {
	return m.page != nil || m.scene == nil || m.focus == paneLesson && !m.typing()
}

// keyName says how to reach a command from where the focus is.
func (m *model) keyName(letter string) string {
	if m.plainKeys() {
		return letter
	}
	return "^O " + letter
}

// shortcut is one entry of the footer. If command is set, a click runs that command.
type shortcut struct{ keys, does, command string }

// shortcuts returns the keys that work now, the most useful first.
func (m *model) shortcuts() []shortcut {
	switch {
	case m.confirm != nil:
		return []shortcut{{"y", "yes", ""}, {"any other key", "no", ""}}
	case m.menu != nil:
		shortcuts := []shortcut{{"letter", "choose", ""}, {"↑↓ Enter", "choose", ""}, {"Esc", "close", ""}}
		if !m.plainKeys() && !m.typing() {
			shortcuts = append(shortcuts, shortcut{"Ctrl-O", "send Ctrl-O", ""})
		}
		return shortcuts
	case m.page != nil || m.scene == nil:
		return m.pageShortcuts()
	case m.presenting():
		return m.demoShortcuts()
	}
	p := m.scene
	q := p.Open()
	open := q != nil
	shortcuts := []shortcut{{"Ctrl-O", "menu", menuKey}}
	switch {
	case m.focus != paneLesson && p.terminals[m.focus].Scrolled() > 0:
		return append(shortcuts, shortcut{"↑↓ PgUp PgDn", "scroll", ""}, shortcut{"Esc", "back to the prompt", ""})
	case m.focus != paneLesson:
	case open && len(q.Options) > 0:
		shortcuts = append(shortcuts, shortcut{fmt.Sprintf("↑↓ 1-%d", min(len(q.Options), 9)), "choose", ""}, shortcut{"Enter", "answer", ""})
	case open:
		shortcuts = append(shortcuts, shortcut{"Enter", "answer", ""})
	case p.Next != "":
		shortcuts = append(shortcuts, shortcut{"Enter", "next", "n"})
	}
	shortcuts = append(shortcuts, shortcut{"Shift-Tab", "switch", cycleKey})
	works := map[string]string{}
	for _, c := range m.available() {
		works[c.key] = c.short
	}
	// The footer offers the lesson only for an open question, so it says what to do there.
	works["l"] = "answer"
	if open && q.Prediction {
		works["l"] = "predict"
	}
	for _, key := range m.footerCommands() {
		if does, ok := works[key]; ok {
			shortcuts = append(shortcuts, shortcut{m.keyName(key), does, key})
		}
	}
	return shortcuts
}

// footerCommands returns the keys of the commands that deserve a place in the
// footer now, the most useful first. Some of them may not be available.
func (m *model) footerCommands() []string {
	p, inTerminal := m.scene, m.focus != paneLesson
	var keys []string
	for _, c := range []struct {
		key    string
		wanted bool
	}{
		{demoKey, true},
		{"l", inTerminal && p.Open() != nil},
		{"n", inTerminal},
		{"r", p.Over()},
		{"k", p.Over()},
		{"t", p.drillOver()},
		{"z", m.zoomed},
		{"i", m.typing()},
		{"c", !m.typing()},
		{codeKey, !m.typing()},
		{"h", true},
		{handKey, true},
		{"z", !m.zoomed},
		{"u", !m.plainKeys()},
		{cloudKey, true},
		{"t", !p.drillOver()},
		{"?", true},
		{"q", true},
	} {
		if c.wanted {
			keys = append(keys, c.key)
		}
	}
	return keys
}

func (m *model) drawFooter(f *frame) {
	if m.message != "" {
		lines := hang(" ", m.look.warn.Bold(true).Render(texts.OneLine(m.message)), m.width)
		lines = lines[:min(len(lines), m.height/3)]
		for i, line := range lines {
			f.put(0, m.height-len(lines)+i, fit(line, m.width))
		}
		return
	}
	x := 1
	for _, h := range m.shortcuts() {
		text := m.look.strong.Render(h.keys) + " " + m.look.faint.Render(h.does)
		width := ansi.StringWidth(text)
		if x+width > m.width {
			break
		}
		f.put(x, m.height-1, text)
		m.addButton(x, m.height-1, width, func() tea.Cmd {
			switch h.command {
			case menuKey:
				m.menu = &menu{}
			case cycleKey:
				m.cycleFocus()
			}
			return m.invoke(h.command)
		})
		x += width + 2
	}
}
