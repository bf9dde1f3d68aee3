package tui

import (
	"fmt"
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	texts "github.com/statelabs/statelabs/internal/text"
)

// drawLesson fills the lesson's pane: text that scrolls, above a checklist
// that does not.
func (m *model) drawLesson(f *frame, area image.Rectangle) {
	p := m.scene
	margin := 0
	if area.Dx() > minLesson+8 {
		margin = 1
	}
	left, width := area.Min.X+margin, min(area.Dx()-1-margin, textWidth)
	d := m.lessonText(width)
	pinned := m.pinned(width, area.Dy(), len(d.lines))
	if ask, ok := d.marks[markAsk]; ok && m.focus != paneLesson && ask.to > p.scroll.top+area.Dy()-len(pinned)-1 {
		pinned = m.pinnedPrediction(width, area.Dy())
	}
	height := area.Dy() - len(pinned) - 1

	p.scroll.height = height
	if rows, ok := d.marks[p.reveal]; ok {
		p.scroll.show(rows)
	}
	p.reveal = markNone
	shown := p.scroll.window(d.lines, height)
	f.lines(left, area.Min.Y, width, shown)

	edge := area.Min.Y + min(height, len(shown)+1)
	more := m.look.moreBelow(p.scroll)
	if more != "" {
		more += m.look.faint.Render(" " + m.keyName("m"))
		m.addButton(left, edge, width, func() tea.Cmd { return m.invoke("m") })
	}
	if len(pinned) > 0 || more != "" {
		f.put(left, edge, rule(m.look.line, "─", "", more, width))
		f.lines(left, edge+1, width, pinned)
	}
	if key, action := m.nextAction(); action != "" && len(pinned) > 0 {
		m.addButton(left, edge+len(pinned), width, func() tea.Cmd { return m.invoke(key) })
	}
	for i, rows := range d.options {
		for y := max(rows.from-p.scroll.top, 0); y < min(rows.to-p.scroll.top, height); y++ {
			m.addButton(left, area.Min.Y+y, width, func() tea.Cmd { m.focus = paneLesson; m.choose(i); return nil })
		}
	}
	if c := d.cursor; c != nil && m.focus == paneLesson && c.Y >= p.scroll.top && c.Y < p.scroll.top+height {
		f.cursor = tea.NewCursor(left+c.X, area.Min.Y+c.Y-p.scroll.top)
	}
	f.put(area.Min.X, area.Min.Y-1, m.title(paneLesson, m.look.moreAbove(p.scroll), area.Dx()))
}

func (m *model) lessonText(width int) *document {
	p, d := m.scene, newDocument(m.look, width)
	switch p.Phase {
	case play.Failed:
		d.heading("! The lab could not go on", d.warn)
		d.gap()
		d.say("", "This is not your fault, and it costs you no points.", d.text)
		d.gap()
		d.say("", p.Why, d.faint)
	case play.Broken:
		d.heading("✗ That ends this attempt", d.bad)
		d.gap()
		d.prose(p.Why)
		if p.drillOver() {
			d.gap()
			m.writePoints(d)
			m.writeReview(d)
		}
		d.gap()
		d.say("", "Only the lab's own files were touched. A retry starts the scene afresh.", d.faint)
	case play.Complete:
		m.writeSceneEnd(d)
	default:
		m.writeStep(d)
		if p.Drill && p.At > 0 && !empty(p.Text) {
			// In a drill the scene's text is all that the learner has to go on, so keep it on screen.
			d.heading(p.Text.Title, d.faint)
			d.section(p.Text)
		}
	}
	return d
}

func (m *model) writeSceneEnd(d *document) {
	d.heading("✓ Scene complete", d.good)
	m.writePoints(d)
	if m.scene.drillOver() {
		m.writeReview(d)
	} else {
		m.writeRemember(d)
	}
}

func (m *model) writePoints(d *document) {
	p := m.scene
	d.say("  ", fmt.Sprintf("%d of %s", p.Ending.Points, texts.Plural(p.Ending.Max, "point")), d.faint)
	switch {
	case p.Practice:
		d.say("  ", fmt.Sprintf("That was practice. Your score stays at %d.", m.view.Results[p.Index].Points), d.faint)
	case !p.RetryCounts:
		d.say("  ", "This score stands. A retry is practice.", d.faint)
	}
}

func (m *model) writeRemember(d *document) {
	if remember := m.scene.Ending.Remember; !empty(remember) {
		d.heading(remember.Title, d.accent)
		d.section(remember)
	}
}

// writeLastStep says how the step before this one went.
func writeLastStep(d *document, last *play.StepMark) {
	switch last.Outcome {
	case play.StepUnmarked:
		d.say("· ", last.Title+": marked at the end", d.faint)
	case play.StepDone:
		d.say("· ", last.Title, d.faint)
	case play.StepMissed:
		d.say(d.bad.Render("✗ "), last.Title+": missed", d.faint)
	default:
		d.say(d.good.Render("✓ "), last.Title, d.faint)
	}
}

func (m *model) writeStep(d *document) {
	p, step := m.scene, m.scene.Step
	if p.Last == nil {
		// The introduction is left out where it would push the first task out of sight.
		if p.Index == 0 && m.height >= 36 {
			d.section(m.view.Lab.Intro)
			d.gap()
		}
		d.section(p.Text)
	} else {
		writeLastStep(d, p.Last)
	}
	d.part(markStep, func() {
		d.heading(step.Text.Title, d.accent)
		if q := p.Open(); q != nil && q.Prediction {
			// Put the prediction before the commands that would answer it.
			lead, rest := step.Text.Blocks.CutAtCommands()
			d.blocks(lead)
			m.writeOpenPrediction(d, q)
			if len(rest) > 0 {
				d.gap()
				d.blocks(rest)
			}
		} else {
			d.section(step.Text)
		}
		if len(codeIn("", step.Text.Blocks)) > 0 {
			d.pointToCode()
		}
	})
	if step.Observed {
		d.part(markOutcome, func() { m.writeOutcome(d, step) })
	} else {
		writePredictions(d, step.Predictions)
	}
	if step.Passed && step.Solution == nil {
		return
	}
	for i, hint := range step.Hints {
		d.part(markHelp, func() {
			d.heading(fmt.Sprintf("Hint %d of %d", i+1, step.HintCount), d.warn)
			d.aside(hint, d.warn)
		})
	}
	if step.Shown {
		d.part(markHelp, func() {
			d.heading("Solution", d.warn)
			for _, action := range step.Solution {
				writeAction(d, action)
			}
		})
	}
}

func writeAction(d *document, a play.SolutionAction) {
	in, visible := paneNamed(a.In)
	name := d.panes[in].Render(a.In)
	switch {
	case a.Answer != "":
		d.say(d.accent.Render("? "), a.Text, d.text)
	case a.Write != "":
		d.say("", "Make `"+a.Write+"` read:", d.text)
		d.pointToCode()
		file := newDocument(d.look, d.width-2)
		file.listing(a.Text)
		for _, line := range file.lines {
			d.add(d.line.Render("▎") + " " + line)
		}
	case a.Remove != "":
		d.say("", "Delete `"+a.Remove+"`.", d.text)
	case !visible:
		d.say("  ", a.Description, d.faint)
	case a.Run != "":
		d.add(hang(name+d.faint.Render("$ "), d.code.Render(texts.OneLine(a.Run)), d.width)...)
	default:
		d.say(name+": ", strings.TrimPrefix(a.Description, a.In+": "), d.text)
	}
}
