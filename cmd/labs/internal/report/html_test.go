package report

import (
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
)

// pageText is a page's words, with one space for each run of markup.
func pageText(page string) string {
	page = regexp.MustCompile(`(?s)<style>.*?</style>|<[^>]*>`).ReplaceAllString(page, " ")
	return html.UnescapeString(strings.Join(strings.Fields(page), " "))
}

func inWindows(r grade.Result) grade.Result {
	r.Lab = "windows"
	return r
}

// enrolled is a class with a roster, in a course of two labs.
func enrolled(t *testing.T, list string, results ...grade.Result) *grade.Spool {
	t.Helper()
	spool := spoolOf(t, grade.Shard{}, results...)
	spool.AddLabs([]grade.Lab{{ID: "windows", Title: "Open windows", Points: 5, Named: true}, {ID: "doors", Title: "Shut doors", Points: 5, Named: true}})
	people, err := roster.Parse(strings.NewReader(list))
	must(t, err)
	spool.SetRoster(people, nil)
	return spool
}

func TestHTMLOpensOnPeopleByLabs(t *testing.T) {
	page := written(t, "html", enrolled(t, "name,email\nBo,bo@example.edu\nSam,one@example.edu\nSam,two@example.edu\nZed,zed@example.edu\n",
		partial(), perfect("bo-again.json", "Bo"), inWindows(perfect("bo-w.json", "bo")),
		perfect("s1.json", "one@example.edu"), inWindows(perfect("s2.json", "two@example.edu")), perfect("who.json", "Nemo")))
	holds(t, pageText(page),
		"Person Open windows windows Shut doors doors Total Bo ✓ 5/5 ✓ 5/5 best of 2 10/10 (100%) "+
			"Sam one@example.edu not handed in ✓ 5/5 5/10 (50%) Sam two@example.edu ✓ 5/5 not handed in 5/10 (50%) "+
			"Zed absent: nothing handed in Doubtful files",
		`who.json · Shut doors nobody on the roster is called "Nemo"`,
		"Bo bo.json Shut doors not passed diverged not the best", "Sam two@example.edu Open windows passed")
	holds(t, page, `<a href="#r1">✓ 5/5</a> <small>best of 2`, `id="r1">bo-again.json`)
}

func TestStepsThatNobodyReachedAreNotMissed(t *testing.T) {
	broke, stopped := perfect("a", "A"), perfect("b", "B")
	lose(&broke, 0, 0, grade.Loss{Kind: "rule", ID: "keep"})
	lose(&broke, 0, 1, grade.Loss{Kind: "rule", ID: "keep"})
	lose(&stopped, 1, 0, grade.Loss{Kind: "check", Untried: true})
	if missed := summarize(spoolOf(t, grade.Shard{}, broke, stopped)).Missed(); len(missed) != 1 || missed[0].Step != "hold" {
		t.Errorf("%d steps were missed, want only hold", len(missed))
	}
	holds(t, pageText(render(t, "html", broke, stopped)), "A 2/5 (40%) ✗ · 2", "B 3/5 (60%) 1 2 ○", "Run into it 0/2, not reached")
	holds(t, render(t, "text", broke), "the rule keep ended it at an earlier step")
}

func TestAnEntryNamesItsLab(t *testing.T) {
	for _, format := range []string{"text", "markdown"} {
		holds(t, render(t, format, partial(), inWindows(perfect("w.json", "Bo"))), "Bo (bo.json) in doors")
	}
}

func TestQuestionsCodeAndDiagrams(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1-diagram.json")
	must(t, err)
	spool := merged(t, string(data))
	page := written(t, "html", spool)
	holds(t, page, "<dd>What does <code>Path</code> name?</dd><dt>Expected</dt><dd>the answer The state</dd>", ">apply killed</text>", ">orphan until it expires</text>")
	if strings.Contains(page, "`") {
		t.Error("the page has a backtick")
	}
	holds(t, written(t, "markdown", spool), "Question: What does <code>Path</code> name?<br>Expected: the answer The state<br>")
	holds(t, written(t, "text", spool), "question: What does `Path` name?\n")
}
