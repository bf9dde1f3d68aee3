package tui

import (
	"context"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

// pane names a part of the screen. A terminal's pane is also its index.
type pane int

const (
	paneA pane = iota
	paneB
	paneLesson
)

func (p pane) String() string { return [...]string{"A", "B", "Lesson"}[p] }

// paneNamed returns the pane of a terminal that the learner can see.
func paneNamed(terminal string) (pane, bool) {
	if terminal == paneB.String() {
		return paneB, true
	}
	return paneA, terminal == paneA.String()
}

// frameTime is the least time between two redraws caused by output.
const frameTime = time.Second / 60

type model struct {
	Options
	ctx  context.Context
	play *play.Play
	// view is the play's latest view. scene is nil before the first scene, and in the debrief.
	view  *play.View
	scene *scene
	look  *look
	// views and output are signalled when there is something new to show.
	views, output <-chan struct{}

	width, height int
	focus         pane
	// terminal is the terminal that had the focus last.
	terminal pane
	zoomed   bool
	lockOff  bool
	// takenOver is set while a demo's presenter has the keyboard.
	takenOver bool

	page    *page
	menu    *menu
	confirm *confirmation
	// message replaces the footer until the next key.
	message string
	// lastNotice is the number of the last notice that was shown as a message.
	lastNotice int
	// copied is the text that Ctrl-O v pastes.
	copied  string
	pointer pointer
	// buttons are the clickable parts of the last frame, topmost last.
	buttons []button
}

type (
	viewMsg   struct{}
	outputMsg struct{}
)

func newModel(ctx context.Context, p *play.Play, o Options, getenv func(string) string) *model {
	return &model{
		Options: o, ctx: ctx, play: p, view: p.View(), look: newLook(guessTheme(getenv)),
		views: p.Subscribe(ctx), output: p.SubscribeOutput(ctx),
	}
}

// Init asks for the background colour. The answer, if one ever comes, is a
// message like any other.
func (m *model) Init() tea.Cmd {
	return tea.Batch(tea.RequestBackgroundColor, m.await(m.output, frameTime, outputMsg{}), m.await(m.views, 0, viewMsg{}))
}

// await returns a command that sends msg once the channel is signalled and the delay has passed.
func (m *model) await(signal <-chan struct{}, delay time.Duration, msg tea.Msg) tea.Cmd {
	due := time.Now().Add(delay)
	return func() tea.Msg {
		select {
		case <-signal:
			time.Sleep(time.Until(due))
			return msg
		case <-m.ctx.Done():
			return nil
		}
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	m.refresh()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.resize(msg.Width, msg.Height)
	case tea.BackgroundColorMsg:
		m.look = m.look.forBackground(msg.IsDark())
	case outputMsg:
		cmd = m.await(m.output, frameTime, msg)
	case viewMsg:
		cmd = m.await(m.views, 0, msg)
	case tea.KeyPressMsg:
		cmd = m.key(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.MouseMsg:
		cmd = m.mouse(msg)
	}
	m.refresh()
	m.fitTerminals()
	return m, cmd
}

// resize also begins the play, since shells should start at their real size.
func (m *model) resize(width, height int) {
	m.width, m.height = width, height
	if m.scene != nil || m.page != nil {
		return
	}
	size := m.layout().shell
	m.play.Begin(size.X, size.Y)
	m.refresh()
	m.message = strings.TrimSpace(m.message + " " + m.leftOutNotice())
}

// leftOutNotice says which scenes this machine cannot run, unless the debrief does.
func (m *model) leftOutNotice() string {
	switch left := m.view.LeftOut; {
	case len(left) == 0 || m.scene == nil:
		return ""
	case len(left) == 1:
		return fmt.Sprintf("“%s” is left out, and not counted: %s.", left[0].Title, strings.TrimSuffix(left[0].Why, "."))
	default:
		return fmt.Sprintf("%d scenes cannot run here, so they are left out and not counted. Ctrl-O ? lists them, with what each needs.", len(left))
	}
}

func (m *model) setFocus(p pane) {
	m.focus = p
	if p != paneLesson {
		m.terminal = p
	} else if m.scene.Open() != nil {
		m.scene.reveal = markPrompt
	}
}

// cycleFocus passes over the lesson unless it is waiting for something.
func (m *model) cycleFocus() {
	switch {
	case m.focus == paneA:
		m.setFocus(paneB)
	case m.focus == paneB && (m.scene.Open() != nil || m.scene.Next != "" || m.scene.Over()):
		m.setFocus(paneLesson)
	default:
		m.setFocus(paneA)
	}
}
