package board

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/labs"
)

func TestWhoNeedsHelpComesFirst(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.report("gone", class.Report{Name: "Bo", Standing: at("hold")})
	r.pass(time.Hour)
	failed, missing := at("hold"), at("collide")
	failed.Failed, missing.Missing = "The state is gone.", []class.Need{{Label: "A plan is refused", Detail: "it exited 0"}}
	early := at("hold")
	early.Missing = missing.Missing
	r.report("a", class.Report{Name: "Al", Standing: early, StepSeconds: 299})
	r.report("q", class.Report{Name: "Cy", Standing: at("hold"), StepSeconds: 999, Hand: "1", Left: true})
	r.report("f", class.Report{Name: "Failed", Standing: failed, StepSeconds: 5})
	r.report("s", class.Report{Name: "Slow", Standing: missing, StepSeconds: 300})
	r.report("l", class.Report{Name: "Later", Standing: at("hold"), Hand: "1", HandSeconds: 10})
	r.report("w", class.Report{Name: "Waiting", Standing: at("hold"), Hand: "1", HandSeconds: 90})

	if got := r.names(); got != "Waiting Later Slow Failed Al Bo Cy" {
		t.Errorf("the order is %s", got)
	}
	v := r.view()
	if v.Learners != 7 || v.Hands != 2 || v.Stuck != 2 || v.Offline != 1 {
		t.Errorf("%d learners, %d hands, %d stuck and %d offline", v.Learners, v.Hands, v.Stuck, v.Offline)
	}
	if slow := v.Rows[2]; slow.SceneTitle != "Contention" || slow.StepSeconds != 300 || !cmp.Equal(slow.Missing, missing.Missing) {
		t.Errorf("the slow learner's row is %+v", slow)
	}
	if steps := v.Rooms[0].Scenes[0].Steps; steps[0].Here != 5 || steps[0].Stuck != 1 || steps[1].Here != 1 {
		t.Errorf("the steps are %+v", steps)
	}
}

func TestALoweredHandStaysDownUntilItIsRaisedAgain(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.report("ada", class.Report{Name: "Ada", Hand: "first"})
	if status, body := r.do(request("POST", "api/v1/lower/"+r.view().Rows[0].ID, r.record.Secret, "", nil)); status != http.StatusOK {
		t.Fatal(body)
	}
	if reply := r.report("ada", class.Report{Name: "Ada", Hand: "first"}); reply.Lowered != "first" || r.view().Hands != 0 {
		t.Errorf("the hand is still up: %+v", reply)
	}
	if r.report("ada", class.Report{Name: "Ada", Hand: "second"}); r.view().Hands != 1 {
		t.Error("it cannot be raised again")
	}
}

func TestTheFirstPredictionCounts(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.report("a", class.Report{Name: "A", Standing: predicting("Run as usual", "")})
	r.report("a", class.Report{Name: "A", Standing: predicting("Fail at once", "Fail at once")})
	r.report("a", class.Report{Name: "A", Course: drill})
	r.report("b", class.Report{Name: "B", Standing: predicting("Run as usual", "")})
	want := []bar{{"Run as usual", 2, false}, {"Fail at once", 0, true}, {"Wait for A to finish", 0, false}}
	if diff := cmp.Diff(want, r.view().Rooms[0].Predictions[0].Answers); diff != "" {
		t.Error(diff)
	}
}

func TestTheProjectorHasNoNamesAndNoAnswers(t *testing.T) {
	r := newRig(t, t.TempDir())
	const name = "zanzibar"
	everywhere := predicting(name, name)
	everywhere.Scene, everywhere.Step, everywhere.Failed = name, name, name
	everywhere.Missing, everywhere.Commands = []class.Need{{Label: name}}, []class.Command{{Line: name}}
	r.report("a", class.Report{Name: name, Standing: everywhere, Hand: name})
	for who, typed := range map[string]string{"b": name, "c": "1"} {
		r.report(who, class.Report{Name: name, Course: drill, Standing: class.Standing{Scene: "ticket", Step: "mend", Predictions: []class.Prediction{
			{Scene: "warm-up", ID: "exit", Given: typed, Measured: "1"},
			{Scene: "ticket", ID: "cause", Given: "It is dead", Measured: "It is dead"},
		}}})
	}

	var public overview
	var private instructorView
	shown, kept := r.get("api/v1/projector", r.projectorKey(), &public), r.get("api/v1/board", r.record.Secret, &private)
	for _, text := range []string{name, private.Rows[0].ID, "dead holder", "It is dead", "measured", "points"} {
		if strings.Contains(shown, text) || !strings.Contains(kept, text) {
			t.Errorf("only the instructor should get %q; the projector got %s", text, shown)
		}
	}
	if strings.Contains(shown+kept, r.record.Secret) {
		t.Error("a view holds the secret")
	}
	room := public.Rooms[1]
	if diff := cmp.Diff([]spread{{"Warm-up", "Count", "What will it exit with?", 2, []bar{{Text: "1", Count: 1}, {Text: "Other answers", Count: 1}}}}, room.Predictions); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]stepCount{{Title: "Step 1", Here: 2}}, room.Scenes[1].Steps); diff != "" {
		t.Error(diff)
	}
}

func TestADrillsRoomListsWhatWasDrawnInOrder(t *testing.T) {
	r := newRig(t, t.TempDir(), "on-call")
	o, err := r.outlines.of(onCall)
	must(t, err)
	drawn := o.lab.In(labs.Sitting{Seed: 42, Offered: o.lab.SceneIDs()}).SceneIDs()
	r.report("a", class.Report{Name: "A", Course: onCall, Standing: class.Standing{Scene: drawn[1], Drawn: drawn}})
	var got, want []string
	for _, scene := range r.view().Rooms[1].Scenes {
		got = append(got, scene.Title)
	}
	for _, id := range drawn {
		want = append(want, o.lesson.Scene(id).Title)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheLastReportIsDatedAfterARestart(t *testing.T) {
	for ending, want := range map[string]int{"stopped": 0, "killed": 20} {
		r := newRig(t, t.TempDir())
		for range 63 {
			r.pass(class.Heartbeat)
			r.report("a", class.Report{Name: "A", Standing: at("hold")})
		}
		if ending == "stopped" {
			r.Close()
		} else {
			r.folder.close()
		}
		again := newRig(t, r.folder.dir)
		again.pass(63 * class.Heartbeat)
		if got := again.view().Rows[0].SeenSeconds; got != want {
			t.Errorf("after a board was %s, the last report is %d seconds old, want %d", ending, got, want)
		}
	}
}
