package engine

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/statelabs/statelabs/labs"
)

// toolless starts the one scene of a lab that needs no Terraform.
func toolless(t *testing.T, scene string) player {
	t.Helper()
	lab, err := labs.Load(fstest.MapFS{"lab.yaml": {Data: []byte("format: 1\nid: test\ntitle: Test\ntools: none\nscenes:\n  - id: test" + scene)}}, "test")
	if err != nil {
		t.Fatal(err)
	}
	r, err := Open(t.Context(), Config{Lab: lab, Target: labs.Target{Backend: "local", Tool: labs.NoTool}, ToolPath: "/no/such/file"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return startScene(t, r)
}

func (p player) wantMissing(step int, want string) {
	p.t.Helper()
	if got := p.Status().Steps[step].Checks[0]; got.Passed || !strings.Contains(got.Missing, want) {
		p.t.Fatalf("the check should miss %q, and is %+v", want, got)
	}
}

func TestAShellCheckSeesAProgramThatIsStillWaiting(t *testing.T) {
	p := toolless(t, `
    never:
      - id: torn
        why: The script and the file were seen at different moments.
        if: [{shell: test -e held}, {file: {path: held, exists: false}}]
    steps:
      - id: hold
        checks:
          - {id: owner, label: held, shell: {run: cat held, prints: ada, omits: bob}}
        questions: [{id: who, ask: "Who?", answer: "{{owner.output}}"}]
      - id: release
        checks: [{label: free, shell: {run: test -e held, exit: 1}}]`)
	p.wantMissing(0, "No such file")
	p.sh("A", "echo ada bob > held")
	p.wantMissing(0, "still contains `bob`")
	p.do(labs.Action{In: "A", Run: "echo ada > held; gate g; rm held; for i in {1..5000}; do :; done", Until: "gate"})
	p.wantMissing(1, "`test -e held` should exit 1, and exits 0")
	p.do(labs.Action{Answer: "who", Text: "ada"})
	p.sh("B", "gate open g")
	p.wantComplete()
	p.replaysAlike()
}

func TestAShellCheckDoesNotFindItself(t *testing.T) {
	p := toolless(t, `
    steps: [{id: find, checks: [{label: found, shell: "pgrep -f 'sleep 4242'"}]}]`)
	p.sh("A", "true")
	p.wantMissing(0, "exits 1")
	p.sh("A", "sleep 4242 & until pgrep -x sleep; do :; done")
	p.wantComplete()
}

func TestAShellCheckKeepsOnlyTheStartOfAFlood(t *testing.T) {
	p := toolless(t, `
    steps: [{id: flood, checks: [{label: flood, shell: {run: "seq 1000000; exit 7", exit: 7, prints: "12", omits: "999999"}}]}]`)
	p.wantComplete()
}

func TestAShellCheckCanAskTerraformUnrecorded(t *testing.T) {
	p := newPlayer(t, `[{id: ask, checks: [{label: two, shell: {run: terraform output -raw release, prints: "2"}}]}]`)
	p.wantMissing(0, "does not contain `2`")
	p.sh("A", "terraform apply -auto-approve -var release=2")
	p.wantComplete()
	if n := len(p.commands()); n != 1 {
		t.Errorf("%d commands were recorded, and the learner ran one", n)
	}
}

func TestACheckHasItsOwnWordsOrQuotesNoPassword(t *testing.T) {
	p := toolless(t, `
    steps:
      - id: keep
        checks:
          - {label: kept, shell: "cat typed; false"}
          - {id: worded, label: made, missing: Nothing is made yet., file: {path: made}}`)
	p.do(labs.Action{In: "A", Run: "read -rs secret; echo it is $secret > typed", Until: "prompt"})
	p.keys("A", "Tr0ub4dor&3\r", at("shell"))
	p.sh("A", "true")
	checks := p.Status().Steps[0].Checks
	if got := checks[0].Missing; !strings.HasPrefix(got, "it is ") || strings.Contains(got, "Tr0ub4dor") {
		t.Errorf("the check says %q", got)
	}
	if got := checks[1].Missing; got != "Nothing is made yet." {
		t.Errorf("the worded check says %q", got)
	}
}
