package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/statelabs/statelabs/engine/internal/replay"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

func TestNoiseChangesNoMark(t *testing.T) { playWithNoise(t, "local", 0, 7) }

// playWithNoise plays one scene of locking for each seed, with harmless noise
// round each action of its solution, and replays it in a sandbox.
func playWithNoise(t *testing.T, backend string, from, to uint64) {
	lab, err := labs.Open("locking")
	if err != nil {
		t.Fatal(err)
	}
	open := func(sandbox bool) *Runner {
		r, err := Open(t.Context(), Config{Lab: lab, Target: on(backend), Sandbox: sandbox})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = r.Close() })
		return r
	}
	live, grader := open(false), open(true)
	for seed := from; seed < to; seed++ {
		spec := live.lab.Scenes[seed%uint64(len(live.lab.Scenes))]
		t.Run(fmt.Sprintf("seed %d %s", seed, spec.ID), func(t *testing.T) {
			t.Parallel()
			s, err := live.Start(t.Context(), spec.ID, Display{})
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			defer func() {
				if t.Failed() {
					t.Log(s.transcript(replay.LearnerTerminals()...))
				}
			}()
			p := noisy{player{s, t}, rand.New(rand.NewPCG(seed, 0))}
			for i, step := range spec.Steps {
				for _, a := range step.Solution {
					p.fidget()
					if a.Run != "" {
						p.leavePager(a.In)
					}
					p.do(a)
				}
				p.fidget()
				p.answer(i)
			}
			p.wantComplete()
			p.replaysAlikeOn(grader)
		})
	}
}

type noisy struct {
	player
	random *rand.Rand
}

var harmlessLines = []string{
	"ls -la", "cat main.tf backend.tf", "terrafrom plan", "terraform paln", "terraform state list", "terraform output -json > out.json",
	"clear", "# a note", "echo )", "echo 'two\nlines' {{braces}}a}}", "(cd / && pwd)", "cd {{workspace}}", "pgrep -a terraform", "jobs; history 3",
	"echo {{lock.ID}} {{who}}", "ID={{lock.ID}}; echo $ID", "ps -p {{lock.pid}}", "V=$(terraform version); echo $V", "sleep 600 &",
	"cat > notes.txt <<EOF\n{{home}}\nEOF",
}

// fidget does up to two harmless things, in terminals that are idle.
func (p noisy) fidget() {
	p.t.Helper()
	for range p.random.IntN(3) {
		in := replay.LearnerTerminals()[p.random.IntN(2)]
		line, kind := harmlessLines[p.random.IntN(len(harmlessLines))], p.random.IntN(16)
		if p.world.Look().Terminals[in].At != world.AtShell {
			in = "B"
		}
		p.leavePager(in)
		before := p.world.Look().Terminals[in]
		if before.At != world.AtShell {
			continue
		}
		prompted := hooked(before.Hooks + 1)
		switch kind {
		case 0:
			p.keys(in, "\r", prompted)
		case 1:
			p.keys(in, "terraform destr", at(world.AtShell))
			p.keys(in, "\x03", prompted)
		case 2:
			p.sh(in, "echo again")
			p.keys(in, "\x1b[A\r", hooked(before.Hooks+4))
		case 3:
			p.keys(in, "less main.tf\r", at(world.AtEditor))
		case 4:
			p.keys(in, "exit\r", hooked(before.Hooks+2))
		case 5:
			p.keys(in, "\x04", prompted)
		case 6:
			p.keys(in, "cat\r", at(world.AtInput))
			p.keys(in, "yes\r", at(world.AtInput))
			p.keys(in, "\x03", prompted)
		case 7:
			p.keys(in, "bash --norc\r", at(world.AtInput))
			p.keys(in, "exit\r", prompted)
		default:
			if _, err := replay.Bind(labs.Action{Run: line}, p.value); err == nil {
				p.do(labs.Action{In: in, Run: line, Until: "done"})
			}
		}
	}
}

func (p noisy) leavePager(in string) {
	p.t.Helper()
	if p.world.Look().Terminals[in].At == world.AtEditor {
		p.keys(in, "q", at(world.AtShell))
	}
}

// answer gives a step's right answers, some after a wrong one.
func (p noisy) answer(step int) {
	p.t.Helper()
	p.mu.Lock()
	answers := p.judge.RightAnswers(p.spec.Steps[step].ID)
	p.mu.Unlock()
	for _, a := range answers {
		if p.random.IntN(2) == 0 {
			_ = p.Answer(a.Answer, "no idea") // a choice refuses it
		}
		if err := p.Answer(a.Answer, a.Text); err != nil {
			p.t.Fatal(err)
		}
	}
}

func (p noisy) replaysAlikeOn(grader *Runner) {
	p.t.Helper()
	replay, err := grader.Replay(p.t.Context(), p.Attempt())
	same := slices.EqualFunc(p.Status().Steps, replay.Status.Steps, func(a, b StepStatus) bool { return a.Passed == b.Passed && a.Points == b.Points })
	if err != nil || replay.Diverged != "" || !same {
		p.t.Errorf("replay: %v %s\n%+v\n%q\n%s", err, replay.Diverged, replay.Status.Steps, p.recorded(), replay.Transcripts)
	}
}
