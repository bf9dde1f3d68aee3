package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	texts "github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

const demoKey = "d"

func (m *model) demo() bool { return m.scene != nil && m.scene.Move != nil }

// presenting reports whether keys go to the demo.
func (m *model) presenting() bool { return m.demo() && !m.takenOver }

// handleDemoKey handles a key if it is the demo's. Any that would type takes over
// the keyboard, and then has its usual effect.
func (m *model) handleDemoKey(key tea.KeyPressMsg) bool {
	if !m.presenting() {
		return false
	}
	asking := m.scene.Open() != nil
	// A presenter's remote sends PgDn or the right arrow, and PgUp for back.
	switch name := key.Keystroke(); {
	case name == "space" || name == "right" || name == "pgdown" || name == "enter" && (!asking || m.focus != paneLesson):
		m.advance()
		return true
	case m.focus != paneLesson && (name == "pgup" || name == "left"):
		return true
	case m.focus != paneLesson && name != "shift+pgup" && m.scene.terminals[m.focus].Scrolled() == 0, m.typing() && key.Text != "":
		m.takeOver()
	}
	return false
}

func (m *model) takeOver() {
	m.takenOver = true
	m.play.TakeOver()
}

func (m *model) switchDemo() {
	m.takenOver = !m.takenOver
	m.play.TakeOver()
}

// advance focuses the pane in which the demo's next move happens, and makes the move.
func (m *model) advance() {
	move := m.scene.Move
	in, visible := paneNamed(move.Action.In)
	switch {
	case move.Kind == play.MoveStuck:
		m.askRetry()
		return
	case move.Kind == play.MoveNext:
		m.next()
		return
	case move.Kind == play.MoveAnswer:
		m.setFocus(paneLesson)
		m.scene.reveal = markVerdict
	case move.Action.Answer != "":
		m.setFocus(paneLesson)
	case move.Action.Write != "":
		m.showEdit(move.Action)
	case move.Action.Remove != "":
		m.message = "Deleted " + move.Action.Remove + "."
	case visible:
		m.setFocus(in)
		m.scene.terminals[in].Scroll(-m.scene.terminals[in].Scrolled())
	}
	m.play.Advance()
}

func describeMove(move *play.Move) string {
	switch move.Kind {
	case play.MoveAct:
		return describeAction(move.Action)
	case play.MoveAnswer:
		return "answer"
	case play.MoveRetry:
		return "retry the scene"
	case play.MoveStuck:
		return "this step did not pass: retry the scene"
	default:
		return "next"
	}
}

func describeAction(a labs.Action) string {
	_, visible := paneNamed(a.In)
	switch {
	case a.Answer != "":
		return "answer"
	case a.Write != "":
		return "edit " + texts.OneLine(a.Write)
	case a.Remove != "":
		return "delete " + texts.OneLine(a.Remove)
	case !visible:
		return "act out of sight"
	case a.Run != "":
		return "run in " + a.In
	case a.Type != "":
		return "reply in " + a.In
	case a.Press != "":
		return a.Press + " in " + a.In
	}
	return "wait for " + a.In
}

// showEdit puts a file on the screen, since the demo changes it without an editor.
func (m *model) showEdit(a labs.Action) {
	m.page = &page{title: "Edit", shortcuts: []shortcut{{"→", "go on", ""}}, write: func(d *document) {
		d.heading(a.Write+" now reads", d.accent)
		d.gap()
		d.listing(a.Text)
	}}
	m.page.press = func(key string) (tea.Cmd, bool) {
		closes := key == "right" || (key == "space" || key == "pgdown") && m.page.scroll.below() == 0
		if closes {
			m.page = nil
		}
		return nil, closes
	}
}

func (m *model) demoShortcuts() []shortcut {
	shortcuts := []shortcut{{"…", "working", ""}}
	if move := m.scene.Move; move.Kind != play.MoveWait {
		shortcuts = []shortcut{{"Space", describeMove(move), ""}}
	}
	if q := m.scene.Open(); q != nil && len(q.Options) > 0 {
		shortcuts = append(shortcuts, shortcut{m.keyName("1-9"), "the room's choice", ""})
	}
	return append(shortcuts, shortcut{m.keyName(demoKey), "take over", demoKey}, shortcut{"Ctrl-O", "menu", menuKey})
}
