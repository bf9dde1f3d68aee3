package tui

import (
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	wheelRows   = 3
	doubleClick = 400 * time.Millisecond
)

// button is a part of the frame that can be clicked.
type button struct {
	area  image.Rectangle
	press func() tea.Cmd
}

// pointer is the last press of the left button.
type pointer struct {
	down bool
	in   pane
	at   image.Point
	when time.Time
}

func (p pointer) repeats(in pane, at image.Point) bool {
	return p.in == in && p.at == at && time.Since(p.when) < doubleClick
}

func (m *model) addButton(x, y, width int, press func() tea.Cmd) {
	m.buttons = append(m.buttons, button{image.Rect(x, y, x+width, y+1), press})
}

func (m *model) mouse(msg tea.MouseMsg) tea.Cmd {
	event := msg.Mouse()
	at := image.Pt(event.X, event.Y)
	if _, click := msg.(tea.MouseClickMsg); click {
		covered := m.menu != nil || m.confirm != nil
		m.message, m.menu, m.confirm = "", nil, nil
		for _, b := range slices.Backward(m.buttons) {
			if event.Button == tea.MouseLeft && at.In(b.area) {
				return m.press(b, at)
			}
		}
		if covered {
			return nil
		}
	}
	switch {
	case m.tooSmall() || m.menu != nil || m.confirm != nil:
	case m.page != nil:
		m.page.scroll.move(wheel(msg))
	case m.scene != nil:
		return m.paneMouse(msg, at)
	}
	return nil
}

// press ignores the second half of a double click, which would land on
// whatever took the button's place, such as the next prediction.
func (m *model) press(b button, at image.Point) tea.Cmd {
	if m.pointer.repeats(paneLesson, at) {
		return nil
	}
	m.pointer = pointer{in: paneLesson, at: at, when: time.Now()}
	return b.press()
}

// wheel returns how many rows down an event scrolls.
func wheel(msg tea.MouseMsg) int {
	switch msg.Mouse().Button {
	case tea.MouseWheelUp:
		return -wheelRows
	case tea.MouseWheelDown:
		return wheelRows
	default:
		return 0
	}
}

func (m *model) paneMouse(msg tea.MouseMsg, at image.Point) tea.Cmd {
	l := m.layout()
	_, click := msg.(tea.MouseClickMsg)
	over, ok := l.paneAt(at)
	if m.pointer.down && !click {
		// A drag belongs to the pane it began in, so it never picks up a border.
		over, ok = m.pointer.in, true
	}
	switch {
	case !ok:
		return nil
	case over == paneLesson:
		if click {
			m.focus = paneLesson
		}
		m.scene.scroll.move(wheel(msg))
		return nil
	case click:
		m.setFocus(over)
		if m.layout() != l || !at.In(l.panes[over]) {
			return nil
		}
	}
	return m.terminalMouse(msg, over, at.Sub(l.panes[over].Min))
}

func (m *model) terminalMouse(msg tea.MouseMsg, in pane, at image.Point) tea.Cmd {
	t := m.scene.terminals[in]
	at.Y = t.rowAt(at.Y)
	if !m.pointer.down && t.Mouse(msg, at.X, at.Y) {
		return nil
	}
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		t.Scroll(-wheel(msg))
	case tea.MouseClickMsg:
		if msg.Button != tea.MouseLeft {
			t.Paste(m.copied)
			break
		}
		last := m.pointer
		m.pointer = pointer{down: true, in: in, at: at, when: time.Now()}
		if last.repeats(in, at) {
			t.SelectWord(at.X, at.Y)
		} else {
			t.Select(at.X, at.Y)
		}
	case tea.MouseMotionMsg:
		if m.pointer.down && at != m.pointer.at {
			m.pointer.at = image.Pt(-1, -1)
			t.Extend(at.X, at.Y)
		}
	case tea.MouseReleaseMsg:
		dragged := m.pointer.down
		m.pointer.down = false
		if text := t.Selection(); dragged && text != "" {
			m.copied, m.message = text, "Copied. Ctrl-O v pastes it."
			return tea.SetClipboard(text)
		}
	}
	return nil
}
