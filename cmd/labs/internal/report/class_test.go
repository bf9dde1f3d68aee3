package report

import (
	"strings"
	"testing"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/cmd/labs/internal/diagram"
	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/engine"
)

// perfect is a result with full marks: two scenes, three steps and five points.
func perfect(file, learner string) grade.Result {
	return grade.Result{
		File: file, Learner: learner, Lab: "doors", Backend: "local", Tool: "terraform", ToolVersion: "1.15.5",
		Sandbox: grade.SandboxBubblewrap, Outcome: grade.Passed, Points: 5, Max: 5, Digest: "of " + file, Seconds: 1.25,
		Scenes: []grade.Scene{
			{ID: "meet", Title: "Meet the lock", Points: 3, Max: 3, Attempted: true, Steps: []grade.Step{
				{ID: "hold", Title: "Hold it", Points: 1, Max: 1},
				{ID: "collide", Title: "Run into it", Points: 2, Max: 2},
			}},
			{ID: "crash", Title: "Crash", Points: 2, Max: 2, Attempted: true, Steps: []grade.Step{
				{ID: "kill", Title: "Kill the holder", Points: 2, Max: 2},
			}},
		},
	}
}

func lose(r *grade.Result, scene, step int, loss grade.Loss) {
	s := &r.Scenes[scene].Steps[step]
	r.Outcome, r.Points, r.Scenes[scene].Points = grade.Failed, r.Points-s.Points, r.Scenes[scene].Points-s.Points
	s.Points, s.Losses = 0, append(s.Losses, loss)
}

func partial() grade.Result {
	r := perfect("bo.json", "Bo")
	lose(&r, 0, 1, grade.Loss{Kind: "check", ID: "refused", Expected: "A plan is refused", Seen: "B1 exited 0"})
	r.Flags, r.Scenes[0].Diverged = []grade.Flag{grade.Diverged}, "at action 3: no prompt"
	r.Scenes[0].Steps[0].Hints = 2
	r.Scenes[0].Timeline = []engine.Event{
		{Seconds: 2.5, Kind: "end", Terminal: "B", Command: "B1", Text: "exit 0", Alarming: true},
		{Seconds: 1, Kind: "input", Terminal: "B", Text: "terraform plan -lock=false"},
	}
	r.Scenes[0].Transcripts = map[string]string{"B": "No changes.\r\n"}
	return r
}

func outdated() grade.Result {
	r := perfect("cy.json", "Cy")
	r.Outcome, r.Problem, r.Flags = grade.Outdated, "the lab has changed", []grade.Flag{grade.Changed}
	r.Points, r.Max, r.Excluded = 3, 3, 2
	s := &r.Scenes[1]
	s.Changed, s.Excluded, s.Points, s.Steps[0].Points = true, true, 0, 0
	return r
}

func invalid() grade.Result {
	return grade.Result{File: "di.json", Outcome: grade.Invalid, Problem: "it is empty"}
}

func unchecked() grade.Result {
	return grade.Result{File: "ed.json", Learner: "Ed", Lab: "doors", Backend: "pg", Tool: "tofu", Outcome: grade.Unchecked, Problem: "Postgres stopped"}
}

// mixed has every outcome, a pair of twins and a shown solution.
func mixed() []grade.Result {
	ada, twin, shown := perfect("ada.json", "Adá Ørsted"), perfect("fay.json", "Fay"), perfect("gus.json", "Gus")
	twin.Digest = ada.Digest
	lose(&shown, 1, 0, grade.Loss{Kind: "shown", Expected: "The learner's own solution", Seen: "the solution was shown"})
	shown.Scenes[1].Steps[0].Shown = true
	return []grade.Result{ada, partial(), outdated(), invalid(), unchecked(), twin, shown}
}

// saying is a result with the same text in every field that holds any.
func saying(text string) grade.Result {
	r := partial()
	r.File, r.Learner, r.Lab, r.Backend, r.Tool, r.ToolVersion, r.Sandbox, r.Problem = text, text, text, text, text, text, text, text
	r.Flags, r.Added = []grade.Flag{grade.Flag(text), grade.Differs, grade.Adjusted, grade.Added}, []string{text}
	r.Differs = []grade.Difference{{Scene: text, Difference: engine.Difference{Text: text, Why: text, Output: text}}}
	r.Scenes[1].Steps[0].Adjusted = &grade.Adjustment{Reason: text}
	s := &r.Scenes[0]
	s.ID, s.Title, s.Diverged, s.Transcripts = text, text, text, map[string]string{text: text}
	s.Steps[1].ID, s.Steps[1].Title = text, text
	s.Steps[1].Losses = []grade.Loss{{Kind: text, ID: text, Ask: text, Expected: text, Seen: text, Told: text}}
	s.Revealed, s.Diagram = true, &diagram.Diagram{
		Lanes: []string{text}, States: []string{text},
		Bars:  []diagram.Bar{{Lane: text, Label: text, Line: text, Outcome: text, Pauses: []diagram.Pause{{Activity: checks.Activity(text)}}}},
		Holds: []diagram.Hold{{State: text, Lane: text, Kind: text}}, Marks: []diagram.Mark{{Lane: text, Kind: text, Label: text}},
	}
	s.Timeline = []engine.Event{{Kind: text, Terminal: text, Command: text, Text: text}}
	return r
}

