package board

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// played is an attempt that runs one line. An older labs reports no points.
type played struct {
	scene, line string
	points      int
}

const unreported = -1

// send reports Ada's work, and checks that the board acknowledges it.
func (r *rig) send(run string, c class.Course, sitting labs.Sitting, tries ...played) string {
	r.t.Helper()
	o, err := r.outlines.of(c)
	must(r.t, err)
	sub := submission.Submission{Learner: "Ada", Lab: c.Lab, Target: c.Target, Sitting: sitting}
	for _, t := range tries {
		a := engine.Attempt{Scene: t.scene, Version: o.lab.Version(t.scene), Actions: []labs.Action{{In: "A", Run: t.line}}}
		if t.points != unreported {
			a.ID, a.Seen = run, []engine.Claim{{Step: "any", Points: t.points}}
		}
		sub.Scenes = append(sub.Scenes, a)
	}
	data, err := sub.Encode()
	must(r.t, err)
	if reply := r.report("ada", class.Report{Run: run, Name: "Ada", Course: c, Submission: string(data)}); reply.Holds != class.Digest(data) {
		r.t.Errorf("the board does not acknowledge %v", tries)
	}
	return class.Digest(data)
}

// expectWork checks the lines in the graded file, and then in each earlier copy.
func (r *rig) expectWork(graded string, earlier ...string) {
	r.t.Helper()
	lines := func(texts []string) (all []string) {
		for _, text := range texts {
			sub, err := submission.Decode([]byte(text))
			must(r.t, err)
			var ran []string
			for _, a := range sub.Scenes {
				ran = append(ran, a.Actions[0].Run)
			}
			all = append(all, strings.Join(ran, " "))
		}
		return slices.Sorted(slices.Values(all))
	}
	must(r.t, r.folder.write(earlierDir+"/.keep", nil))
	got := append(lines(collected(r.t, r.folder.dir)), lines(collected(r.t, filepath.Join(r.folder.dir, earlierDir)))...)
	if diff := cmp.Diff(append([]string{graded}, earlier...), got); diff != "" {
		r.t.Error(diff)
	}
}

func TestTheGradedFileHoldsEachScenesBestAttempt(t *testing.T) {
	dir := t.TempDir()
	r, all := newRig(t, dir), labs.Sitting{}
	r.send("first", locking, all, played{"contention", "finished", 3}, played{"wait", "waited", 2})
	sent := r.send("restarted", locking, all, played{"contention", "begun", 1})
	r.expectWork("finished waited")

	r.Close()
	r = newRig(t, dir)
	if reply := r.report("ada", class.Report{Run: "restarted", Name: "Ada"}); reply.Holds != sent {
		t.Error("a restarted board asks for merged work again")
	}
	r.send("restarted", locking, all, played{"contention", "equalled", 3})
	r.expectWork("equalled waited")
}

func TestWorkOfUnknownWorthIsCopiedBeforeItIsReplaced(t *testing.T) {
	r, all := newRig(t, t.TempDir()), labs.Sitting{}
	r.send("first", locking, all, played{"contention", "begun", unreported})
	r.send("first", locking, all, played{"contention", "finished", unreported})
	r.expectWork("finished")
	r.send("second", locking, all, played{"contention", "longer-but-worse", unreported})
	r.send("third", locking, all, played{"contention", "upgraded", 1})
	r.expectWork("upgraded", "finished", "longer-but-worse")

	for i := range 2 * maxEarlier {
		r.send(fmt.Sprint(i), locking, all, played{"contention", fmt.Sprint(i), unreported})
	}
	if n := len(collected(t, r.folder.path(earlierDir))); n != maxEarlier {
		t.Errorf("there are %d earlier copies", n)
	}
}

func TestOnlyScenesOfTheLatestDrawAreGraded(t *testing.T) {
	r, onCall := newRig(t, t.TempDir(), "on-call"), class.Course{Lab: "on-call", Target: labs.Target{Backend: "s3", Tool: "terraform"}}
	o, err := r.outlines.of(onCall)
	must(t, err)
	drawn := labs.Sitting{Seed: 1, Offered: o.lab.SceneIDs()}
	scene := o.lab.In(drawn).Scenes[0].ID
	other := drawn
	for slices.Contains(o.lab.In(other).SceneIDs(), scene) {
		other.Seed++
	}

	r.send("picked", onCall, labs.Sitting{Picked: scene}, played{scene, "practised", 4})
	r.send("drawn", onCall, drawn, played{scene, "finished", 3})
	r.send("same draw", onCall, drawn, played{scene, "begun", 1})
	r.expectWork("finished", "practised")
	r.send("new draw", onCall, other, played{o.lab.In(other).Scenes[0].ID, "another", 1})
	r.expectWork("another", "finished", "practised")
}
