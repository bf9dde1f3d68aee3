package ui

import (
	"context"
	"reflect"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/statelabs/statelabs/cmd/labs/internal/screen"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

type (
	startedMsg struct {
		play *play
		err  error
	}
	changedMsg struct{ play *play }
)

// start leaves the current scene and sets up another, or the same one afresh.
func (m *model) start(index int) {
	m.leave()
	ctx, cancel := context.WithCancel(m.ctx)
	p := &play{index: index, spec: m.lab.Scenes[index], cancel: cancel, started: make(chan struct{})}
	m.play, m.page, m.zoomed = p, nil, false
	m.setFocus(m.firstTerminal(p.spec))

	size := m.layout().shell
	cols, rows := size.X, size.Y
	// Making the emulators takes as long as starting the world, so the two overlap.
	made := make(chan struct{})
	defer close(made)
	display := engine.Display{Cols: cols, Rows: rows, Output: func(name string, output []byte) {
		if from, ok := paneNamed(name); ok {
			<-made
			_, _ = p.terminals[from].Write(output) // a screen takes all it is given
			p.ids.write(from, output)
			select {
			case m.output <- struct{}{}:
			default:
			}
		}
	}}
	m.jobs.add(func() tea.Msg {
		defer close(p.started)
		scene, err := m.Runner.Start(ctx, p.spec.ID, display)
		if err == nil {
			p.scene = scene
		}
		return startedMsg{p, err}
	})
	for i := range p.terminals {
		// Keys typed during set-up wait here, as they would in any terminal.
		send := func(input []byte) {
			if <-p.started; p.scene != nil {
				p.scene.Input(pane(i).String(), input)
			}
		}
		p.terminals[i] = &terminal{Screen: screen.New(cols, rows, send), cols: cols, rows: rows}
	}
}

// firstTerminal returns where a scene's opening text has its first command.
func (m *model) firstTerminal(scene labs.Scene) pane {
	commands := slices.Concat(m.Lesson.Scene(scene.ID).Commands, m.Lesson.Step(scene.ID, scene.Steps[0].ID).Commands)
	if len(commands) == 0 {
		return paneA
	}
	in, _ := paneNamed(commands[0].Terminal)
	return in
}

func (m *model) started(msg startedMsg) tea.Cmd {
	p := m.play
	if msg.play != p {
		return nil
	}
	if msg.err != nil {
		p.status.Err = msg.err
		return nil
	}
	p.live, p.status = true, p.scene.Status()
	for i, t := range p.terminals {
		p.scene.Resize(pane(i).String(), t.cols, t.rows)
	}
	p.saved = marks(p.status)
	m.refresh()
	return p.awaitChange()
}

func (p *play) awaitChange() tea.Cmd {
	return func() tea.Msg {
		if _, open := <-p.scene.Changed(); !open {
			return nil
		}
		return changedMsg{p}
	}
}

// refresh follows the engine, and saves when a step or an answer has changed.
func (m *model) refresh() {
	p := m.play
	wasBlind, told := p.blind(), len(p.status.Unrecorded)
	p.follow(p.scene.Status())
	if notices := p.status.Unrecorded[told:]; len(notices) > 0 && !m.Demo {
		m.message = notices[len(notices)-1]
	}
	if p.revealed() {
		p.story = story(p.scene.Timeline())
	}
	p.facts, p.refreshes = p.scene.Facts(), p.refreshes+1
	if now := marks(p.status); !reflect.DeepEqual(now, p.saved) || wasBlind != p.blind() {
		p.saved, p.touched = now, true
		// A score that moved would be a verdict.
		keep := either(p.blind(), m.record.save, m.record.note)
		m.jobs.add(keep(p.scene.Attempt(), p.status))
	}
}

// marks returns the steps without the advice that changes as commands run.
func marks(status engine.Status) []engine.StepStatus {
	steps := make([]engine.StepStatus, len(status.Steps))
	for i, step := range status.Steps {
		step.Checks, step.Note = nil, ""
		steps[i] = step
	}
	return steps
}

// leave saves and closes the current scene, if there is one.
func (m *model) leave() {
	p := m.play
	if p == nil {
		return
	}
	m.play = nil
	if p.live {
		// Opening a scene and leaving it is no attempt, and must not replace one.
		status := p.scene.Status()
		if p.touched || !reflect.DeepEqual(marks(status), p.saved) {
			m.jobs.add(m.record.note(p.scene.Attempt(), status))
		}
	} else {
		p.cancel()
	}
	m.jobs.add(func() tea.Msg {
		defer p.cancel()
		for _, t := range p.terminals {
			t.Close()
		}
		if p.scene != nil {
			// The supervisor ends whatever this could not, when the runner goes.
			_ = p.scene.Close()
		}
		return nil
	})
}

func (m *model) nextScene() {
	if i, ok := m.record.after(m.play.index); ok {
		m.start(i)
	} else {
		m.openDebrief()
	}
}

func (m *model) fitTerminals() {
	if m.play == nil || m.tooSmall() {
		return
	}
	size := m.layout().shell
	cols, rows := size.X, size.Y
	for i, t := range m.play.terminals {
		if cols == t.cols && rows == t.rows {
			continue
		}
		t.cols, t.rows = cols, rows
		t.Resize(cols, rows)
		if m.play.live {
			m.play.scene.Resize(pane(i).String(), cols, rows)
		}
	}
}
