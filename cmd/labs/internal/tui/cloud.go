package tui

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	texts "github.com/statelabs/statelabs/internal/text"
)

const (
	cloudKey     = "w"
	verdictWidth = len("cloud only")
)

// inventory draws the cloud beside the states.
type inventory struct{ *play.Cloud }

// inventory is empty while there is no cloud to show.
func (s *scene) inventory() inventory {
	return inventory{cmp.Or(s.World.Cloud, &play.Cloud{})}
}

// soleState formats the name of the only state that has an object. It returns ""
// unless exactly one of several states has it, and the text fits in a verdict.
func (inv inventory) soleState(o play.Object, format string) string {
	if len(o.Keepers) == 1 && len(inv.Columns) > 2 {
		if words := fmt.Sprintf(format, o.Keepers[0]); ansi.StringWidth(words) <= verdictWidth {
			return words
		}
	}
	return ""
}

// verdict says whether the cloud and the states agree on an object, with a mark and in words.
func (inv inventory) verdict(l *look, o play.Object) (mark, words string, style lipgloss.Style) {
	switch o.Agreement {
	case play.Behind:
		some := fmt.Sprintf("in %d of %d", len(o.Keepers), len(inv.Columns)-1)
		return "◐", cmp.Or(inv.soleState(o, "%s only"), some), l.accent
	case play.InSync:
		return "✓", cmp.Or(inv.soleState(o, "in %s"), "in sync"), l.faint
	case play.StateOnly:
		return "!", "state only", l.bad
	case play.Drifted:
		return "≠", "drifted", l.warn
	case play.Unknown:
		return "?", "unknown", l.faint
	default:
		return "!", "cloud only", l.bad
	}
}

// presence is an object's cell in one column.
func (inv inventory) presence(l *look, object string, in play.Holding) string {
	settings, has := in.Objects[object]
	switch {
	case in.Unreadable:
		return l.faint.Render("?")
	case !has:
		return l.faint.Render("–")
	}
	for setting := range settings {
		if inv.differs(object, setting, in) {
			return l.warn.Render("≠")
		}
	}
	return l.good.Render("●")
}

// differs reports whether a column has another value than the cloud's.
func (inv inventory) differs(object, setting string, in play.Holding) bool {
	actual, exists := inv.Columns[0].Objects[object]
	value, has := in.Objects[object][setting]
	return exists && has && value != actual[setting]
}

// settings returns the names of an object's settings, from all columns.
func (inv inventory) settings(object string) []string {
	all := map[string]string{}
	for _, h := range inv.Columns {
		maps.Copy(all, h.Objects[object])
	}
	return slices.Sorted(maps.Keys(all))
}

// drift gives the values on which the cloud and the states disagree.
func (inv inventory) drift(object string) []string {
	var lines []string
	for _, setting := range inv.settings(object) {
		var values []string
		for _, h := range inv.Columns {
			if inv.differs(object, setting, h) {
				values = append(values, h.Name+" has "+h.Objects[object][setting])
			}
		}
		if values != nil {
			lines = append(lines, texts.OneLine(fmt.Sprintf("%s: cloud has %s, %s", setting, inv.Columns[0].Objects[object][setting], strings.Join(values, ", "))))
		}
	}
	return lines
}

// grid lays out a row for each object. It also returns the columns' headings, and
// the x at which they begin. In a narrow pane it first drops the "cloud_" prefix,
// then cuts names, and last drops the columns, which leaves only the verdict.
func (inv inventory) grid(l *look, width int) (heads string, at int, rows []string) {
	const minName, maxHead = 14, 12
	columns, headWidths := inv.Columns, []int{}
	for _, h := range columns {
		head := ansi.Truncate(h.Name, maxHead, "…")
		heads, headWidths = heads+head+" ", append(headWidths, ansi.StringWidth(head))
	}
	room := width - len("!  ") - verdictWidth
	if room-ansi.StringWidth(heads) < minName {
		columns, heads = nil, ""
	}
	room -= ansi.StringWidth(heads)
	longest := minName
	for _, o := range inv.Objects {
		longest = max(longest, ansi.StringWidth(texts.OneLine(o.Name)))
	}
	prefix, nameWidth := "", min(longest+1, room)
	if longest > room {
		prefix = "cloud_"
	}
	for _, o := range inv.Objects {
		mark, words, style := inv.verdict(l, o)
		row := style.Render(mark) + " " + fit(strings.TrimPrefix(texts.OneLine(o.Name), prefix), nameWidth) + " "
		for i, h := range columns {
			row += lipgloss.PlaceHorizontal(headWidths[i], lipgloss.Center, inv.presence(l, o.Name, h)) + " "
		}
		rows = append(rows, row+style.Bold(!o.Agrees()).Render(words))
	}
	return heads, nameWidth + len("!  "), rows
}

