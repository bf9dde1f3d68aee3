package engine

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

const deployed = `[{id: deploy, checks: [{label: deployed, state: {outputs: {release: "2"}}}]}]`

func hooked(n int) func(world.Terminal) bool {
	return func(t world.Terminal) bool { return t.Hooks >= n && t.At == world.AtShell }
}

func (p player) wantRecorded(want ...string) {
	p.t.Helper()
	if diff := cmp.Diff(want, p.recorded()); diff != "" {
		p.t.Errorf("recorded (-want +got):\n%s", diff)
	}
}

func (p player) wantComplete() {
	p.t.Helper()
	if status := p.Status(); !status.Complete() {
		p.t.Fatalf("the scene is not complete: %+v", status.Steps)
	}
}

func TestLinesAreRecordedAsBashAcceptedThem(t *testing.T) {
	p := newPlayer(t, deployed)
	p.keys("A", "cat mai\t\r", hooked(3))
	p.keys("A", "wrong\x15 echo hw\x7fé\r", hooked(5))
	p.keys("A", "\x1b[A\r", hooked(7))
	p.keys("A", "never mind\x03", hooked(8))
	p.keys("A", "\x1b[200~echo one\necho '{{two}}'\x1b[201~\r", at(world.AtShell))
	p.keys("A", "cat > r.auto.tfvars <<EOF\rrelease = 2\rEOF\r", at(world.AtShell))
	p.keys("A", "for i in 1; do\rterraform apply\rdone\r", at("prompt"))
	p.keys("A", "no\x7f\x7fyes\r", at(world.AtShell))
	p.wantRecorded(
		"A$ cat main.tf ", "A$  echo hé", "A$  echo hé", "A$ echo one", "A$ echo '{{braces}}two}}'",
		"A$ cat > r.auto.tfvars <<EOF\nrelease = 2\nEOF", "A$ for i in 1; do\nterraform apply\ndone", "A: type yes")
	p.wantComplete()
	p.replaysAlike()
}

func TestTypingAheadIsRecordedOnce(t *testing.T) {
	p := newPlayer(t, deployed)
	if err := p.driver.Perform(t.Context(), labs.Action{In: "A", Run: "gate g; terraform apply -var release=2"}); err != nil {
		t.Fatal(err)
	}
	p.Input("A", []byte("yes\rterraform output\r"))
	p.sh("B", "gate open g")
	p.keys("A", "", func(t world.Terminal) bool { return t.Ended == 2 })
	p.wantRecorded("A$ gate g; terraform apply -var release=2", "A: type yes", "B$ gate open g", "A$ terraform output")
	p.wantComplete()
	p.replaysAlike()
}

func TestNothingTypedWithEchoOffIsKept(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.keys("A", "read -s password\r", at(world.AtInput))
	p.keys("A", "hunter2\r", at(world.AtShell))
	p.keys("A", "stty raw -echo; head -c 8 >/dev/null; stty sane\r", at(world.AtInput))
	p.keys("A", "hunter3\r", at(world.AtShell))
	p.sh("B", "stty -echo")
	p.keys("B", "echo hunter4\r", hooked(5))
	if got := p.output("A", "echo $password"); got != "hunter2" {
		t.Fatalf("the program got %q", got)
	}
	if stored, _ := json.Marshal(p.Attempt()); strings.Contains(string(stored), "hunter") {
		t.Errorf("stored %s", stored)
	}
}

func TestEditsAreReplayedWithoutTheEditor(t *testing.T) {
	p := newPlayer(t, deployed)
	p.keys("B", "terraform state pull | tee copy.json | less\r", at(world.AtEditor))
	p.keys("A", "vim r.auto.tfvars && terraform apply\r", at(world.AtEditor))
	p.keys("A", "irelease = 2\x1b:wq\r", at("prompt"))
	p.keys("A", "yes\r", at(world.AtShell))
	p.wantRecorded("B$ terraform state pull | tee copy.json | less", "A$ vim r.auto.tfvars && terraform apply", "write r.auto.tfvars", "A: type yes")
	p.wantComplete()
	p.replaysAlike()
}

func TestANestedShellIsReplayed(t *testing.T) {
	p := newPlayer(t, deployed)
	p.keys("A", "bash --norc\r", at(world.AtInput))
	p.keys("A", "terraform apply -var release=3\x7f2\r", at("prompt"))
	p.keys("A", "yes\r", at(world.AtInput))
	p.keys("A", "\x04", at(world.AtShell))
	p.wantComplete()
	p.replaysAlike()
}

