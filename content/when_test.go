package content

import (
	"strings"
	"testing"

	"github.com/statelabs/statelabs/internal/backends"
	"github.com/statelabs/statelabs/labs"
)

func TestPassagesFollowTheTableOfBackends(t *testing.T) {
	for _, b := range backends.All() {
		for condition, want := range map[string]bool{
			"backend: " + b.Name:                true,
			"lock: outlives_holder":             b.Lock.OutlivesHolder,
			"lock: not_forceable, shows_holder": !b.Lock.Forceable && b.Lock.ShowsHolder,
		} {
			p := parser{target: labs.Target{Backend: b.Name}}
			if shown := len(p.applicable("<!-- when "+condition+" -->\ntext\n<!-- end -->")) > 0; shown != want || len(p.problems) > 0 {
				t.Errorf("%s on %s: shown is %t, with problems %v", condition, b.Name, shown, p.problems)
			}
		}
	}
}

func TestAPassageCannotAskForAnImpossibleLock(t *testing.T) {
	for words, want := range map[string]string{"sticky": `unknown lock "sticky"`, "expires, never_expires": "no lock is both"} {
		var p parser
		if p.applicable("<!-- when lock: " + words + " -->\n<!-- end -->"); len(p.problems) != 1 || !strings.Contains(p.problems[0].Message, want) {
			t.Errorf("%s: got %v, want %s", words, p.problems, want)
		}
	}
}
