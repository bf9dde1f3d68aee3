package tui

import (
	"image"

	"github.com/statelabs/statelabs/content"

	"charm.land/lipgloss/v2"
)

// mark names a part of the lesson that can be scrolled to.
type mark int

const (
	markNone    mark = iota
	markStep         // the step's title and text
	markOutcome      // what appears when the step is observed
	markPrompt       // the prediction or question on screen
	markAsk          // a prediction's own words
	markChoice       // its highlighted option, or its answer box
	markVerdict      // what it says about the last answer
	markHelp         // the last hint, or the solution
)

// span is a range of rows, which includes from and not to.
type span struct{ from, to int }

// document is text being laid out at one width.
type document struct {
	*look
	width int
	lines []string
	marks map[mark]span
	// options holds the rows of each option that can be clicked.
	options []span
	// cursor is where typing goes, if anywhere.
	cursor *image.Point
}

func newDocument(l *look, width int) *document {
	return &document{look: l, width: width, marks: map[mark]span{}}
}

func (d *document) add(lines ...string) { d.lines = append(d.lines, lines...) }

// gap leaves one empty line, however often it is called.
func (d *document) gap() {
	if n := len(d.lines); n > 0 && d.lines[n-1] != "" {
		d.add("")
	}
}

// say adds wrapped text to the right of a mark, such as a tick.
func (d *document) say(mark, text string, style lipgloss.Style) {
	d.add(hang(mark, d.inline(text, style), d.width)...)
}

// field is say with a label before the text.
func (d *document) field(mark, label, text string, style lipgloss.Style) {
	d.add(hang(mark, d.faint.Render(label+":")+" "+d.inline(text, style), d.width)...)
}

func (d *document) heading(text string, style lipgloss.Style) {
	d.gap()
	d.say("", text, style.Bold(true))
}

func (d *document) prose(markdown string) { d.add(d.markdown(markdown, d.width)...) }

func (d *document) blocks(b content.Blocks) { d.prose(b.String()) }

func (d *document) section(s content.Section) { d.blocks(s.Blocks) }

func empty(s content.Section) bool { return len(s.Blocks) == 0 }

// aside sets text off with a bar down its side.
func (d *document) aside(text string, bar lipgloss.Style) {
	if text == "" {
		return
	}
	for _, line := range d.markdown(text, d.width-2) {
		d.add(bar.Render("▎") + " " + line)
	}
}

// part records the rows that write adds under a name, so that they can be scrolled
// to. A leading gap is not counted.
func (d *document) part(name mark, write func()) span {
	from := len(d.lines)
	write()
	if from < len(d.lines) && d.lines[from] == "" {
		from++
	}
	rows := span{from, len(d.lines)}
	if name != markNone && rows.to > rows.from {
		d.marks[name] = rows
	}
	return rows
}
