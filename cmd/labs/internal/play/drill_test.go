package play

import (
	"slices"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/labs"
)

const drill = "../uitest/testdata/drill"

func (l *learner) finishDrill(answer string) *Scene {
	l.t.Helper()
	must(l.t, l.Answer(l.ready().Scene.Open().ID, answer))
	l.do(labs.Action{In: "A", Run: "echo ticket > closed"})
	return l.until("the reveal", func(v *View) bool { return v.Scene.Phase == Complete }).Scene
}

func TestARetryAfterTheRevealIsPractice(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	l := open(t, openLab(t, drill), true, Request{Scene: "blind"})
	if s := l.begin().Scene; s.Practice || !s.RetryCounts || s.Backend != "s3" {
		t.Errorf("the first attempt began as %+v", s)
	}
	if s := l.finishDrill("A dead run"); s.Ending.Points != 2 || s.RetryCounts {
		t.Errorf("the first attempt ended as %+v", s)
	}
	l.Retry()
	if s := l.finishDrill("A live run"); s.Ending.Points != 3 || !s.Practice {
		t.Errorf("the retry ended as %+v", s)
	}
	l.Next()
	must(t, l.Flush())
	if saved, _ := l.options.Store.Scene("blind"); saved.Points() != 2 || l.View().Score.Points != 2 {
		t.Errorf("%d points are saved and %d shown, want the first attempt's 2", saved.Points(), l.View().Score.Points)
	}
	notes, err := l.Notes()
	must(t, err)
	for _, want := range []string{"2 of 3 points", "(1 try): What holds it?", "Right answer: A live run. Look for the process.", "`closed`:\n\n```\nticket\n```"} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
	if strings.Contains(notes, "main.tf") {
		t.Errorf("the notes have a file that the learner did not write:\n%s", notes)
	}

	must(t, l.options.Store.Restart())
	if seen := l.options.Store.Seen(); !slices.Equal(seen, []string{"blind"}) {
		t.Errorf("after a restart, %v has been seen", seen)
	}
}

func TestADrillsOptionsChangeOrderBetweenAttemptsAndNotWithinOne(t *testing.T) {
	l := open(t, openLab(t, drill), false, Request{Scene: "blind"})
	l.begin()
	firsts := map[string]bool{}
	for shuffle := range uint64(20) {
		l.changeAttempt(func(a *attempt) { a.shuffle = shuffle })
		before := l.View().Scene.Open().Options
		l.changeAttempt(func(*attempt) {})
		if after := l.View().Scene.Open().Options; !slices.Equal(before, after) {
			t.Fatalf("%v became %v", before, after)
		}
		firsts[before[0]] = true
	}
	if len(firsts) != 2 {
		t.Errorf("only %v ever came first", firsts)
	}
}
