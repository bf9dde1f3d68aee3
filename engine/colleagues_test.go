package engine

import (
	"strings"
	"testing"

	"github.com/statelabs/statelabs/labs"
)

func TestAColleagueAnswersFromTheStateOfTheirRun(t *testing.T) {
	p := startScene(t, openScene(t, `
    setup:
      - {run: terraform init}
      - {in: bob, run: "true"}
      - run: ask --define bob in=bob says=Idle. prompt=Thinking. running=Working. stopped=Frozen. done=Finished. failed=Broken.
    steps: `+neverDone, map[string]string{"main.tf": testConfig}, onLocal))
	for _, c := range []struct {
		action labs.Action
		want   string
	}{
		{labs.Action{In: "bob", Run: "true"}, "Idle."},
		{labs.Action{In: "bob", Run: "terraform apply -var slow=true", Until: "prompt"}, "Thinking."},
		{labs.Action{In: "bob", Type: "yes", Until: "gate"}, "Working."},
		{labs.Action{In: "A", Run: "kill -STOP {{lock.pid}}"}, "Frozen."},
		{labs.Action{In: "A", Run: "kill -CONT {{lock.pid}}; gate open slow"}, "Finished."},
		{labs.Action{In: "bob", Run: "terraform nonsense", Until: "done"}, "Broken."},
	} {
		p.do(c.action)
		p.says("A", "ask Bob, is that your lock", "Bob: "+c.want)
	}
}

func TestAskingSetsOffACue(t *testing.T) {
	p := startScene(t, openScene(t, `
    setup:
      - {run: terraform init}
      - {in: bob, run: terraform apply, until: prompt}
      - {run: ask --define bob says=Soon. && ask bob}
    cues:
      - {if: {request: {matches: [ask bob again]}}, do: [{in: bob, type: "no"}]}
    steps: [{id: free, checks: [{label: free, lock: {status: free}}]}]`, map[string]string{"main.tf": testConfig}, onLocal))
	p.sh("A", "ask bob")
	if p.Status().Complete() {
		t.Fatal("the learner's first question counted as a repeat")
	}
	p.sh("A", "ask bob")
	if !p.Status().Complete() {
		t.Fatal("Bob did not let go")
	}
	p.replaysAlike()
}

func TestAskExplainsMistakes(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.says("A", "ask", "This scene has nobody to ask.")
	p.says("A", "ask --define bob says=Hi", "run it in a hidden terminal")
	for _, c := range [][2]string{
		{"ask --define", "give a name"},
		{"ask --define Bob says=Hi", "lower-case letters"},
		{"ask --define bob", "needs says=TEXT"},
		{"ask --define bob say=Hi", `"say=Hi" is not one of its settings`},
		{"ask --define bob says=Hi done=Bye", "needs in=TERMINAL"},
		{"ask --define bob says=Hi in=laptop", `there is no terminal "laptop"`},
		{"ask --define bob says=" + strings.Repeat("x", 1001), "limit of 1000 characters"},
		{"ask --define bob says=Hi; ask carol", `nobody here is called "carol". You can ask: bob`},
		{"for n in {1..16}; do ask --define p$n says=Hi; done", "can have 16 colleagues"},
	} {
		p.says(setupTerminal, c[0], c[1])
	}
}
