package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/statelabs/statelabs/engine"
	texts "github.com/statelabs/statelabs/internal/text"
)

func (m *model) openTimeline() {
	p := m.scene
	// Keep the layout between frames, as the events seldom change.
	var drawn *document
	var events []engine.Event
	m.page = &page{title: "Timeline", key: "t", follows: true, legend: timelineLegend, write: func(d *document) {
		if !p.World.HasTimeline {
			d.say("", "The timeline is hidden for now: here you find out for yourself.", d.faint)
			return
		}
		if now := p.World.Timeline; drawn == nil || drawn.width != d.width || drawn.look != d.look || !slices.Equal(now, events) {
			drawn, events = newDocument(d.look, d.width), now
			drawn.timeline(now)
		}
		d.add(drawn.lines...)
	}}
}

func timelineLegend(l *look) string {
	return strings.Join([]string{
		l.warn.Render("◆") + l.faint.Render(" lock"), l.faint.Render("· request"), l.bad.Render("✗") + l.faint.Render(" refused or failed"),
		l.warn.Render("!") + l.faint.Render(" signal"),
	}, "  ")
}

// request identifies one command's request to the backend, so that its retries can be counted.
type request struct{ command, text string }

// refusedTries counts the tries at a request, and holds the time of the last.
type refusedTries struct {
	tries   int
	seconds float64
}

// shortestBackOff is just under Terraform's first wait. Requests that are
// closer together belong to one try, as the two on azurerm do.
const shortestBackOff = 0.9

// retries holds the requests that were refused and have not gone through since.
type retries map[request]refusedTries

// note returns a line to put before an event that begins another try.
func (r retries) note(e engine.Event) (line string) {
	if e.Code != engine.EventRequest || e.Command == "" {
		return ""
	}
	key := request{e.Command, e.Request}
	last := r[key]
	if gap := e.Seconds - last.seconds; last.tries > 0 && gap >= shortestBackOff {
		last.tries++
		line = fmt.Sprintf("↻ try %d, %.1fs later", last.tries, gap)
	}
	delete(r, key)
	if e.Alarming {
		r[key] = refusedTries{max(last.tries, 1), e.Seconds}
	}
	return line
}

func (d *document) timeline(events []engine.Event) {
	if len(events) == 0 {
		d.say("", "Nothing has happened yet. Run a command, and come back.", d.faint)
		return
	}
	events = sortEvents(events)
	refused := retries{}
	for i, e := range events {
		if e.Seconds >= 0 && i > 0 && events[i-1].Seconds < 0 {
			d.add(rule(d.line, "┄", d.line.Render("┄┄┄┄┄┄┄┄┄┄┄┄ ")+d.faint.Render("the scene begins "), "", d.width))
		}
		if line := refused.note(e); line != "" {
			d.add(strings.Repeat(" ", timelineIndent) + d.warn.Render(line))
		}
		d.event(fmt.Sprintf("%6.1fs ", e.Seconds), e)
	}
}

// sortEvents sorts by time, since a backend's events arrive slightly late.
func sortEvents(events []engine.Event) []engine.Event {
	return joinStarts(slices.SortedStableFunc(slices.Values(events), func(a, b engine.Event) int { return cmp.Compare(a.Seconds, b.Seconds) }))
}

// joinStarts merges a typed line with the start of the same command, so that it is shown once.
func joinStarts(events []engine.Event) []engine.Event {
	var joined []engine.Event
	for _, e := range events {
		if n := len(joined) - 1; n >= 0 && e.Code == engine.EventStart && joined[n].Code == engine.EventLine && joined[n].Terminal == e.Terminal && joined[n].Line == e.Line {
			joined[n].Command = e.Command
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// timelineIndent is the width of the time and of who did it.
const timelineIndent = 12

func (d *document) event(when string, e engine.Event) {
	who := d.faint
	if in, visible := paneNamed(e.Terminal); visible {
		who = d.panes[in]
	}
	mark, style := d.eventMark(e)
	text := texts.OneLine(e.Text)
	if e.Code == engine.EventLine {
		text = texts.OneLine(e.Line)
	}
	lead := d.faint.Render(when) + who.Render(fmt.Sprintf("%-3s", texts.OneLine(cmp.Or(e.Command, e.Terminal, "-")))) + " "
	d.add(hang(lead+style.Render(mark)+" ", style.Render(text), d.width)...)
}

func (d *document) eventMark(e engine.Event) (string, lipgloss.Style) {
	switch {
	case e.Kind == "signal" && e.Alarming:
		return "!", d.bad
	case e.Kind == "signal":
		return "!", d.warn
	case e.Kind == "lock" && e.Alarming:
		return "✗", d.bad.Bold(true)
	case e.Kind == "lock":
		return "◆", d.warn.Bold(true)
	case e.Alarming:
		return "✗", d.bad
	case e.Kind == "input" && e.Code == engine.EventLine:
		return "$", d.strong
	case e.Kind == "input":
		return ">", d.strong
	case e.Kind == "start":
		return "▸", d.text
	case e.Kind == "end":
		return "✓", d.good
	}
	return "·", d.faint
}
