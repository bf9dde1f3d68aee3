package cli

import (
	"path/filepath"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

func TestSubmitAsksForAName(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	lab, err := openOne(tiny, targetFlags{})
	must(t, err)
	store, err := progress.NoCourse.Open(lab.lab, lab.target)
	must(t, err)
	must(t, store.Save(engine.Attempt{Scene: "first", Actions: []labs.Action{{In: "A", Run: "ls"}}}, engine.Status{}))

	for _, c := range []struct {
		name, keys, says, learner string
		code                      int
	}{
		{"answered", "Zoë Ng\r", "This is Zoë Ng's work", "Zoë Ng", exitDone},
		{"empty", "\r", "give it as --learner", "", exitBadInput},
		{"interrupted", "\x03", "interrupted", "", exitCouldNotCheck},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "work.json")
			s := onTerminal(t, "submit", tiny, "-o", path)
			s.await("Your name")
			_, err := s.tty.WriteString(c.keys)
			must(t, err)
			s.await(c.says)
			s.exits(c.code)
			if sub, err := submission.Read(path); sub.Learner != c.learner || (err == nil) != (c.code == exitDone) {
				t.Errorf("wrote the name %q (%v), want %q", sub.Learner, err, c.learner)
			}
		})
	}
}
