package engine

import (
	"strings"
	"testing"

	"github.com/statelabs/statelabs/labs"
)

func TestARunsStatusFollowsItsProcess(t *testing.T) {
	p := startScene(t, openRunner(t, neverDone, on("http")))
	const slow = " terraform apply -auto-approve -no-color -var slow=true"
	start := func(line string) { p.do(labs.Action{In: "job", Run: line, Until: "gate"}) }
	ended := labs.Action{In: "job", Until: "done"}

	start("LABS_WHO=runner@ci-7 LABS_AGE=3h ci start 1" + slow)
	p.says("A", "ci list", "RUN STATUS RUNNER STARTED 1 running ci-7 3h00m ago")
	p.says("A", "ci logs 1", "terraform_data.slow[0]: Creating...")
	p.says("A", "ci logs 1 | tail -1", "Run 1 is still running.")
	if who := p.Facts().Lock().Info.Who; who != "runner@ci-7" {
		t.Errorf("the lock is %s's", who)
	}
	p.do(labs.Action{In: "job", Press: "ctrl-c", Until: "done"})
	p.says("A", "ci logs 1", "Run 1 was cancelled, and ended with exit code 1.")

	start("LABS_AGE=2h ci start 2" + slow)
	p.sh("A", "kill -9 {{lock.pid}}")
	p.do(ended)
	p.says("A", "ci logs 2", "Run 2 failed with exit code 137.")
	p.sh("A", "terraform force-unlock -force {{lock.ID}}")

	start("LABS_AGE=1h ci start 3" + slow)
	p.sh("A", "gate open slow")
	p.do(ended)
	p.says("A", "ci logs 3", "Apply complete!")

	p.do(labs.Action{In: "job", Run: `ci start 4 bash -c 'kill -9 $PPID'`, Until: "done"})
	p.says("A", "ci list", "4 lost ci just now 3 passed ci 1h00m ago 2 failed ci 2h00m ago 1 cancelled ci-7")
}

func TestALongLogKeepsItsEnd(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.do(labs.Action{In: "job", Run: "ci start 1 seq 100000 > /dev/null", Until: "done"})
	log := p.output("A", "ci logs 1")
	if !strings.HasSuffix(log, "\n100000\nRun 1 passed.") || len(log) > 257<<10 {
		t.Errorf("%d bytes, ending %q", len(log), log[max(0, len(log)-40):])
	}
}

func TestTracingRunsExplainsMistakes(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.says("A", "ci list", "No runs are on record.")
	p.says("A", "ci start 1 true", "run it in a hidden terminal")
	for _, c := range [][2]string{
		{"ci start 1", "needs a run and a command"},
		{"ci start 1 no-such-program", "give a program"},
		{"ci start ../1 true", "cannot name a run"},
		{"LABS_WHO=bob ci start 1 true", "names no runner"},
		{"LABS_AGE=old ci start 1 true", "make it a time"},
		{"ci start 1 false; echo exit=$?", "exit=1"},
		{"ci start 1 true", "already a run 1"},
		{"ci logs 2", `there is no run "2"; see ci list`},
		{"ci logs", "ci logs RUN"},
		{"ci cancel 1", "not one of its commands"},
		{"ci", "usage: ci list"},
		{"for n in {2..51}; do ci start $n true; done", "can have 50 runs"},
		// A scenario keeps its name.
		{"mkdir ci; touch ci/list.txt; echo listings=$(ci list | grep -c RUNNER)", "listings=0"},
	} {
		p.says(setupTerminal, c[0], c[1])
	}
}
