package tui

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// The only two keys that a shell does not get. Neither needs Alt or a function
// key, and tmux and VS Code's terminal have no use for Shift-Tab.
const (
	menuKey  = "ctrl+o"
	cycleKey = "shift+tab"
)

// menu is the list that the menu key opens.
type menu struct {
	// selected is the key of the highlighted command, once an arrow was pressed.
	selected string
}

// letter returns the character that a key stands for in the menu. On a
// non-Latin layout that is its place on the keyboard, if the terminal tells.
func letter(key tea.KeyPressMsg) string {
	if key.Code > unicode.MaxASCII && key.BaseCode != 0 {
		return string(key.BaseCode)
	}
	if key.Text == "" && key.Mod.Contains(tea.ModCtrl) && unicode.IsLetter(key.Code) && key.Code != 'c' {
		// Ctrl is often still down from the menu key.
		return string(key.Code)
	}
	return strings.ToLower(key.Text)
}

// digit returns the index of the option that a key names.
func digit(key tea.KeyPressMsg) (int, bool) {
	i := strings.Index("123456789", key.Text)
	return i, len(key.Text) == 1 && i >= 0
}

func (m *model) key(key tea.KeyPressMsg) tea.Cmd {
	m.message, m.pointer = "", pointer{}
	key = normalizeLayout(key)
	if key.Code == tea.KeyKpEnter {
		key.Code = tea.KeyEnter
	}
	switch name := key.Keystroke(); {
	case m.confirm != nil:
		asked := m.confirm
		m.confirm = nil
		if key.Text != "" && letter(key) == "y" {
			return asked.agree()
		}
	case m.menu != nil:
		return m.menuKey(key)
	case name == menuKey:
		m.menu = &menu{}
	case m.page != nil:
		return m.pageKey(key)
	case m.scene == nil:
	case name == cycleKey:
		m.cycleFocus()
	default:
		if m.handleDemoKey(key) {
			return nil
		}
		if m.focus == paneLesson {
			return m.lessonKey(key)
		}
		m.terminalKey(key)
	}
	return nil
}

func (m *model) menuKey(key tea.KeyPressMsg) tea.Cmd {
	open := m.menu
	m.menu = nil
	switch name := key.Keystroke(); name {
	case menuKey:
		if m.scene != nil && m.page == nil && m.focus != paneLesson {
			m.scene.terminals[m.focus].Key(key)
		}
	case "up", "down", "left", "right", "tab":
		m.menu = open
		open.move(m.available(), name)
	case "enter":
		return m.invoke(open.selected)
	default:
		if i, ok := digit(key); ok && m.scene != nil && m.page == nil {
			m.highlight(i)
			return nil
		}
		return m.invoke(letter(key))
	}
	return nil
}

func (u *menu) move(commands []command, arrow string) {
	n, to := len(commands), 0
	step := map[string]int{"up": -1, "down": 1, "tab": 1, "left": -menuRows(n), "right": menuRows(n)}[arrow]
	for i, c := range commands {
		if c.key == u.selected {
			to = (i + step + n) % n
		}
	}
	u.selected = commands[to].key
}

// highlight moves to an option without giving it: options are often numbers
// themselves, and a slip should be seen before it counts.
func (m *model) highlight(option int) {
	if q := m.scene.Open(); q != nil && option >= 0 && option < len(q.Options) {
		m.setFocus(paneLesson)
		m.scene.choice, m.scene.reveal = option, markChoice
	}
}

func (m *model) terminalKey(key tea.KeyPressMsg) {
	t := m.scene.terminals[m.focus]
	name, back := key.Keystroke(), t.Scrolled()
	by, scrolls := scrollKey(name, t.rows())
	switch {
	case name == "shift+pgup":
		t.Scroll(t.rows() - 1)
	case back > 0 && name == "esc":
		t.Scroll(-back)
	case back > 0 && scrolls:
		t.Scroll(-by)
	default:
		if name == "ctrl+c" {
			t.MakeWay()
		}
		t.Key(key)
	}
}

func (m *model) lessonKey(key tea.KeyPressMsg) tea.Cmd {
	p, name := m.scene, key.Keystroke()
	q := p.Open()
	open := q != nil
	choosing := open && len(q.Options) > 0
	option, isDigit := digit(key)
	by, scrolls := scrollKey(name, p.scroll.height)
	switch {
	case name == "esc" || name == "tab":
		m.setFocus(m.terminal)
	case name == "ctrl+c":
		return m.askQuit()
	case name == "enter" && choosing:
		m.choose(p.choice)
	case name == "enter" && open:
		m.answer(q, string(p.input.text))
	case name == "enter" && p.Next != "":
		m.next()
	case choosing && isDigit:
		m.highlight(option)
	case choosing && (name == "up" && p.choice > 0 || name == "down" && p.choice+1 < len(q.Options)):
		m.highlight(p.choice + by)
	case scrolls:
		p.scroll.move(by)
	case m.typing() && key.Text != "":
		m.insert(key.Text)
	case m.typing():
		p.input.edit(key)
	case name == "space":
		p.scroll.nextPage()
	case key.Text != "":
		return m.invoke(letter(key))
	}
	return nil
}

// scrollKey returns how many rows down a key moves a view of some height.
func scrollKey(name string, height int) (int, bool) {
	switch name {
	case "up":
		return -1, true
	case "down":
		return 1, true
	case "pgup":
		return -max(1, height-2), true
	case "pgdown", "shift+pgdown":
		return max(1, height-2), true
	}
	return 0, false
}
