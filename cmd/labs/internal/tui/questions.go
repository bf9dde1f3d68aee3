package tui

import (
	"cmp"
	"fmt"
	"image"

	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

// numbered gives a heading such as "Question 2 of 4".
func numbered(noun string, i, total int) string {
	if total == 1 {
		return noun
	}
	return fmt.Sprintf("%s %d of %d", noun, i+1, total)
}

// writeOpenPrediction shows the next prediction to make.
func (m *model) writeOpenPrediction(d *document, q *play.Question) {
	d.part(markPrompt, func() {
		d.heading(numbered("Predict", q.Index, q.Count), d.accent)
		d.part(markAsk, func() { d.say("", q.Ask, d.text) })
		m.writeForm(d, q)
	})
}

// writePredictions shows the predictions that have been made so far.
func writePredictions(d *document, made []play.Question) {
	for _, q := range made {
		d.gap()
		d.say("", q.Ask, d.faint)
		d.field("", "You said", q.Given, d.text)
	}
}

// writeOutcome shows what follows a finished checklist: how the predictions turned
// out, any cautions, and the step's question.
func (m *model) writeOutcome(d *document, step *play.Step) {
	for _, q := range step.Predictions {
		if q.Verdict != play.Pending {
			d.gap()
			writeMeasurement(d, q)
		}
	}
	writeCautions(d, step.Cautions)
	q := step.Question
	if q == nil {
		return
	}
	d.part(markPrompt, func() {
		d.heading(numbered("Question", q.Index, q.Count), d.accent)
		d.say("", q.Ask, d.text)
		if m.scene.Open() != nil {
			if q.Once {
				d.say(d.warn.Render("! "), "You get one answer. Give it before you repair anything.", d.warn)
			}
			m.writeForm(d, q)
		}
		d.part(markVerdict, func() { writeVerdict(d, *q) })
	})
}

func writeCautions(d *document, cautions []string) {
	for _, caution := range cautions {
		d.heading("That passes, but it was a risk", d.warn)
		d.aside(caution, d.warn)
	}
}

func writeVerdict(d *document, q play.Question) {
	switch q.Verdict {
	case play.Right:
		d.say(d.good.Render("✓ "), q.Given, d.good)
		d.aside(q.Why, d.good)
	case play.Wrong:
		writeFinalVerdict(d, q)
	case play.TryAgain:
		d.gap()
		wrong := "“" + q.Given + "”"
		if len(q.Options) > 0 {
			wrong = "that one"
		}
		d.say(d.bad.Render("✗ "), "Not "+wrong+". Try again.", d.bad)
		d.aside(q.Why, d.bad)
	default:
	}
}

// writeMeasurement sets a prediction beside what happened. A prediction is
// never marked, so a wrong one gets ≠ and not ✗.
func writeMeasurement(d *document, q play.Question) {
	d.say("", q.Ask, d.text)
	switch {
	case q.Given == "":
	case q.Verdict == play.Right:
		d.field(d.good.Render("✓ "), "You said", q.Given, d.text)
	default:
		d.field(d.warn.Render("≠ "), "You said", q.Given, d.text)
	}
	d.field("  ", "Measured", cmp.Or(q.Answer, "nothing"), d.strong)
	d.aside(q.Why, d.accent)
}

// writeForm shows the options of a question, or its answer box.
func (m *model) writeForm(d *document, q *play.Question) {
	p, focused := m.scene, m.focus == paneLesson
	for i, option := range q.Options {
		pointer, style := "  ", d.text
		if option == q.Given {
			pointer, style = d.bad.Render("✗ "), d.faint
		}
		if focused && i == p.choice {
			pointer, style = d.accent.Render("▸ "), d.accent
		}
		name := markNone
		if i == p.choice {
			name = markChoice
		}
		d.options = append(d.options, d.part(name, func() {
			d.say(pointer+d.faint.Render(fmt.Sprintf("%d. ", i+1)), option, style)
		}))
	}
	if len(q.Options) > 0 {
		return
	}
	room := d.width - 3
	before := ansi.StringWidth(string(p.input.text[:p.input.cursor]))
	hidden := max(0, before-room)
	text := ansi.Cut(string(p.input.text), hidden, hidden+room)
	d.cursor = &image.Point{X: 2 + before - hidden, Y: len(d.lines)}
	d.part(markChoice, func() {
		d.add(rule(d.line, "_", d.accent.Render("> ")+text, "", d.width))
	})
}
