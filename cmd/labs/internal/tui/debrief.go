package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/engine"
	texts "github.com/statelabs/statelabs/internal/text"
)

func (m *model) openDebrief() {
	debrief := m.view.Debrief
	m.page = &page{title: "How it went", write: func(d *document) {
		m.writeScore(d)
		writeMistakes(d, debrief)
		writePredictionResults(d, debrief.Predictions)
		writeComparison(d, debrief.Comparison, m.RunLine)
		if !empty(debrief.Text) {
			d.heading("To take away", d.accent)
			d.section(debrief.Text)
		}
		m.writeNext(d)
	}}
	m.page.shortcuts = []shortcut{{"s", "save this, with your files", ""}}
	m.page.press = func(key string) (tea.Cmd, bool) {
		if key == "s" {
			m.saveDebrief()
		}
		return nil, key == "s"
	}
}

func (m *model) saveDebrief() {
	notes, err := m.play.Notes()
	path := ""
	if err == nil {
		path, err = m.SaveNotes(notes)
	}
	if m.message = "Saved as " + path; err != nil {
		m.message = "Not saved: " + err.Error()
	}
}

func writeMistakes(d *document, debrief *play.Debrief) {
	if len(debrief.Missed) > 0 {
		d.heading("Questions that you missed", d.accent)
	}
	for _, q := range debrief.Missed {
		d.say(d.bad.Render("✗ "), q.Ask+" ("+q.Scene+": "+q.Count()+")", d.text)
		if q.Answer != "" {
			d.field("  ", "Right answer", q.Answer, d.strong)
		}
	}
	if len(debrief.Cautions) > 0 {
		d.heading("Risks that you took", d.accent)
	}
	for _, c := range debrief.Cautions {
		d.say(d.warn.Render("! "), c.Scene+": "+c.Text, d.text)
	}
}

func (m *model) writeScore(d *document) {
	const barWidth = 30
	sum := m.view.Score
	d.heading(fmt.Sprintf("%s: %d of %s", m.view.Lab.Title, sum.Points, texts.Plural(sum.Max, "point")), d.text)
	filled := min(barWidth, barWidth*sum.Points/max(sum.Max, 1))
	d.add(d.good.Render(strings.Repeat("█", filled)) + d.line.Render(strings.Repeat("░", barWidth-filled)))
	d.gap()
	m.writeScenes(d)
	if seed := m.view.Lab.Seed; seed != 0 {
		d.gap()
		d.say("", fmt.Sprintf("Drawn with seed %d. `--seed %[1]d` draws the same again, and `--restart` draws anew.", seed), d.faint)
	}
}

// writeScenes lists each scene with its result, and then those that are left out.
func (m *model) writeScenes(d *document) {
	width := 0
	for _, r := range m.view.Results {
		width = min(max(width, lipgloss.Width(texts.OneLine(r.Title))+1), d.width/2)
	}
	for _, r := range m.view.Results {
		mark := "○ "
		if r.Complete {
			mark = d.good.Render("✓ ")
		}
		d.add(mark + fit(texts.OneLine(r.Title), width) +
			fmt.Sprintf("%5s  ", fmt.Sprintf("%d/%d", r.Points, r.Max)) + d.faint.Render(sceneNotes(r)))
	}
	for _, left := range m.view.LeftOut {
		d.add(hang("× ", texts.OneLine(left.Title)+" "+d.warn.Render("is left out, and not counted: "+texts.OneLine(left.Why)), d.width)...)
	}
}

// sceneNotes sums up how a scene went, as in "not finished, 2 hints".
func sceneNotes(r play.Result) string {
	var notes []string
	switch {
	case r.Complete:
	case r.Skipped:
		notes = append(notes, "skipped")
	default:
		notes = append(notes, "not finished")
	}
	if r.Missed > 0 {
		notes = append(notes, texts.Plural(r.Missed, "step")+" missed")
	}
	if r.Hints > 0 {
		notes = append(notes, texts.Plural(r.Hints, "hint"))
	}
	if r.Shown > 0 {
		notes = append(notes, texts.Plural(r.Shown, "solution")+" shown")
	}
	if r.Attempts > 1 {
		notes = append(notes, texts.Plural(r.Attempts, "attempt"))
	}
	return strings.Join(notes, ", ")
}

