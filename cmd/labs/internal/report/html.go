package report

import (
	"bufio"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/internal/text"
)

var (
	//go:embed *.html
	templates embed.FS
	//go:embed page.css
	pageCSS string
)

func writeHTML(w *bufio.Writer, c *class) error {
	pages, err := parsePages()
	if err != nil {
		return err
	}
	page, err := newClassPage(c)
	if err != nil {
		return err
	}
	return pages.ExecuteTemplate(w, "page.html", page)
}

// parsePages returns the report, the feedback page and the parts that they share.
func parsePages() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(pageCSS) },
		"notice": func() string { return notice },
		"prose":  func(s string) template.HTML { return template.HTML(withCode(s, template.HTMLEscapeString)) },
		"add":    func(a, b int) int { return a + b },
		"plural": text.Plural, "line": line, "file": fileName, "tip": tip,
		"lost": lost, "reached": reached, "anchor": anchor, "ordered": ordered, "remarks": costFreeRemarks,
	}).ParseFS(templates, "*.html")
}

// tip is text for a tooltip, which cannot set code apart.
func tip(text string) string { return strings.ReplaceAll(text, "`", "") }

// span is a scene's heading over its steps.
type span struct {
	ID, Title string
	Steps     int
}

// StartsScene reports whether a column is its scene's first.
func (l *lab) StartsScene(i int) bool { return i == 0 || l.Columns[i].Scene != l.Columns[i-1].Scene }

// Spans returns the top row of the grid.
func (l *lab) Spans() []span {
	var spans []span
	for i, c := range l.Columns {
		if l.StartsScene(i) {
			spans = append(spans, span{ID: c.Scene, Title: c.SceneTitle})
		}
		spans[len(spans)-1].Steps++
	}
	return spans
}

// cell is a square of the grid. Its text says all that its colour does.
type cell struct{ Class, Text, Tip, Anchor string }

// Cell returns a learner's square in this column.
func (c *column) Cell(e pageEntry) cell {
	r := e.result
	scene, step, has := c.find(r)
	switch {
	case !has && slices.Contains(r.Added, c.Scene):
		return cell{Class: "absent", Tip: "Added to the lab after this work was done"}
	case !has:
		return cell{Class: "absent", Tip: "Not a step on this backend"}
	case step.Adjusted != nil:
		return cell{"part", strconv.Itoa(step.Points) + "†", step.Title + ": adjusted to " + adjustment(step), fmt.Sprint("r", r.Number)}
	case !scene.Marks(step):
		return cell{Class: "unchecked", Text: "?", Tip: changedScene}
	case !lost(scene, step) && step.Hints > 0:
		return cell{Class: "full", Text: strconv.Itoa(step.Points) + "*", Tip: step.Title + ": " + text.Plural(step.Hints, "hint")}
	case !lost(scene, step):
		return cell{Class: "full", Text: strconv.Itoa(step.Points), Tip: step.Title}
	case !reached(step) && step.Losses[0].Untried:
		return cell{"absent", "○", step.Title + ": the work stops before this is tried", anchor(e, scene, step)}
	case !reached(step):
		return cell{Class: "absent", Text: "·", Tip: step.Title + ": not reached"}
	case step.Shown:
		return cell{"part", "S", step.Title + ": the solution was shown", anchor(e, scene, step)}
	}
	why := step.Title
	for _, reason := range reasons(step) {
		why += "\n" + clip(line(reason), 200)
	}
	return cell{"none", "✗", why, anchor(e, scene, step)}
}

// Tone is the class that colours the verdict.
func (r result) Tone() string { return tone(r.Outcome) }

func tone(outcome grade.Outcome) string {
	return cmp.Or(map[grade.Outcome]string{grade.Passed: "full", grade.Failed: "none"}[outcome], "unchecked")
}

// Help says what the learner reported taking.
func (r result) Help() string {
	taken, shown := r.hints()
	return fmt.Sprintf("%s taken, %s shown", text.Plural(taken, "hint"), text.Plural(shown, "solution"))
}

func anchor(e pageEntry, scene grade.Scene, step grade.Step) string {
	return fmt.Sprintf("r%d.%s.%s", e.Number, scene.ID, step.ID)
}

// ordered sorts events by time, since a backend's events arrive slightly late.
func ordered(events []engine.Event) []engine.Event {
	return slices.SortedStableFunc(slices.Values(events), func(a, b engine.Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
}
