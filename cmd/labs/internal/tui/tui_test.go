package tui

import (
	"image"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
	texts "github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

func TestPanesFitAndFocusNeverResizesAShell(t *testing.T) {
	panesFit(t, false)
	panesFit(t, true)
}

func panesFit(t *testing.T, cloud bool) {
	for width := minWidth; width < 220; width += 7 {
		for height := minHeight; height < 70; height++ {
			body := image.Rect(0, 2, width, height-2)
			inA, inB := newLayout(width, height, paneA, paneA, false, cloud), newLayout(width, height, paneB, paneB, false, cloud)
			if inA.shell != inB.shell {
				t.Fatalf("%dx%d: the shell is %v, then %v", width, height, inA.shell, inB.shell)
			}
			for focus, l := range []layout{inA, inB} {
				if l.panes[focus].Dy() < l.shell.Y {
					t.Fatalf("%dx%d: pane %v cuts the shell %v", width, height, l.panes[focus], l.shell)
				}
				for i, area := range l.panes {
					if area.Dy() < approvalRows || !area.In(body) || area.Overlaps(l.cloud) || l.cloud.Empty() == cloud || area.Overlaps(l.panes[(i+1)%3]) {
						t.Fatalf("%dx%d: panes %v", width, height, l.panes)
					}
				}
			}
		}
	}
}

func TestLockLine(t *testing.T) {
	holder := func(a checks.Activity) checks.Holder {
		return checks.Holder{Command: "A1", Terminal: "A", PID: 7, Activity: a}
	}
	for want, lock := range map[string]checks.Lock{
		"LOCK FREE blob lease": {Status: checks.Free, Mechanism: "blob lease"},
		"LOCK ORPHANED from A, pid 7, dead a long name for a lease":   {Status: checks.Orphan, Holder: holder(checks.Ended), Mechanism: "a long name for a lease"},
		"LOCK FREE leftover Lock Info":                                {Status: checks.Free, Leftover: true},
		"LOCK FREE leftover Lock Info · from A, pid 7, dead":          {Status: checks.Free, Leftover: true, Holder: holder(checks.Ended)},
		"LOCK HELD by A · pid 7 · stopped":                            {Status: checks.Held, Holder: holder(checks.Stopped)},
		"LOCK ORPHANED it will expire · from A, pid 7, dead":          {Status: checks.Orphan, Expires: true, Holder: holder(checks.Ended)},
		"LOCK HELD by A · pid 7 · stopped · it will expire":           {Status: checks.Held, Expires: true, Holder: holder(checks.Stopped)},
		"LOCK FREE expired · from A, pid 7, stopped":                  {Status: checks.Free, Expired: true, Leftover: true, Holder: holder(checks.Stopped)},
		"LOCK FREE in its lock-delay":                                 {Status: checks.Free, Delayed: true},
		"LOCK HELD not by Terraform":                                  {Status: checks.Held},
		"LOCK ORPHANED nothing will release it · from A, pid 7, dead": {Status: checks.Orphan, Holder: holder(checks.Ended)},
	} {
		line := ansi.Strip(describeLock(newLook(content.Dark), lock, 80))
		if got := strings.Join(strings.Fields(line), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLockLineWithSeveralStates(t *testing.T) {
	all := checks.Locks{
		{State: "network", Status: checks.Held, Holder: checks.Holder{Command: "A1", Terminal: "A", PID: 7, Activity: checks.Stopped}},
		{State: "idle", Status: checks.Free},
		{State: "app", Status: checks.Orphan},
		{State: "databases", Status: checks.Held},
	}
	for width, want := range map[int]string{
		160: "LOCK HELD network: by A · pid 7 · stopped LOCK ORPHANED app: nothing will release it LOCK HELD databases: not by Terraform",
		80:  "HELD network by A, stopped ORPHANED app HELD databases",
		55:  "HELD network by A, stopped ORPHANED app +1 more",
	} {
		line := ansi.Strip(describeLocks(newLook(content.Dark), all, width))
		if got := strings.Join(strings.Fields(line), " "); got != want {
			t.Errorf("in %d columns, got %q", width, got)
		}
	}
}

func TestWrapKeepsFlagsWhole(t *testing.T) {
	want := []string{"run plan", "-lock-timeout", "now"}
	if got := texts.Wrap("run plan -lock-timeout now", 15); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnswerBox(t *testing.T) {
	var in input
	in.insert("один \x1btwo\nthree")
	for _, key := range []tea.KeyPressMsg{{Code: 'w', Mod: tea.ModCtrl}, {Code: tea.KeyHome}, {Code: tea.KeyBackspace}, {Code: tea.KeyDelete}} {
		in.edit(key)
	}
	if in.insert(strings.Repeat("x", maxAnswer)) {
		t.Error("an answer past the limit was taken")
	}
	if got := string(in.text); got != "дин two " {
		t.Errorf("got %q", got)
	}
}

func TestFrameKeepsItsWidthOverWideCharacters(t *testing.T) {
	for x := range 10 {
		f := newFrame(10, 1)
		f.put(0, 0, "状態の鍵だ")
		f.put(x, 0, "abc")
		if row := ansi.Strip(f.String()); ansi.StringWidth(row) != 10 || ansi.Cut(row, x, x+1) != "a" {
			t.Errorf("at %d: %q", x, row)
		}
	}
}

func TestComparisonJoinsBackends(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	lab := &labs.Lab{ID: "crash", Backends: []string{"local", "pg", "s3"}, Tools: []string{"terraform"}, Scenes: []labs.Scene{
		{ID: "kill", Steps: []labs.Step{{ID: "kill", Points: 1, Predictions: []labs.Question{{ID: "after", Compare: "After a crash"}}}}},
	}}
	for _, run := range [][2]string{{"s3", "Stuck"}, {"local", "Free"}} {
		store, err := progress.NoCourse.Open(lab, labs.Target{Backend: run[0], Tool: "terraform"})
		if err != nil {
			t.Fatal(err)
		}
		step := engine.StepStatus{ID: "kill", Passed: true, Points: 1, Predictions: []engine.QuestionStatus{{ID: "after", Measured: run[1]}}}
		attempt := engine.Attempt{Scene: "kill", Version: lab.For(store.Target()).Version("kill")}
		if err := store.Save(attempt, engine.Status{Steps: []engine.StepStatus{step}}); err != nil {
			t.Fatal(err)
		}
	}
	all, err := progress.NoCourse.All(lab)
	if err != nil {
		t.Fatal(err)
	}
	// A later lab measures the same on a backend that one of its scenes names.
	later := &labs.Lab{ID: "later", Backends: []string{"gcs"}, Tools: lab.Tools, Scenes: slices.Clone(lab.Scenes)}
	later.Scenes[0].States = []labs.State{{Backend: "consul"}}
	on := labs.Target{Backend: "gcs", Tool: "terraform"}
	card := progress.NewCard(later.For(on))

	d := newDocument(newLook(content.Plain), 80)
	writeComparison(d, play.Compare(later, on, card, []play.Runs{{Lab: lab, Stores: all}}), func(lab, backend string) string { return lab + " " + backend })
	got := strings.Join(strings.Fields(ansi.Strip(strings.Join(d.lines, " "))), " ")
	if c := play.Compare(later, on, card, nil); c != nil {
		t.Errorf("one backend is compared with itself: %+v", c)
	}
	for _, want := range []string{"│ local │ Free │ │ s3 │ Stuck │ ╰", "│ After a crash │", "To measure pg: `crash pg`"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestOnlyCopiesOfAStateShouldAgree(t *testing.T) {
	cache := checks.Objects{"cloud_cache.a": {"size": "small"}}
	for _, c := range []struct{ name, lineage, want string }{
		{"shop", "other", "✓ in shop"},
		{"a-long-name", "other", "✓ in sync"},
		{"shop", "same", "◐ shop only"},
		{"a-long-name", "same", "◐ in 1 of 2"},
	} {
		inv := inventory{play.NewCloud(checks.Facts{Cloud: cache, States: []checks.State{
			{ID: c.name, Exists: true, Lineage: "same", Objects: cache}, {ID: "second", Exists: true, Lineage: c.lineage},
		}})}
		if mark, words, _ := inv.verdict(newLook(content.Plain), inv.Objects[0]); mark+" "+words != c.want {
			t.Errorf("got %s %s, want %s", mark, words, c.want)
		}
	}
}

func TestOnlyANearMissIsWorthARow(t *testing.T) {
	request := checks.Condition{Request: &checks.Requested{Matches: []string{"lease"}}}
	for _, c := range []checks.Condition{request, {Ran: &checks.Ran{}}, {Running: &checks.Alive{}}} {
		if v := c.Test(checks.Facts{}, 0); !v.Untried() {
			t.Errorf("%q is shown", v.Missing)
		}
	}
	if v := request.Test(checks.Facts{Requests: []checks.Request{{Text: "GET"}}}, 0); v.Untried() {
		t.Errorf("%q is hidden", v.Missing)
	}
}
