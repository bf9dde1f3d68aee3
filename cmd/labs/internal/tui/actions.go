package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/cmd/labs/internal/screen"
	texts "github.com/statelabs/statelabs/internal/text"
)

// maxQuoted keeps an answer within a confirmation on the smallest screen.
const maxQuoted = 300

// confirmation guards what cannot be undone. Only y agrees, so that a command
// typed into the lesson by mistake does no harm.
type confirmation struct {
	title, detail string
	agree         func() tea.Cmd
}

func (m *model) ask(title, detail string, agree func()) {
	m.confirm = &confirmation{title, detail, func() tea.Cmd { agree(); return nil }}
}

func (m *model) next() {
	attempt := m.scene.Attempt
	m.play.Next()
	if m.refresh(); m.scene != nil && m.scene.Attempt == attempt {
		m.focusWork()
	}
}

// focusWork moves from the lesson to the terminal that is needed next. Call it only
// in response to the learner, so that the focus never moves while they type.
func (m *model) focusWork() {
	p := m.scene
	if m.focus != paneLesson || p.Open() != nil || p.Next != "" || !p.Working() {
		return
	}
	to := m.terminal
	if commands := p.Step.Commands; len(commands) > 0 {
		to, _ = paneNamed(commands[0].Terminal)
	}
	m.setFocus(to)
}

func (m *model) answer(q *play.Question, text string) {
	switch text = strings.TrimSpace(text); {
	case text == "":
	case q.Once:
		m.ask("Is this your one answer?", ansi.Truncate(texts.OneLine(text), maxQuoted, "…"), func() { m.submitAnswer(q, text) })
	default:
		m.submitAnswer(q, text)
	}
}

func (m *model) submitAnswer(q *play.Question, text string) {
	p := m.scene
	if err := m.play.Answer(q.ID, text); err != nil {
		m.message = err.Error()
		return
	}
	p.input, p.reveal = input{}, markVerdict
	if q.Prediction {
		p.choice, p.reveal = 0, markPrompt
	}
	m.refresh()
	if q.Prediction && p.Open() == nil {
		p.reveal = markStep
	}
	m.focusWork()
}

func (m *model) choose(option int) {
	if q := m.scene.Open(); q != nil && option < len(q.Options) {
		m.scene.choice = option
		m.answer(q, q.Options[option])
	}
}

// typing reports whether letters go to the answer box.
func (m *model) typing() bool {
	q := m.scene.Open()
	return m.focus == paneLesson && q != nil && len(q.Options) == 0
}

func (m *model) takesText() bool { return m.focus != paneLesson || m.typing() }

func (m *model) paste(text string) {
	m.menu, m.confirm = nil, nil
	switch {
	case m.scene == nil || m.page != nil:
	case len(text) > screen.PasteLimit:
		m.message = fmt.Sprintf("Nothing was pasted: the limit is %d MiB. Copy a file into the lab with cp.", screen.PasteLimit>>20)
	case m.focus != paneLesson:
		if m.presenting() {
			m.takeOver()
		}
		m.scene.terminals[m.focus].Paste(text)
	case m.typing():
		m.insert(strings.TrimSpace(text))
	}
}

func (m *model) insert(text string) {
	m.scene.reveal = markPrompt
	if !m.scene.input.insert(text) {
		m.message = fmt.Sprintf("An answer can have at most %d characters.", maxAnswer)
	}
}

// offerCommand puts the lesson's next command on its terminal's prompt.
func (m *model) offerCommand() {
	c, offered := m.play.OfferCommand()
	to, found := paneNamed(c.Terminal)
	if !found {
		return
	}
	m.setFocus(to)
	if !offered {
		m.message = c.Terminal + " is busy. The command needs its shell prompt: " + c.Line
	} else if m.presenting() {
		m.takeOver()
	}
}

func (m *model) scrollBack() {
	m.setFocus(m.terminal)
	t := m.scene.terminals[m.terminal]
	t.Scroll(t.rows() / 2)
}

func (m *model) hintLeft() bool {
	return m.scene.Working() && len(m.scene.Step.Hints) < m.scene.Step.HintCount
}

func (m *model) hint() {
	m.play.Hint(m.scene.Step.ID)
	m.showLesson()
}

// showLesson leaves zoom if that hides the lesson.
func (m *model) showLesson() { m.zoomed = m.zoomed && m.focus == paneLesson }

func (m *model) askSolution() {
	step := m.scene.Step
	if step.NoSolution {
		m.message = "This lab came without solutions."
		return
	}
	detail := fmt.Sprintf("This step then earns none of its %s.", texts.Plural(step.Points, "point"))
	if !m.scene.Drill {
		detail += " Retrying the scene can win that back."
	}
	m.ask("Show the solution?", detail, func() {
		m.play.ShowSolution(step.ID)
		m.showLesson()
	})
}

func (m *model) askRetry() {
	if m.scene.Over() {
		m.play.Retry()
		return
	}
	score := "Your best attempt counts."
	if !m.scene.RetryCounts {
		score = "You have seen the answers, so it is practice, and your score stands."
	}
	m.ask("Retry the scene?", "It starts again with fresh shells and files. "+score, m.play.Retry)
}

func (m *model) askSkip() {
	m.ask("Skip the scene?", "You keep its points so far, and can come back to it.", m.play.Skip)
}

func (m *model) askQuit() tea.Cmd {
	if m.scene == nil || m.scene.Done {
		return tea.Quit
	}
	detail := "Finished scenes are kept. This one starts from its beginning next time."
	if m.demo() {
		detail = "A demo keeps nothing."
	}
	m.confirm = &confirmation{"Quit?", detail, func() tea.Cmd { return tea.Quit }}
	return nil
}