func TestValuesOfOneRunBecomeReferences(t *testing.T) {
	p := newPlayer(t, `[
      {id: stop, checks: [{label: stopped, lock: {holder: stopped}}],
       questions: [{id: id, ask: ID, answer: "{{lock.ID}}"}, {id: who, ask: Who, answer: "{{lock.Who}}"}]},
      {id: unlock, checks: [{label: tried, ran: {command: force-unlock, lock_id: right}}]}]`)
	p.hold()
	p.sh("B", "cd {{workspace}}; kill -19 {{lock.pid}}")
	lock := p.Status().Lock
	p.do(labs.Action{Answer: "id", Text: ` "` + strings.ToUpper(lock.Info.ID) + `",`})
	p.do(labs.Action{Answer: "who", Text: lock.Info.Who})
	p.sh("B", "terraform force-unlock -force "+lock.Info.ID)
	p.wantRecorded("A$ terraform apply -var release=2", "B$ cd {{workspace}}; kill -19 {{lock.pid}}",
		`answer id:  "{{lock.ID}}",`, "answer who: {{who}}", "B$ terraform force-unlock -force {{lock.ID}}")
	p.wantComplete()
	p.replaysAlike()
}

func TestAReplayWaitsOutWhatTheLearnerWaitedOut(t *testing.T) {
	p := newPlayer(t, `[{id: expire, checks: [{label: expired, ran: {queued: true, refused: true}}]},
      {id: queue, checks: [{label: queued, ran: {queued: true, exit: 0}}]}]`)
	p.hold()
	p.do(labs.Action{In: "B", Run: "terraform plan -lock-timeout 1500ms", Until: "done"})
	p.do(labs.Action{In: "B", Run: "terraform plan -lock-timeout=1m", Until: "waiting_for_lock"})
	p.do(labs.Action{In: "A", Type: "no"})
	p.wantComplete()
	p.replaysAlike()
}

func TestAnAnswerCannotPointAtTheAnswer(t *testing.T) {
	r := openRunner(t, `[{id: ask, checks: [{label: ran, ran: {command: plan}}], questions: [{id: exit, ask: Exit, answer: "{{ran.exit}}"}]}]`, onLocal)
	for text, want := range map[string]bool{"0": true, "1": false, "{{B.exit}}": false} {
		replay, err := r.Replay(t.Context(), Attempt{Scene: "test", Actions: []labs.Action{
			{In: "B", Run: "terraform plan"}, {Answer: "exit", Text: text},
		}})
		if err != nil || replay.Status.Complete() != want {
			t.Errorf("answering %s: %+v, %v", text, replay.Status.Steps, err)
		}
	}
}

func TestADivergedReplayKeepsItsPoints(t *testing.T) {
	r := openRunner(t, `[{id: hold, checks: [{label: held, lock: {holder: prompt}}]}, {id: plan, checks: [{label: ran, ran: {command: plan}}]}]`, onLocal)
	replay, err := r.Replay(t.Context(), Attempt{Scene: "test", Actions: []labs.Action{
		{In: "A", Run: "terraform apply -var release=2"}, {In: "A", Run: "terraform plan"},
	}})
	if err != nil || replay.Status.Points() != 1 || !strings.Contains(replay.Diverged, "action 2") {
		t.Errorf("got %d points, diverged %q, error %v", replay.Status.Points(), replay.Diverged, err)
	}
}

func TestAShellThatStartsDuringALookIsStillRecorded(t *testing.T) {
	p := newPlayer(t, neverDone)
	go func() {
		for t.Context().Err() == nil {
			p.world.Look()
		}
	}()
	var want []string
	for i := range 15 {
		p.keys("A", "exit\r", hooked(4*i+3))
		p.sh("A", "gate open g")
		want = append(want, "A$ exit", "A$ gate open g")
	}
	p.wantRecorded(want...)
}

func TestAnEditFoundAsAnEditorStartsLeavesItOpen(t *testing.T) {
	t.Parallel()
	r := openRunner(t, `[{id: saved, checks: [{label: saved, file: {path: taken, contains: [message]}}]}]`, onLocal)
	replayed, err := r.Replay(t.Context(), Attempt{Scene: "test", Actions: []labs.Action{
		{In: "A", Run: "nano draft; cp draft taken"},
		{Write: "draft", Text: "template", After: []labs.Moment{{In: "A", At: "busy"}}},
		{Write: "draft", Text: "message", After: []labs.Moment{{In: "A", At: "editor"}}},
		{After: []labs.Moment{{In: "A", At: "shell"}}},
	}})
	if err != nil || !replayed.Status.Complete() {
		t.Errorf("%v %s: %+v", err, replayed.Diverged, replayed.Status.Steps)
	}
}
