package tui

import (
	"fmt"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

// detail is how much of the checklist is shown.
type detail int

const (
	everything   detail = iota // every check, with what each one is missing
	firstMissing               // every check, with what the first open one is missing
	firstCheck                 // a count of those that pass, and the first open check
)

// pinned returns the lines that stay under the lesson's text as it scrolls: the
// checklist, and the next action if there is one. The checklist is shortened until
// it fits under the text. If it cannot, it takes at most half the pane.
func (m *model) pinned(width, height, textRows int) []string {
	action := m.nextActionLine(width)
	if m.scene.Phase == play.SettingUp {
		return []string{m.look.faint.Render("Setting the scene…")}
	}
	status := m.scene.step()
	if status == nil {
		return action
	}
	spare := height - textRows - 1 - len(action)
	room := max(spare, height/2-len(action))
	var lines []string
	for level := everything; level <= firstCheck; level++ {
		lines = checklist(newDocument(m.look, width), status, level)
		// Only an unfinished checklist may take rows that the text needs.
		mayCoverText := level == firstMissing && !status.Observed
		if len(lines) <= spare || mayCoverText && len(lines) <= room {
			break
		}
	}
	return append(lines[:min(len(lines), room)], action...)
}

// pinnedPrediction takes the checklist's place while a prediction is scrolled out of view.
func (m *model) pinnedPrediction(width, height int) []string {
	q := m.scene.Open()
	d := newDocument(m.look, width)
	d.say(d.accent.Render("? "), q.Ask, d.strong)
	return append(d.lines[:min(len(d.lines), height/2)], m.nextActionLine(width)...)
}

// nextActionLine draws the next action with its key, if there is one.
func (m *model) nextActionLine(width int) []string {
	key, text := m.nextAction()
	if text == "" {
		return nil
	}
	name := m.keyName(key)
	if key == "n" && m.focus == paneLesson {
		name = "Enter"
	}
	return []string{rule(m.look.text, " ", badge(m.look.accent, text), m.look.accent.Render(name), width)}
}

// nextAction returns what the lesson is waiting for, and the key of the command that does it.
func (m *model) nextAction() (key, text string) {
	switch q := m.scene.Open(); {
	case m.scene.Over():
		return "r", "Retry the scene"
	case q != nil && m.focus != paneLesson && q.Once:
		return "l", "Answer, then repair"
	case q != nil && m.focus != paneLesson && q.Prediction:
		return "l", "Predict first"
	case q != nil && m.focus != paneLesson:
		return "l", "Answer the question"
	}
	return "n", map[play.Next]string{
		play.NextScene: "Next scene", play.NextDebrief: "See the debrief", play.NextQuestion: "Next question",
		play.NextAfterMiss: "Step missed: go on", play.NextStep: "Step passed: go on",
	}[m.scene.Next]
}

func checklist(d *document, status *play.Step, level detail) []string {
	passed := 0
	for _, c := range status.Checks {
		if c.Passed {
			passed++
		}
	}
	if level == firstCheck && passed > 0 {
		done := fmt.Sprintf("%d of %d checks", passed, len(status.Checks))
		if status.Observed {
			done = "Checklist done"
		}
		d.say(d.good.Render("✓ "), done, d.good)
	}
	note := status.Note != ""
	first := true
	for _, c := range status.Checks {
		switch {
		case c.Passed && level < firstCheck:
			d.say(d.good.Render("✓ "), c.Label, d.good)
		case !c.Passed && (first || level < firstCheck):
			d.say("○ ", c.Label, d.text)
			if c.Missing != "" && (level == everything || first && !note) {
				d.say("  ", c.Missing, d.faint)
			}
			first = false
		}
	}
	if note {
		d.say(d.warn.Render("! "), status.Note, d.warn)
	}
	return d.lines
}
