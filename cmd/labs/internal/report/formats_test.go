package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
)

func TestJUnit(t *testing.T) {
	type reason struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	var doc struct {
		Suites []struct {
			Name     string `xml:"name,attr"`
			Tests    int    `xml:"tests,attr"`
			Failures int    `xml:"failures,attr"`
			Errors   int    `xml:"errors,attr"`
			Skipped  int    `xml:"skipped,attr"`
			Cases    []struct {
				Name     string   `xml:"name,attr"`
				Failures []reason `xml:"failure"`
				Errors   []reason `xml:"error"`
				Skipped  []reason `xml:"skipped"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	class := slices.Concat(mixed(), awkwardClass(), []grade.Result{perfect("another-bo.json", "Bo")})
	must(t, xml.Unmarshal([]byte(render(t, "junit", class...)), &doc))
	if len(doc.Suites) != len(class) {
		t.Fatalf("%d suites for %d results", len(doc.Suites), len(class))
	}
	counts, names := map[string][4]int{}, map[string]bool{}
	for _, suite := range doc.Suites {
		var got [4]int
		for _, c := range suite.Cases {
			got = [4]int{got[0] + 1, got[1] + len(c.Failures), got[2] + len(c.Errors), got[3] + len(c.Skipped)}
			if names[c.Name] {
				t.Errorf("GitLab would drop the second %q", c.Name)
			}
			names[c.Name] = true
			for _, r := range slices.Concat(c.Failures, c.Errors, c.Skipped) {
				if r.Message == "" || !slices.Equal(strings.Fields(r.Message), strings.Fields(r.Text)) {
					t.Errorf("%s: the message is %q and the text %q", c.Name, r.Message, r.Text)
				}
			}
		}
		if claimed := [4]int{suite.Tests, suite.Failures, suite.Errors, suite.Skipped}; claimed != got {
			t.Errorf("%s claims %v and holds %v", suite.Name, claimed, got)
		}
		counts[suite.Name] = got
	}
	for name, want := range map[string][4]int{
		"Fay (fay.json)": {3, 0, 0, 0}, "Bo (bo.json)": {3, 1, 0, 0}, "Cy (cy.json)": {3, 0, 0, 1},
		"di.json": {1, 1, 0, 0}, "Ed (ed.json)": {1, 0, 1, 0}, awkward[2] + " (" + awkward[2] + ")": {3, 1, 0, 0},
	} {
		if counts[name] != want {
			t.Errorf("%s has tests, failures, errors and skips of %v, want %v", name, counts[name], want)
		}
	}
}

func TestCSVHasNoFormulas(t *testing.T) {
	text, marked := strings.CutPrefix(render(t, "csv", awkwardClass()...), "\uFEFF")
	if !marked {
		t.Error("without a byte-order mark, Excel misreads accents")
	}
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	if len(rows) != 1+len(awkward) {
		t.Errorf("%d rows for %d results", len(rows), len(awkward))
	}
	// Some spreadsheets split at semicolons instead.
	for _, cell := range strings.Split(strings.Join(slices.Concat(rows...), ";"), ";") {
		if cell = strings.TrimLeft(cell, " \t\r\n\""); strings.IndexAny(cell, "=+-@＝") == 0 {
			t.Errorf("%q is a formula", cell)
		}
	}
	for _, name := range []string{"'=1+1", `a,"b" c`, "Zoë Ñandú 李雷 🙂"} {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[0] == name }) {
			t.Errorf("no learner is %q", name)
		}
	}
}

func TestGradescope(t *testing.T) {
	type test struct {
		Name, Number, Status, Output string
		Score                        int
		Max                          int    `json:"max_score"`
		Format                       string `json:"output_format"`
		Visibility                   string
	}
	steps := []test{
		{"meet: Hold it", "1.1", "passed", "", 1, 1, "text", ""},
		{"meet: Run into it", "1.2", "passed", "", 2, 2, "text", ""},
		{"crash: Kill the holder", "2.1", "passed", "", 2, 2, "text", ""},
	}
	missed := test{"meet: Run into it", "1.2", "failed", "expected: A plan is refused\nseen:     No plan was refused", 0, 2, "text", ""}
	notes := func(text string) test {
		return test{"Notes for the instructor", "3", "passed", text, 0, 0, "text", "hidden"}
	}
	diverged := partial()
	diverged.Scenes[0].Steps[1].Losses[0].Told = "No plan was refused"
	for _, c := range []struct {
		class          []grade.Result
		score, seconds int
		says           string
		tests          []test
	}{
		{[]grade.Result{perfect("a", "<b>A</b>")}, 5, 2, "<b>A</b>: passed, 5/5 (100%)", steps},
		{[]grade.Result{diverged}, 3, 2, "Meet the lock: 1/3. The replay could not follow your work", []test{
			steps[0], missed, steps[2], notes("meet: The replay diverged at action 3: no prompt. The points proved until then are kept."),
		}},
		{[]grade.Result{outdated()}, 3, 2, "This 3 is not a mark", []test{steps[0], steps[1], notes("crash: " + changedScene)}},
		{[]grade.Result{invalid()}, 0, 0, "it is empty", nil},
		{[]grade.Result{unchecked()}, 0, 0, "could not check. This 0 is not a mark", nil},
		{[]grade.Result{invalid(), unchecked()}, 0, 0, "Grade one file at a time", nil},
	} {
		got := struct {
			Score   int
			Seconds int `json:"execution_time"`
			Output  string
			Format  string `json:"output_format"`
			Tests   []test
		}{Score: -1}
		for i := range c.class[0].Scenes {
			c.class[0].Scenes[i].Revealed = true
		}
		must(t, json.Unmarshal([]byte(render(t, "gradescope", c.class...)), &got))
		holds(t, got.Output, c.says)
		if got.Score != c.score || got.Seconds != c.seconds || got.Format != "text" {
			t.Errorf("%s: got %+v, want %d points in %d s, as text", c.says, got, c.score, c.seconds)
		}
		if diff := cmp.Diff(c.tests, got.Tests); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.says, diff)
		}
	}
}

func TestGradescopeShowsALearnerNoMoreThanFeedbackDoes(t *testing.T) {
	var got struct {
		Score  int
		Output string
		Tests  []struct{ Name, Output, Visibility string }
	}
	must(t, json.Unmarshal([]byte(render(t, "gradescope", withSecrets())), &got))
	shown := got.Output
	for _, test := range got.Tests {
		if test.Visibility != "hidden" {
			shown += "\n" + test.Name + "\n" + test.Output
		}
	}
	if found := regexp.MustCompile(`.*(secret|Hold it).*`).FindString(shown); found != "" || got.Score != 3 {
		t.Errorf("Ada has %d points, and is shown %q", got.Score, found)
	}
	holds(t, shown, "A drill: 1/3.", "The steps are not listed", "Your instructor adjusted",
		"question: Who has it?\nseen:     the answer B", "expected: It is free\nseen:     It is held", "Go on\nnot reached")
	holds(t, got.Tests[len(got.Tests)-1].Output, "paired with secret", "Reason: secret", "It printed:\nsecret")
}

// A summary has the same elements, code apart, whatever the learners wrote, and shows what they wrote.
func TestMarkdownKeepsTextAsText(t *testing.T) {
	github := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	show := func(text string) (page string, tags []string) {
		var out strings.Builder
		must(t, github.Convert([]byte(render(t, "markdown", saying(text), perfect("z", "Z"))), &out))
		page = strings.NewReplacer("<code>", "`", "</code>", "`").Replace(out.String())
		tags = regexp.MustCompile(`<[^>]*>`).FindAllString(page, -1)
		slices.Sort(tags)
		return html.UnescapeString(page), tags
	}
	_, want := show("plain")
	for _, text := range awkward {
		page, got := show(text)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q changed the elements (-want +got):\n%s", text, diff)
		}
		holds(t, page, "Seen: "+line(strings.ToValidUTF8(text, "\uFFFD"))+"</li>")
	}
}

func TestMarkdownFitsGitHubsLimit(t *testing.T) {
	var class []grade.Result
	for i := range 500 {
		r := partial()
		r.File = fmt.Sprint(i)
		r.Scenes[0].Steps[1].Losses = slices.Repeat([]grade.Loss{{Expected: strings.Repeat("|", 300), Seen: "x"}}, 2)
		class = append(class, r)
	}
	got := render(t, "markdown", class...)
	if len(got) > 1<<20 {
		t.Errorf("it has %d bytes", len(got))
	}
	holds(t, got, "| Bo (499) |", "</details>\n\nThe rest does not fit")
}

func TestHTML(t *testing.T) {
	page := render(t, "html", mixed()...)
	holds(t, page, "<title>Marks for doors</title>", "<b>80%</b>mean mark", "Most often missed", ">No changes.</pre>",
		"<dd>A plan is refused</dd>", "Postgres stopped", "The same work as fay.json")
	if strings.Index(page, "-lock=false") > strings.Index(page, "<td>exit 0") {
		t.Error("the timeline is not in order of time")
	}
	links := regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(page, -1)
	holds(t, page, `href="#r2.meet.collide"`)
	for _, link := range links {
		if n := strings.Count(page, ` id="`+link[1]+`"`); n != 1 {
			t.Errorf("#%s has %d targets", link[1], n)
		}
	}
	const warning = "ran without a sandbox"
	if strings.Contains(page, warning) {
		t.Errorf("a sandboxed class %s", warning)
	}
	bare := partial()
	bare.Sandbox = grade.SandboxNone
	holds(t, render(t, "html", bare), "1 submission "+warning)
}
