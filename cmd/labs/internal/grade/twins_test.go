package grade

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func twinsIn(t *testing.T, results ...Result) map[string][]string {
	t.Helper()
	spool, err := NewSpool(100, Shard{})
	if err != nil {
		t.Fatal(err)
	}
	defer spool.Close()
	for _, r := range results {
		r.Outcome, r.Digest = Passed, "same"
		if err := spool.Add(r); err != nil {
			t.Fatal(err)
		}
	}
	found := map[string][]string{}
	for r, err := range spool.All() {
		if err != nil {
			t.Fatal(err)
		}
		if len(r.Twins) > 0 {
			found[r.File] = r.Twins
		}
	}
	return found
}

func TestTwinsHaveOneOriginAndTwoNames(t *testing.T) {
	got := twinsIn(t,
		Result{File: "isil", Learner: "Işıl Öz", Origin: "1"}, Result{File: "again", Learner: " IŞIL  O\u0308Z", Origin: "1"},
		Result{File: "chance", Learner: "Bo", Origin: "2"}, Result{File: "copy", Learner: "Cy", Origin: "1"},
	)
	want := map[string][]string{"isil": {"copy"}, "again": {"copy"}, "copy": {"again", "isil"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnesOwnCopiesHideNoTwin(t *testing.T) {
	class := []Result{{File: "z", Learner: "Zed"}}
	for i := range 3 * maxTwins {
		class = append(class, Result{File: fmt.Sprint("a", i), Learner: "Ada"})
	}
	if got := twinsIn(t, class...); len(got) != len(class) || len(got["z"]) != maxTwins {
		t.Errorf("got %v", got)
	}
}

func TestPartnersAreNotTwinsIfBothSaySo(t *testing.T) {
	got := twinsIn(t,
		Result{File: "ada", Learner: "Ada", Partners: []string{"BO"}}, Result{File: "bo", Learner: "Bo", Partners: []string{"Ada"}},
		Result{File: "cy", Learner: "Cy", Partners: []string{"Ada"}},
	)
	if diff := cmp.Diff(map[string][]string{"ada": {"cy"}, "bo": {"cy"}, "cy": {"ada", "bo"}}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
