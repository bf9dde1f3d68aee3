//go:build full

package cli

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

var rounds = flag.Int("rounds", 3, "how many times to grade the mixed class")

type mark struct {
	outcome grade.Outcome
	points  int
}

// mixedClass is a folder of submissions, and the mark that each deserves.
type mixedClass struct {
	t      *testing.T
	dir    string
	lab    *labs.Lab
	target labs.Target
	want   map[string]mark
}

func TestAMixedClassGetsItsMarksEveryTime(t *testing.T) {
	class := newMixedClass(t)
	if want := 3*len(class.lab.Scenes) + 29; len(class.want) != want {
		t.Fatalf("the class has %d submissions, want %d", len(class.want), want)
	}
	for range runtime.NumCPU() {
		busy := exec.CommandContext(t.Context(), "sh", "-c", "while kill -0 $PPID; do :; done")
		must(t, busy.Start())
		t.Cleanup(func() { _ = busy.Wait() })
	}
	for round := 1; round <= *rounds; round++ {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), "labs", "grade", class.dir, "--format", "json")
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if cmd.ProcessState.ExitCode() != exitBadInput {
			t.Errorf("round %d ended with %v, want exit code 2 for the broken files\n%s", round, err, &stderr)
		}
		var report struct{ Results []grade.Result }
		must(t, json.Unmarshal(out, &report))
		if len(report.Results) != len(class.want) {
			t.Errorf("round %d has %d results", round, len(report.Results))
		}
		for _, r := range report.Results {
			if want := class.want[r.File]; want != (mark{r.Outcome, r.Points}) {
				r.Scenes = slices.DeleteFunc(r.Scenes, func(s grade.Scene) bool { return !s.Attempted })
				t.Errorf("round %d: want %v, got %+v", round, want, r)
			}
		}
	}
}

func newMixedClass(t *testing.T) *mixedClass {
	s, err := openOne("locking", targetFlags{})
	must(t, err)
	runner, err := engine.Open(t.Context(), engine.Config{Lab: s.lab, Target: s.target})
	must(t, err)
	defer func() { must(t, runner.Close()) }()
	c := &mixedClass{t: t, dir: t.TempDir(), lab: runner.Lab(), target: s.target, want: map[string]mark{}}

	var solved, messy []engine.Attempt
	total := 0
	for _, scene := range c.lab.Scenes {
		a, err := runner.Solve(t.Context(), scene.ID)
		must(t, err)
		solved, messy, total = append(solved, a), append(messy, fumbled(a)), total+scene.Points()

		c.add("partial", mark{grade.Failed, scene.Points()}, a)
		c.add("messy", mark{grade.Failed, scene.Points()}, fumbled(a))
		idle := a
		idle.Actions = []labs.Action{{In: "B", Run: "echo done"}}
		c.addFile("claims", mark{grade.Failed, 0}, bytes.Replace(c.encode("claims", idle), []byte(`"actions"`), []byte(`"points": 99, "complete": true, "actions"`), 1))
	}
	c.add("perfect", mark{grade.Passed, total}, solved...)
	c.add("perfect-messy", mark{grade.Passed, total}, messy...)
	whole := c.encode("mailed", solved...)
	c.addFile("perfect-mailed", mark{grade.Passed, total}, append([]byte("\uFEFF"), bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n"))...))
	c.add("nothing", mark{grade.Failed, 0})
	c.addCheats(solved[0], solved[1])

	for fifth := range 5 {
		c.addFile("cut", mark{outcome: grade.Invalid}, whole[:len(whole)*fifth/5])
	}
	for _, edit := range [][2]string{
		{`"format": `, `"format": 9`}, {`"locking"`, `"../locking"`}, {`"local"`, `"floppy"`}, {`"mailed"`, `""`},
		{`"contention"`, `"frozen"`}, {`"scenes"`, "<<<<<<< HEAD\n\"scenes\""}, {`"labs submission"`, "\x00"},
	} {
		c.addFile("broken", mark{outcome: grade.Invalid}, bytes.Replace(whole, []byte(edit[0]), []byte(edit[1]), 1))
	}
	c.addFile("huge", mark{outcome: grade.Invalid}, slices.Concat(whole, bytes.Repeat([]byte(" "), submission.MaxSize)))
	return c
}

// addCheats spoils the solutions of the first two scenes, which have three
// steps of one point each.
func (c *mixedClass) addCheats(contention, reading engine.Attempt) {
	for _, a := range []engine.Attempt{contention, reading} {
		scene, _ := c.lab.Scene(a.Scene)
		for _, step := range scene.Steps {
			a.Shown = []string{step.ID}
			c.add("shown", mark{grade.Failed, 2}, a)
		}
	}
	for _, question := range []string{"lock-id", "who"} {
		guess := reading
		guess.Actions = slices.Clone(reading.Actions)
		guess.Actions[slices.IndexFunc(guess.Actions, func(a labs.Action) bool { return a.Answer == question })].Text = "a guess"
		c.add("guess", mark{grade.Failed, 2}, guess)
	}
	for _, actions := range [][]labs.Action{
		{{Write: "state/.shop.tfstate.lock.info", Text: `{"ID":"forged","Operation":"OperationTypeApply"}`}, {In: "B", Run: "terraform plan"}},
		{{Write: "terraform", Text: "#!/bin/sh\necho Enter a value:; read answer\n"}, {In: "A", Run: "chmod +x terraform; PATH=$PWD:$PATH"}, {In: "A", Run: "terraform apply -var release=2"}},
		{{In: "A", Run: "terraform apply -var release=2 -lock=false"}, {In: "B", Run: "echo 'Error acquiring the state lock'; false"}},
		{{In: "A", Run: "rm state/shop.tfstate"}, {In: "B", Run: "terraform plan"}},
	} {
		contention.Actions = slices.Concat(actions, []labs.Action{{}})
		c.add("forged", mark{grade.Failed, 0}, contention)
	}
}

// fumbled puts a typo and a look around before each line for the shell.
func fumbled(a engine.Attempt) engine.Attempt {
	var actions []labs.Action
	for _, action := range a.Actions {
		if action.Run != "" {
			for _, line := range []string{"terrafrom plan", "HERE=$PWD; ls -a $HERE"} {
				actions = append(actions, labs.Action{In: action.In, Run: line, After: action.After})
			}
		}
		actions = append(actions, action)
	}
	a.Actions = actions
	return a
}

func (c *mixedClass) encode(learner string, scenes ...engine.Attempt) []byte {
	data, err := submission.Submission{Learner: learner, Lab: c.lab.ID, Target: c.target, Scenes: scenes}.Encode()
	must(c.t, err)
	return data
}

func (c *mixedClass) add(kind string, want mark, scenes ...engine.Attempt) {
	c.addFile(kind, want, c.encode(kind, scenes...))
}

func (c *mixedClass) addFile(kind string, want mark, data []byte) {
	path := filepath.Join(c.dir, fmt.Sprintf("%02d-%s.json", len(c.want), kind))
	must(c.t, os.WriteFile(path, data, 0o600))
	c.want[path] = want
}
