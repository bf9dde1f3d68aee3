package board

import (
	"net/http"
	"testing"
	"time"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
)

func TestTwoOpenLabsShareOneSteadyRow(t *testing.T) {
	for name, second := range map[string]class.Course{"two labs": drill, "one lab twice": locking} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, t.TempDir())
			one := class.Report{Run: "one", Name: "Ada", Course: locking, Standing: at("hold")}
			two := class.Report{Run: "two", Name: "Ada", Course: second, Standing: at("other")}
			expect := func(why, step string, hand bool, reports ...class.Report) {
				t.Helper()
				for _, report := range reports {
					r.report("ada", report)
					if rows := r.view().Rows; len(rows) != 1 || rows[0].Step != step || rows[0].Hand != hand || rows[0].Left {
						t.Fatalf("%s, after a report from %s, the rows are %+v", why, report.Run, rows)
					}
				}
			}
			r.report("ada", one)
			expect("with a second opened", "other", false, two, one, two, one)
			one.Standing = at("collide")
			expect("with work in the first", "collide", false, one, two, one, two)
			one.Hand, two.Standing = "up", at("further")
			expect("with a hand up in the first", "collide", true, one, two, one, two)

			two.Hand = "also up"
			r.report("ada", two)
			if status, body := r.do(request("POST", "api/v1/lower/"+r.view().Rows[0].ID, r.record.Secret, "", nil)); status != http.StatusOK {
				t.Fatal(body)
			}
			for _, report := range []class.Report{one, two} {
				if reply := r.report("ada", report); reply.Lowered != report.Hand || r.view().Hands != 0 {
					t.Errorf("the hand in %s is still up: %+v", report.Run, reply)
				}
			}
			two.Left = true
			expect("with the second closed", "collide", false, two, one)
		})
	}
}

func TestALabThatFallsSilentGivesUpTheRow(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.report("ada", class.Report{Run: "killed", Name: "Ada", Course: drill, Hand: "up"})
	r.pass(offlineAfter + time.Second)
	r.report("ada", class.Report{Run: "alive", Name: "Ada", Standing: at("hold")})
	if row := r.view().Rows[0]; row.Course != locking || row.Hand || row.Offline {
		t.Errorf("the row is %+v", row)
	}
}