func writePredictionResults(d *document, predictions []play.Prediction) {
	if len(predictions) == 0 {
		return
	}
	var rows [][]string
	held, labelled := 0, true
	list := newDocument(d.look, d.width)
	for _, q := range predictions {
		mark, style := "≠ ", d.warn
		if q.Right {
			mark, style = "✓ ", d.good
			held++
		}
		rows = append(rows, []string{q.Label, mark + q.Given, q.Measured})
		labelled = labelled && q.Label != ""
		list.say(style.Render(mark), q.Ask, d.text)
		if !q.Right {
			list.field("  ", "You said", q.Given, d.text)
		}
		list.field("  ", "Measured", q.Measured, d.strong)
	}
	d.heading(fmt.Sprintf("Your predictions: %d of %d held", held, len(predictions)), d.accent)
	// A whole question is too long for a table's cell.
	if labelled {
		d.table([]string{"", "You said", "Measured"}, rows)
	} else {
		d.add(list.lines...)
	}
}

func (m *model) writeNext(d *document) {
	var lines []string
	again := m.RunLine(m.view.Lab.ID, m.view.Lab.Backend)
	for _, r := range m.view.Results {
		if r.Points < r.Max && !m.view.Lab.Draws || !r.Complete {
			lines = append(lines, again+" --scene "+r.ID)
		}
	}
	if lines = append(lines, m.Next()...); len(lines) == 0 || m.view.Lab.Draws {
		lines = append(lines, again+" --restart")
	}
	d.heading("What to run next", d.accent)
	for _, line := range lines {
		d.say(d.faint.Render("$ "), line, d.code)
	}
}

func writeComparison(d *document, c *play.Comparison, runLine func(lab, backend string) string) {
	if c == nil {
		return
	}
	var rows [][]string
	for _, measured := range c.Rows {
		// The lines under the table name the backends that have no result yet.
		if strings.Join(measured.Cells, "") == "" {
			continue
		}
		row := []string{measured.Backend}
		for _, cell := range measured.Cells {
			row = append(row, cmp.Or(cell, "?"))
		}
		rows = append(rows, row)
	}
	d.heading("Backends, as you measured them", d.accent)
	for from, to := 0, 0; from < len(c.Labels) && len(rows) > 0; from = to {
		to = from + columnsThatFit(c.Labels, rows, from, d.width)
		part := make([][]string, len(rows))
		for i, row := range rows {
			part[i] = slices.Concat(row[:1], row[1+from:1+to])
		}
		d.table(append([]string{""}, c.Labels[from:to]...), part)
	}
	for _, row := range c.Rows {
		if row.Lab != "" {
			note := ""
			if !engine.NeedsServer(row.Backend) {
				note = " (nothing to install)"
			}
			d.say("? ", "To measure "+row.Backend+": `"+runLine(row.Lab, row.Backend)+"`"+note, d.faint)
		}
	}
}

// columnsThatFit returns how many labels, starting at from, go in one table of
// backends. A table that is too wide cuts its headers short.
func columnsThatFit(labels []string, rows [][]string, from, width int) int {
	const border, padding = len("|"), len(" | ")
	needs := func(header string, column int) int {
		widest := lipgloss.Width(header)
		for _, row := range rows {
			widest = max(widest, lipgloss.Width(row[column]))
		}
		return widest + padding
	}
	room := width - border - needs("", 0)
	for i, label := range labels[from:] {
		if room -= needs(label, 1+from+i); room < 0 {
			return max(i, 1)
		}
	}
	return len(labels) - from
}

// table draws an author's text, without its backticks.
func (d *document) table(headers []string, rows [][]string) {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = strings.ReplaceAll(texts.OneLine(cell), "`", "")
		}
	}
	d.styledTable(headers, rows)
}

// styledTable draws cells that are already safe to show.
func (d *document) styledTable(headers []string, rows [][]string) {
	t := table.New().Headers(headers...).Border(lipgloss.RoundedBorder()).BorderStyle(d.line).
		StyleFunc(func(row, _ int) lipgloss.Style {
			if row == table.HeaderRow {
				return d.strong.Padding(0, 1)
			}
			return d.text.Padding(0, 1)
		})
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.ReplaceAll(cell, "-", hardHyphen)
		}
		t.Row(cells...)
	}
	if lipgloss.Width(t.String()) > d.width {
		t.Width(d.width)
	}
	d.add(strings.Split(strings.ReplaceAll(t.String(), hardHyphen, "-"), "\n")...)
}
