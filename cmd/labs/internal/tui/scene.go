package tui

import (
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

// scene is the current attempt, with this screen's own state for it.
type scene struct {
	*play.Scene
	terminals [2]*terminal
	reading
}

// reading is the state of the lesson's pane within one step.
type reading struct {
	choice int
	input  input
	scroll scroll
	// reveal is the part of the lesson to bring into view in the next frame.
	reveal mark
}

// refresh brings the model up to date with the play's latest view.
func (m *model) refresh() {
	view := m.play.View()
	for _, notice := range view.Notices {
		if notice.Number > m.lastNotice {
			m.message, m.lastNotice = notice.String(), notice.Number
		}
	}
	before := m.view
	switch m.view = view; {
	case view.Debrief != nil && before.Debrief == nil:
		m.scene = nil
		m.openDebrief()
	case view.Scene == nil:
	case m.scene == nil || m.scene.Attempt != view.Scene.Attempt:
		m.enter(view.Scene)
	default:
		m.scene.update(view.Scene)
	}
}

// enter shows a new attempt, and focuses the terminal of its first command.
func (m *model) enter(next *play.Scene) {
	s := &scene{Scene: next}
	for i := range s.terminals {
		s.terminals[i] = &terminal{Terminal: m.play.Terminal(next.Attempt, pane(i).String())}
		if s.terminals[i].Terminal == nil {
			// Another attempt has started already, and its view is on the way.
			return
		}
	}
	m.scene, m.page, m.zoomed = s, nil, false
	first := paneA
	if next.Step != nil {
		if commands := slices.Concat(next.Text.Commands, next.Step.Text.Commands); len(commands) > 0 {
			first, _ = paneNamed(commands[0].Terminal)
		}
	}
	m.setFocus(first)
}

// update takes a newer view of the same attempt. It clears the answer box and
// scrolls the lesson as the step moves on.
func (s *scene) update(next *play.Scene) {
	before := s.Scene
	s.Scene = next
	switch was, now := before.Step, next.Step; {
	case before.At != next.At || was != nil && now == nil:
		s.reading = reading{}
	case was == nil || now == nil:
	case before.Phase == play.SettingUp:
		// A scene opens at the top of its text, even if its first question is open already.
	case now.Observed && !was.Observed:
		s.choice, s.input, s.reveal = 0, input{}, markOutcome
	case was.Question != nil && now.Question != nil && was.Question.ID != now.Question.ID:
		s.choice, s.input, s.reveal = 0, input{}, markPrompt
	case len(now.Hints) > len(was.Hints) || now.Shown && !was.Shown:
		s.reveal = markHelp
	}
}

// step returns the step on screen once it can be played, or nil.
func (s *scene) step() *play.Step {
	if s.Phase != play.Playing {
		return nil
	}
	return s.Step
}

// drillOver reports whether this is a drill whose attempt is over, so that its verdicts are shown.
func (s *scene) drillOver() bool { return s.Drill && !s.Blind }

func (m *model) fitTerminals() {
	if m.scene != nil && !m.tooSmall() {
		size := m.layout().shell
		m.play.Resize(size.X, size.Y)
	}
}
