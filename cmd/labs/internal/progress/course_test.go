package progress

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/statelabs/statelabs/engine"
)

func TestWorkCarriesOverToACourseUntilARestart(t *testing.T) {
	alone, lab := fresh(t), sampleLab()
	attempt := engine.Attempt{Scene: "one", Edition: lab.For(local()).Edition("one")}
	must(t, alone.Save(attempt, standing(3, false)))
	points := func(c Course) int {
		s, err := c.Open(lab, local())
		must(t, err)
		scene, _ := s.Scene("one")
		return scene.Points()
	}

	acme, err := Course("Locks at Acme").Open(lab, local())
	must(t, err)
	// Stored progress is found by this path, so it must never change.
	_, err = os.Stat(filepath.Join(os.Getenv("XDG_STATE_HOME"), "labs/progress/course-786bc9d6401df6d2/sample.local.terraform.json"))
	must(t, err)
	must(t, acme.Save(attempt, standing(5, true)))
	if own, renamed := points(NoCourse), points("Renamed"); own != 3 || renamed != 5 {
		t.Errorf("the lab alone has %d points, and a renamed course %d", own, renamed)
	}

	must(t, acme.Restart())
	if got := points("Locks at Acme"); got != 0 {
		t.Errorf("after a restart it has %d points", got)
	}
}