// drawCloud fills the pane that a scene with show_cloud has.
func (m *model) drawCloud(f *frame, area image.Rectangle) {
	l, inv, width := m.look, m.scene.inventory(), area.Dx()
	heads, at, rows := inv.grid(l, width-1)
	note := m.keyName(cloudKey)
	if hidden := len(rows) - area.Dy(); hidden > 0 {
		more := fmt.Sprint("+", hidden)
		// Warn of a hidden object that is not in sync. Those are sorted first.
		if !inv.Objects[area.Dy()].Agrees() {
			more += "!"
		}
		note = more + " " + note
	}
	label := l.line.Render("─ ") + l.strong.Render("Cloud") + " "
	if len(rows) > 0 && heads != "" {
		label = rule(l.line, "─", label, "", at-1) + " " + l.strong.Render(heads)
	}
	title := rule(l.line, "─", label, "", max(0, width-ansi.StringWidth(note)-1)) + " " + l.faint.Render(note)
	f.put(area.Min.X, area.Min.Y-1, title)

	var lines []string
	spare := area.Dy() - len(rows)
	for i, row := range rows[:min(len(rows), area.Dy())] {
		lines = append(lines, row)
		for _, drift := range inv.drift(inv.Objects[i].Name) {
			if spare--; spare >= 0 {
				lines = append(lines, "  "+l.warn.Render(fit(drift, width-2)))
			}
		}
	}
	if len(rows) == 0 && m.scene.World.Cloud != nil {
		lines = []string{l.faint.Render("  " + emptyCloud)}
	}
	f.lines(area.Min.X, area.Min.Y, width, lines)
	for y := area.Min.Y - 1; y < area.Max.Y; y++ {
		m.addButton(area.Min.X, y, width, func() tea.Cmd { return m.invoke(cloudKey) })
	}
}

const emptyCloud = "The cloud is empty."

func (m *model) openCloud() {
	p := m.scene
	// Keep the table between frames, as a few hundred objects are slow to lay out.
	var drawn *document
	var shown *play.Cloud
	m.page = &page{title: "Cloud and state", key: cloudKey, legend: cloudLegend, write: func(d *document) {
		if drawn == nil || drawn.width != d.width || drawn.look != d.look || shown != p.World.Cloud {
			drawn, shown = newDocument(d.look, d.width), p.World.Cloud
			p.inventory().write(drawn)
		}
		d.add(drawn.lines...)
	}}
}

func cloudLegend(l *look) string {
	return l.good.Render("●") + l.faint.Render(" has it  – lacks it  ") + l.warn.Render("≠") + l.faint.Render(" differs from the cloud")
}

// write lays out every object with its settings.
func (inv inventory) write(d *document) {
	headers := []string{""}
	for _, h := range inv.Columns {
		headers = append(headers, h.Name)
		if h.Unreadable {
			state := "The state"
			if len(inv.Columns) > 2 {
				state += " " + h.Name
			}
			d.say("? ", state+" is encrypted or damaged, so what it holds is unknown.", d.warn)
		}
	}
	if len(inv.Objects) == 0 {
		d.say("", emptyCloud, d.faint)
		return
	}
	var rows [][]string
	for _, o := range inv.Objects {
		mark, words, style := inv.verdict(d.look, o)
		row := []string{style.Render(mark) + " " + d.strong.Render(texts.OneLine(o.Name)) + " " + style.Render(words)}
		for _, h := range inv.Columns {
			row = append(row, inv.presence(d.look, o.Name, h))
		}
		rows = append(rows, row)
		for _, setting := range inv.settings(o.Name) {
			row := []string{d.faint.Render("    " + texts.OneLine(setting))}
			for _, h := range inv.Columns {
				value := texts.OneLine(h.Objects[o.Name][setting])
				if inv.differs(o.Name, setting, h) {
					value = d.warn.Render("≠ " + cmp.Or(value, `""`))
				}
				row = append(row, value)
			}
			rows = append(rows, row)
		}
	}
	d.styledTable(headers, rows)
}
