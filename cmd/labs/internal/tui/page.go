package tui

import tea "charm.land/bubbletea/v2"

// page is a document that covers the panes. It is written again for each
// frame, so it may show things that change.
type page struct {
	title  string
	write  func(*document)
	scroll scroll
	// key, if set, is the letter that opened it, and closes it too.
	key string
	// follows keeps the end in view as the page grows, unless the learner has scrolled up.
	follows bool
	// legend, if set, goes in the rule under it.
	legend func(*look) string
	// press, if set, is offered each key first. shortcuts lists its keys for the footer.
	press     func(key string) (cmd tea.Cmd, taken bool)
	shortcuts []shortcut
}

func (m *model) drawPage(f *frame) {
	width := min(m.width-2, textWidth)
	d := newDocument(m.look, width)
	m.page.write(d)
	s, style := &m.page.scroll, m.look.accent
	if m.page.follows && s.below() == 0 {
		s.top = len(d.lines)
	}
	legend := ""
	if m.page.legend != nil {
		legend = m.look.line.Render("─ ") + m.page.legend(m.look) + " "
	}
	f.lines((m.width-width)/2, 2, width, s.window(d.lines, m.height-4))
	f.put(0, 1, rule(style, "━", style.Render("━")+badge(style, m.page.title), m.look.moreAbove(*s), m.width))
	f.put(0, m.height-2, rule(m.look.line, "─", legend, m.look.moreBelow(*s), m.width))
}

func (m *model) pageKey(key tea.KeyPressMsg) tea.Cmd {
	s, name := &m.page.scroll, key.Keystroke()
	if m.page.press != nil {
		if cmd, taken := m.page.press(name); taken {
			return cmd
		}
	}
	by, scrolls := scrollKey(name, s.height)
	switch {
	case scrolls:
		s.move(by)
	case name == "space":
		s.nextPage()
	case name == "home":
		s.move(-s.total)
	case name == "end":
		s.move(s.total)
	case name == "ctrl+c" || letter(key) == "q" && m.scene == nil:
		return m.askQuit()
	case m.scene != nil && (name == "esc" || name == "enter" || letter(key) == "q" || m.page.key != "" && letter(key) == m.page.key):
		m.page = nil
	}
	return nil
}

func (m *model) pageShortcuts() []shortcut {
	var shortcuts []shortcut
	if m.page != nil && m.page.scroll.overflows() {
		shortcuts = []shortcut{{"↑↓ Space", "scroll", ""}}
	}
	if m.page != nil && m.page.follows && m.page.scroll.below() > 0 {
		shortcuts = append(shortcuts, shortcut{"End", "follow", ""})
	}
	if m.page != nil {
		shortcuts = append(shortcuts, m.page.shortcuts...)
	}
	if m.scene == nil {
		return append(shortcuts, shortcut{"q", "quit", "q"})
	}
	return append(shortcuts, shortcut{"Esc", "back to the lab", ""})
}

func (m *model) openHelp() {
	m.page = &page{title: "Help", write: func(d *document) {
		entry := func(keys, text string) { d.say(d.strong.Render(fit(keys, 14)), text, d.text) }
		d.say("", "A and B are real shells. Every key goes to them but these:", d.text)
		entry("Shift-Tab", "Switch between A, B, and the lesson when it wants something.")
		entry("Shift-PgUp", "Scroll the terminal back a page.")
		entry("Ctrl-O", "Open the menu. Twice sends a real Ctrl-O.")
		d.heading("After Ctrl-O, or directly in the lesson", d.accent)
		for _, c := range m.commands() {
			entry(c.key, c.help)
		}
		entry("1 to 9", "Move to an option. Enter gives it as your answer.")
		d.heading("Mouse", d.accent)
		entry("Click", "Focus a pane, give an answer, or press a key in the footer.")
		entry("Wheel", "Scroll whatever is under the pointer.")
		entry("Drag", "Select and copy in a terminal. A double click takes a word or an ID.")
		entry("Middle click", "Paste the selection.")
		d.heading("Scenes", d.accent)
		m.writeScenes(d)
		d.heading("About this lab", d.accent)
		d.section(m.view.Lab.Intro)
	}}
}
