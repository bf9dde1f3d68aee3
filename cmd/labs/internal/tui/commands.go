package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// command is something that the menu key and a letter do.
type command struct {
	key string
	// short is for the footer, label for the menu and help for the help page.
	short, label, help string
	// works reports whether it would do anything now.
	works func() bool
	run   func() tea.Cmd
}

func (m *model) commands() []command {
	p := m.scene
	playing := func() bool { return p != nil && m.page == nil }
	while := func(cond func() bool) func() bool { return func() bool { return playing() && cond() } }
	do := func(f func()) func() tea.Cmd { return func() tea.Cmd { f(); return nil } }
	focus := func(to pane) func() tea.Cmd { return do(func() { m.setFocus(to) }) }
	always := func() bool { return true }
	zoomLabel, lockLabel, demoLabel := "Zoom", "Hide the lock line", "Take over"
	if m.zoomed {
		zoomLabel = "Leave zoom"
	}
	if m.lockOff {
		lockLabel = "Show the lock line"
	}
	if m.takenOver {
		demoLabel = "Back to the demo"
	}
	all := []command{
		{"a", "terminal A", "Terminal A", "Go to terminal A.", playing, focus(paneA)},
		{"b", "terminal B", "Terminal B", "Go to terminal B.", playing, focus(paneB)},
		{"l", "lesson", "Lesson", "Go to the lesson, to answer or to scroll.", playing, focus(paneLesson)},
		{"n", "next", "Next", "Go on, once you have read the result.",
			while(func() bool { return p.Next != "" }), do(m.next)},
		{"m", "more", "More of the lesson", "Page through the lesson without leaving the terminal.",
			while(func() bool { return p.scroll.overflows() && (!m.zoomed || m.focus == paneLesson) }), do(func() { p.scroll.nextPage() })},
		{"c", "command", "Type the command", "Put the lesson's next command on its prompt. Enter runs it.",
			while(func() bool { return p.Working() && len(p.Step.Commands) > 0 }), do(m.offerCommand)},
		{"i", "paste ID", "Paste the lock ID", "Paste the last lock ID that either terminal showed.",
			while(func() bool { return p.LockID != "" && m.takesText() }), do(func() { m.paste(p.LockID) })},
		{"v", "paste", "Paste what you copied", "Paste the code that you last copied, or what you selected with the mouse.",
			while(func() bool { return m.copied != "" && m.takesText() }), do(func() { m.paste(m.copied) })},
		{"z", "zoom", zoomLabel, "Give the focused pane the whole screen, or give it back.",
			playing, do(func() { m.zoomed = !m.zoomed })},
		{"u", "scroll up", "Scroll back", "Scroll the terminal back. Arrows go on scrolling; Esc returns.",
			playing, do(m.scrollBack)},
		{"t", "timeline", "Timeline", "Show the scene's commands, signals, locks and backend requests, unless the lab hides the lock.",
			while(func() bool { return p.World.HasTimeline }), do(m.openTimeline)},
		{cloudKey, "cloud", "Cloud and state", "Show the practice cloud beside the state, with each object's settings.",
			while(func() bool { return p.World.Cloud != nil }), do(m.openCloud)},
		{codeKey, "code", "Read or copy the code", "Show the step's code, or a file from its solution, at full width. Enter copies it.",
			while(func() bool { return len(m.snippets()) > 0 }), do(m.openCode)},
		{"h", "hint", "Hint", "Take the next hint. Hints are free.", while(m.hintLeft), do(m.hint)},
		{"s", "solution", "Show the solution", "Show the step's solution. The step then earns nothing in this attempt.",
			while(func() bool { return p.Working() && !p.Step.Shown }), do(m.askSolution)},
		{"r", "retry", "Retry the scene", "Start the scene afresh. Your best attempt counts, until a drill has shown its answers.", playing, do(m.askRetry)},
		{"k", "skip", "Skip the scene", "Leave the scene for later.",
			while(func() bool { return p.CanSkip }), do(m.askSkip)},
		{"x", "lock line", lockLabel, "Hide or show the lock line.",
			while(func() bool { return !p.World.LockHidden && !m.toolless() }), do(func() { m.lockOff = !m.lockOff })},
		{"?", "help", "Help", "Show this page.", playing, do(m.openHelp)},
		{"q", "quit", "Quit", "Quit. The next run starts at the first unfinished scene.", always, m.askQuit},
	}
	if m.demo() {
		all = slices.Insert(all, 0, command{demoKey, "back to the demo", demoLabel,
			"Take over the keyboard, or hand it back to the demo.", playing, do(m.switchDemo)})
	}
	if m.view.Class != nil {
		all = slices.Insert(all, len(all)-2, m.handCommand())
	}
	return all
}

// available returns the commands that work now.
func (m *model) available() []command {
	return slices.DeleteFunc(m.commands(), func(c command) bool { return !c.works() })
}

// invoke runs the command on a key, or says why nothing happened.
func (m *model) invoke(key string) tea.Cmd {
	for _, c := range m.commands() {
		switch {
		case c.key != key:
		case c.works():
			return c.run()
		default:
			m.message = "“" + c.label + "” is not available now."
		}
	}
	return nil
}
