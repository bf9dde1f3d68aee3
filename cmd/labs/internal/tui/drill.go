package tui

import (
	"fmt"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/engine"
)

// maxStory is how many events the lesson retells. The timeline has them all.
const maxStory = 60

// story keeps what people and the lock did, without Terraform's own requests.
func story(events []engine.Event) []engine.Event {
	return slices.DeleteFunc(sortEvents(events), func(e engine.Event) bool { return e.Kind == "request" && e.Command != "" })
}

// writeReview shows the verdicts and answers that a drill hid while it was played.
func (m *model) writeReview(d *document) {
	for _, step := range m.scene.Ending.Review {
		mark, style := "✓ ", d.good
		switch step.Outcome {
		case play.StepMissed:
			mark, style = "✗ ", d.bad
		case play.StepUndone:
			mark, style = "○ ", d.text
		default:
		}
		d.gap()
		title := fmt.Sprintf("%s: %d/%d", step.Title, step.Points, step.Max)
		if step.Shown {
			title += ", solution shown"
		}
		d.say(style.Render(mark), title, style.Bold(true))
		for _, q := range step.Predictions {
			writeMeasurement(d, q)
		}
		for _, q := range step.Questions {
			d.say("", q.Ask, d.faint)
			writeFinalVerdict(d, q)
		}
		writeCautions(d, step.Cautions)
	}
	m.writeRemember(d)
	m.writeStory(d)
}

// writeFinalVerdict marks an answer that can no longer be changed.
func writeFinalVerdict(d *document, q play.Question) {
	switch {
	case q.Verdict == play.Right:
		d.field(d.good.Render("✓ "), "You said", q.Given, d.good)
		d.aside(q.Why, d.good)
	case q.Given == "":
		d.say(d.bad.Render("✗ "), "Not answered in time.", d.bad)
	default:
		d.field(d.bad.Render("✗ "), "You said", q.Given, d.bad)
		d.aside(q.Why, d.bad)
	}
	if q.Answer != "" {
		d.field("  ", "Right answer", q.Answer, d.strong)
		d.aside(q.AnswerWhy, d.accent)
	}
}

// writeStory is the timeline for a narrow pane.
func (m *model) writeStory(d *document) {
	events := story(m.scene.World.Timeline)
	for i, e := range events[:min(len(events), maxStory)] {
		switch {
		case e.Seconds < 0 && i == 0:
			d.heading("Before you came", d.accent)
		case e.Seconds >= 0 && (i == 0 || events[i-1].Seconds < 0):
			d.heading("What happened then", d.accent)
		}
		d.event("", e)
	}
	d.gap()
	pointer := m.keyName("t") + " opens the whole timeline, with times and requests."
	if len(events) > maxStory {
		pointer = "There is more. " + pointer
	}
	d.say("", pointer, d.faint)
}
