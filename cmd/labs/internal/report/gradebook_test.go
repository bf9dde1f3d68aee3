package report

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
)

var twoLabs = []grade.Lab{{ID: "zed", Title: "First steps", Points: 4, Named: true}, {ID: "abc", Title: "Later", Points: 6, Named: true}}

func handIn(file, learner, lab string, outcome grade.Outcome, points, most int) grade.Result {
	return grade.Result{File: file, Learner: learner, Lab: lab, Outcome: outcome, Points: points, Max: most}
}

func bookOf(t *testing.T, list string, assign []string, results ...grade.Result) *grade.Gradebook {
	t.Helper()
	spool := spoolOf(t, grade.Shard{}, results...)
	spool.AddLabs(append([]grade.Lab{{ID: "untaken"}}, twoLabs...))
	if list != "" {
		r, err := roster.Parse(strings.NewReader(list))
		must(t, err)
		var owners []grade.Owner
		for _, text := range assign {
			owner, err := grade.ParseOwner(text, r)
			must(t, err)
			owners = append(owners, owner)
		}
		if unused := spool.SetRoster(r, owners); unused != nil {
			t.Fatal(unused)
		}
	}
	return spool.Gradebook()
}

func wantGradebook(t *testing.T, book *grade.Gradebook, rows string) {
	t.Helper()
	var out strings.Builder
	w := bufio.NewWriter(&out)
	must(t, WriteGradebook(w, book))
	must(t, w.Flush())
	if diff := cmp.Diff("\uFEFFname,email,id,zed,abc,total,max,percent,notes"+rows, strings.ReplaceAll(out.String(), "\r\n", "\n")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTheGradebookNeverGivesZeroForWhatWasNotChecked(t *testing.T) {
	wantGradebook(t, bookOf(t, "Ada\nBo\nCy\nDi\nEd\n=Fay\nGus\n", []string{"g=Gus", "x/7=nobody"},
		handIn("1", "ada", "zed", grade.Failed, 1, 4), handIn("2", "Ada", "zed", grade.Passed, 4, 4),
		handIn("3", "Ada", "zed", grade.Unchecked, 0, 0), handIn("4", "Ada", "abc", grade.Failed, 2, 5),
		handIn("5", "Bo", "zed", grade.Failed, 0, 4), handIn("6", "Bo", "zed", grade.Unchecked, 0, 0),
		handIn("x/7", "g", "abc", grade.Passed, 6, 6), handIn("8", "G", "zed", grade.Failed, 0, 4),
		handIn("9", "Cy", "", grade.Invalid, 0, 0), handIn("a", "Di", "abc", grade.Outdated, 1, 6),
		handIn("b", "Ed", "zed", grade.Failed, 3, 4),
	), `
Ada,,,4,2,6,9,66.6,zed: best of 3 | abc: out of 5
Bo,,,,,,,,"zed: could not be checked, and other work earned 0 of 4 | abc: not handed in"
Cy,,,,,,,,zed: a file of theirs is invalid | abc: a file of theirs is invalid | invalid: 9
Di,,,,,,,,zed: not handed in | abc: played on an older lab
Ed,,,3,,3,10,30,abc: not handed in
'=Fay,,,,,,,,nothing handed in
Gus,,,0,,0,10,0,abc: not handed in
`)
}

func TestWorkAssignedToNobodyIsNotCalledAnAbsence(t *testing.T) {
	const export = "Student,ID,Labs (1)\nPoints Possible,,10\nAda,1,\nBo,2,\nCy,3,\nDi,4,\n"
	book := bookOf(t, export, []string{"copy=nobody", "bad=nobody", "extra=nobody", "trial=nobody"},
		handIn("copy", "Ada", "zed", grade.Passed, 4, 4), handIn("bad", "Bo", "", grade.Invalid, 0, 0),
		handIn("own", "Cy", "zed", grade.Failed, 1, 4), handIn("extra", "Cy", "zed", grade.Passed, 4, 4),
		handIn("trial", "Trial", "zed", grade.Passed, 4, 4))
	wantGradebook(t, book, `
Ada,,1,,,,,,zed: assigned to nobody: copy | abc: not handed in
Bo,,2,,,,,,zed: assigned to nobody: bad | abc: assigned to nobody: bad
Cy,,3,1,,1,10,10,abc: not handed in
Di,,4,,,,,,nothing handed in
`)
	plan, err := PlanExport(book.Roster, book.Labs, nil, 0)
	must(t, err)
	messages, err := plan.Write(io.Discard, book)
	must(t, err)
	holds(t, strings.Join(messages, "\n"), "has 1 mark", "is assigned to nobody: Ada (1), Bo (2)\n", "nothing handed in: Di (4)")

	spool := enrolled(t, "Bo\n", partial())
	people := spool.Gradebook().Roster
	owner, err := grade.ParseOwner("bo.json=nobody", people)
	must(t, err)
	spool.SetRoster(people, []grade.Owner{owner})
	holds(t, written(t, "html", spool), `<a href="#r1">no work counted</a> <small>assigned to nobody`, "<b>0</b>absent")
	page := handBack(t, t.TempDir(), spool)["bo-feedback.html"]
	if holds(t, page, "No work of yours counts for this lab"); strings.Contains(page, "bo.json") || strings.Contains(page, "Hold it") {
		t.Errorf("the feedback shows work that counts for nobody:\n%s", pageText(page))
	}
}

func TestWithNoRosterNamesakesAreKeptApart(t *testing.T) {
	book := bookOf(t, "", nil,
		handIn("Ada_1_assignsubmission_file/a", "Ada Lovelace", "zed", grade.Passed, 4, 4),
		handIn("Ada_2_assignsubmission_file/a", "lovelace, ada", "abc", grade.Passed, 6, 6),
		handIn("leesam_7_1_a", "Sam Lee", "zed", grade.Failed, 1, 4), handIn("leesam_8_2_a", "Sam Lee", "zed", grade.Passed, 4, 4),
		handIn("sam.json", "Sam Lee", "zed", grade.Failed, 2, 4))
	wantGradebook(t, book, `
Ada Lovelace,,,4,6,10,10,100,
Sam Lee,,7,,,,,,"zed: a doubtful file may be theirs, and other work earned 1 of 4 | abc: not handed in"
Sam Lee,,8,4,,4,10,40,abc: not handed in
`)
	if len(book.Doubtful) != 1 || book.Doubtful[0].File != "sam.json" {
		t.Errorf("the doubts are %v", book.Doubtful)
	}
}

func TestFillingAnExport(t *testing.T) {
	canvas := func(headings, points, ada string) string {
		return "Student,ID," + headings + "\nPoints Possible,," + points + "\nAda,1," + ada + "\nBo,2\n"
	}
	const worksheet = "ID,Nom complet,Statut,Note,Note maximale,Modifiable,Date\nParticipant 1,Ada,Remis,,\"15,00\",Oui,-\n"
	const gradebook = "First name,Last name,Email address,Assignment: Zed (Real),Course total (Real)\nAda,,a@x.edu,-,-\n"
	for _, c := range []struct {
		export  string
		columns []string
		outOf   float64
		// want is in the filled export, the account or the error.
		want []string
	}{
		{canvas("abc (1),First Steps (2)", "10,8", ","), nil, 0, []string{"Ada,1,3.33,6\nBo,2\n", "nothing handed in: Bo (2)"}},
		{canvas("abc (1),zed (2),zed quiz (3)", "3,4,5", "EX,1,"), nil, 0, []string{"Ada,1,EX,3,\n", "excused: Ada", "replaced: Ada"}},
		{canvas("Labs (1)", "20", ""), nil, 0, []string{"Ada,1,10\n", "for zed + abc"}},
		{canvas("Labs (1),zed (2)", "20,4", "1,"), []string{"labs"}, 0, []string{"Ada,1,10,\n"}},
		{canvas("One (1),One (2)", "20,4", ","), []string{"zed=One (2)"}, 0, []string{"Ada,1,,3\n", "No column is called abc"}},
		{worksheet, nil, 0, []string{`Remis,"7,5","15,00"`}},
		{gradebook, nil, 0, []string{"a@x.edu,75,-", "give --out-of"}},
		{gradebook, nil, 20, []string{"a@x.edu,15,-"}},
		{canvas("Essay (1)", "20", "17"), nil, 0, []string{"no column is named after zed, abc"}},
		{canvas("Zed essay (1)", "20", "17"), nil, 0, []string{"has marks already"}},
		{canvas("zed (1),zed (2)", "1,1", ","), nil, 0, []string{"the column for zed could be"}},
		{canvas("zed and abc (1)", "1", ""), nil, 0, []string{"could be for zed or abc"}},
		{canvas("zed (1)", "0.00", ""), nil, 0, []string{"out of 0 points"}},
		{canvas("zed (1)", "", ""), nil, 0, []string{"does not say what"}},
		{canvas("zed (1)", "5", ""), nil, 9, []string{"leave out --out-of"}},
		{canvas("zed (1)", "5", ""), []string{"zad=zed 2"}, 0, []string{`the lab "zad" is not being graded`}},
		{canvas("zed (1)", "5", ""), []string{"zed=Quiz"}, 0, []string{`no such column; choose from "zed (1)"`}},
		{"Identifier,Full name,Grade,Scale\nParticipant 1,Ada,,Good\n", nil, 0, []string{"no maximum grade"}},
	} {
		book := bookOf(t, c.export, nil, handIn("1", "Ada", "zed", grade.Failed, 3, 4), handIn("2", "Ada", "abc", grade.Failed, 2, 6))
		var out strings.Builder
		plan, err := PlanExport(book.Roster, book.Labs, c.columns, c.outOf)
		if err != nil {
			holds(t, err.Error(), c.want...)
			continue
		}
		account, err := plan.Write(&out, book)
		must(t, err)
		holds(t, out.String()+strings.Join(account, "\n"), c.want...)
	}
}
