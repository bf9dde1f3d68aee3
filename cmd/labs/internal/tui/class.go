package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

const handKey = "p"

func (m *model) handCommand() command {
	up := m.view.Class.Hand
	short, label := "hand up", "Put your hand up"
	if up {
		short, label = "hand down", "Put your hand down"
	}
	return command{handKey, short, label,
		"Put your hand up on the instructor's board, or take it down.", func() bool { return true },
		func() tea.Cmd { m.play.SetHand(!up); return nil }}
}

// classStatus shows the connection to a class in the header, with a separator after it.
func (m *model) classStatus() string {
	l, class := m.look, m.view.Class
	if class == nil {
		return ""
	}
	sign := l.faint.Render("joining")
	switch {
	case class.Link == play.Joined && class.Hand:
		sign = badge(l.warn, "hand up")
	case class.Link == play.Joined:
		sign = l.good.Render("joined")
	case class.Link == play.Refused:
		sign = l.bad.Render("refused")
	case class.Link == play.Offline:
		sign = l.warn.Render("offline")
	}
	return sign + l.faint.Render(" · ")
}