// awkward is what a name or a command must not be able to do to a report.
var awkward = []string{
	`</title></pre></summary><script>document.title="ran"</script>`,
	`"'><img src=x.png onerror=alert(1)><link rel=stylesheet href=x.css>`,
	"]]></failure><!-- &amp; &#27;",
	"a\x1b[2J\x1b]0;title\a\x00\b\x7f\u009b\u202e\u2028\ufffe\xff\rb",
	"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\n=1", "a;=1", `a;"=1`, "＝1", "a,\"b\"\nc",
	"a | b \\| c \\", "**b** _i_ `c` ~~s~~ [l](x) ![i](x.png) <b>h</b> www.example.org http://example.org a@example.org",
	"a\n\n# heading\n::error::x\n##[error]x ##vso[task.complete]",
	"Zoë Ñandú 李雷 🙂",
}

func awkwardClass() []grade.Result {
	var class []grade.Result
	for _, text := range awkward {
		class = append(class, saying(text))
	}
	return class
}

func spoolOf(t *testing.T, shard grade.Shard, results ...grade.Result) *grade.Spool {
	t.Helper()
	spool, err := grade.NewSpool(100, shard)
	must(t, err)
	t.Cleanup(func() { _ = spool.Close() })
	for _, r := range results {
		must(t, spool.Add(r))
	}
	return spool
}

func written(t *testing.T, format string, spool *grade.Spool) string {
	t.Helper()
	var out strings.Builder
	must(t, Write(&out, format, spool))
	return out.String()
}

func render(t *testing.T, format string, results ...grade.Result) string {
	t.Helper()
	return written(t, format, spoolOf(t, grade.Shard{}, results...))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%.3000s", want, text)
		}
	}
}

func TestMostMissedCountsOnlyThoseWhoReachedAStep(t *testing.T) {
	early, late := perfect("early", "E"), perfect("late", "L")
	lose(&early, 0, 0, grade.Loss{Kind: "check"})
	lose(&early, 0, 1, grade.Loss{Kind: "unreached"})
	lose(&early, 1, 0, grade.Loss{Kind: "unattempted"})
	lose(&late, 0, 1, grade.Loss{Kind: "question"})
	c := summarize(spoolOf(t, grade.Shard{}, early, late, partial(), outdated(), unchecked()))
	missed := c.Missed()
	if len(missed) != 2 {
		t.Fatalf("%d steps were missed, want 2", len(missed))
	}
	for i, want := range []column{{Step: "collide", Missed: 2, Reached: 3}, {Step: "hold", Missed: 1, Reached: 4}} {
		if got := missed[i]; got.Step != want.Step || got.Missed != want.Missed || got.Reached != want.Reached {
			t.Errorf("place %d has %+v, want %+v", i+1, got, want)
		}
	}
	if got := c.Mean(); got != "40%" {
		t.Errorf("the mean of 0, 60, 60 and two that have no mark is %s", got)
	}
}

func TestColumnsOfAllBackendsStayInTheirScenes(t *testing.T) {
	other := perfect("b", "B")
	other.Scenes[0].Steps[1].ID = "lease"
	other.Scenes = []grade.Scene{other.Scenes[0], {ID: "extra", Steps: []grade.Step{{ID: "only"}}}, other.Scenes[1]}
	var paths []string
	for _, c := range summarize(spoolOf(t, grade.Shard{}, perfect("a", "A"), other)).columns() {
		paths = append(paths, c.Scene+"/"+c.Step)
	}
	if got, want := strings.Join(paths, " "), "meet/hold meet/lease meet/collide extra/only crash/kill"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestANearMissNeverReadsAsThePassMark(t *testing.T) {
	r := result{Result: grade.Result{Outcome: grade.Failed, Points: 9999, Max: 10000}}
	holds(t, r.Score(), "(99.9%)")
}
