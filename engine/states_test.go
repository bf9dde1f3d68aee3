package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/replay"
	"github.com/statelabs/statelabs/labs"
)

func withBlock(id string) string { return strings.Replace(testConfig, "backend.block", "block."+id, 1) }

func lockIs(c checks.LockIs) checks.Condition { return checks.Condition{Lock: &c} }

func TestEachCopyLocksItsOwnState(t *testing.T) {
	p := startScene(t, openScene(t, `
    copies: {A: alice, B: bob}
    states: [{id: one, key: one.tfstate}, {id: two, backend: s3}]
    steps: [{id: both, checks: [{label: A, lock: {of: one, held_by: A}}, {label: B, ran: {command: force-unlock, exit: 0, before: {of: two, status: orphan}}}]}]`,
		map[string]string{"main.tf": withBlock("one"), "bob/main.tf": withBlock("two"), "shared.txt": "both"}, onLocal))
	p.says("B", "terraform init >/dev/null; cat shared.txt ../alice/shared.txt; ls ..", "bothboth")
	p.sh("A", "terraform init")
	p.hold()
	p.do(labs.Action{In: "B", Run: "terraform apply", Until: "prompt"})
	p.expect(lockIs(checks.LockIs{Of: "two", HeldBy: "B", Broken: new(false)}))
	p.do(labs.Action{In: "B", Press: "ctrl-z"})
	p.sh("B", "kill -9 {{lock.two.pid}}; fg")
	p.sh("B", "terraform force-unlock -force {{lock.two.ID}}")
	if !p.Status().Complete() {
		t.Fatalf("%+v", p.Status().Steps)
	}
	p.replaysAlike()
}

func TestAStateMovesToAnotherBackend(t *testing.T) {
	p := startScene(t, openScene(t, `
    states: [{id: old, backend: local}, {id: new}]
    setup: [{run: terraform init && terraform apply -auto-approve}]
    steps: [{id: look, checks: [{label: read, request: {matches: [from terraform_remote_state.STATES]}}]}]`,
		map[string]string{"main.tf": strings.Replace(testConfig, "{{backend.block}}", "", 1)}, on("pg")))
	p.do(labs.Action{Write: "main.tf", Text: withBlock("new")})
	p.do(labs.Action{In: "A", Run: "terraform init -migrate-state", Until: "prompt"})
	p.do(labs.Action{In: "A", Type: "yes", Until: "done"})
	p.expect(checks.Condition{State: &checks.StateIs{Of: "new", Has: []string{"terraform_data.web"}}})
	p.expect(checks.Condition{State: &checks.StateIs{Of: "old", Exists: new(false)}})
	p.expect(lockIs(checks.LockIs{Status: []checks.LockStatus{checks.Free}, Broken: new(false)}))
	if p.Status().Complete() {
		t.Fatal("Terraform's own query counts as a request")
	}
	p.says("B", `psql -Atc "SELECT name FROM terraform_remote_state.states"`, "default")
	if !p.Status().Complete() {
		t.Fatalf("%+v", p.Status().Steps)
	}
}

func TestLockingInATable(t *testing.T) {
	r := openScene(t, `
    states: [{backend: s3, table: true}]
    setup: [{run: terraform init && terraform apply -auto-approve}]
    steps: `+neverDone, map[string]string{"main.tf": testConfig}, on("s3"))
	// The second scene starts over the orphan and the digest that the first leaves.
	for range 2 {
		p := startScene(t, r)
		p.hold()
		p.says("B", "terraform plan", "ConditionalCheckFailedException")
		p.says("B", `curl -s $AWS_ENDPOINT_URL -H 'X-Amz-Target: DynamoDB_20120810.Scan' -d '{"TableName":"locks"}'`, p.Status().Lock.Info.ID)
		p.sh("B", "terraform force-unlock -force {{lock.ID}}")
		p.expect(lockIs(checks.LockIs{Broken: new(true)}))
		p.do(labs.Action{In: "B", Run: "terraform apply -var release=3", Until: "prompt"})
		if lock := p.wantLock(checks.Held); lock.Mechanism != "DynamoDB item" || lock.Holder.Terminal != "B" {
			t.Errorf("the lock is %+v", lock)
		}
		_ = p.Close()
	}
}

func TestASceneThatLacksAProgramIsLeftOut(t *testing.T) {
	r := openScene(t, `
    needs: [no-such-program]
    steps: `+neverDone+`
  - id: other
    needs: [cat]
    steps:
      - id: make
        checks: [{label: made, file: {path: made}}]
        solution: [{in: A, run: touch made}]
        also:
          - {name: right, do: [{write: made, text: x}]}
          - {name: wrong, do: [{in: A, run: "true"}]}
          - {name: untried, needs: no-such-program, do: [{in: A, run: touch made}]}`, nil, onLocal)
	if left := r.LeftOut(); len(left) != 1 || left[0].Scene != "test" || len(r.Lab().Scenes) != 1 {
		t.Fatalf("left out %v", left)
	}
	if _, err := r.Start(t.Context(), "test", Display{}); err == nil || !strings.Contains(err.Error(), "needs no-such-program") {
		t.Errorf("starting it: %v", err)
	}
	proofs, err := r.Prove(t.Context(), ProveOptions{})
	proofs = slices.DeleteFunc(proofs, func(p Proof) bool { return p.Passed })
	if err != nil || len(proofs) != 2 || proofs[0].Name != "wrong" || proofs[0].Untried || !proofs[1].Untried {
		t.Errorf("%v, and these failed: %+v", err, proofs)
	}
}

func TestATableAndALockFileAreTwoLocks(t *testing.T) {
	p := startScene(t, openScene(t, `
    copies: {A: alice, B: bob}
    states: [{id: item, backend: s3, table: true}, {id: file, backend: s3}]
    steps: `+neverDone, map[string]string{"alice/main.tf": withBlock("item"), "bob/main.tf": withBlock("file")}, onLocal))
	for _, terminal := range replay.LearnerTerminals() {
		p.do(labs.Action{In: terminal, Run: "terraform init && terraform apply", Until: "prompt"})
	}
	p.expect(lockIs(checks.LockIs{Of: "item", HeldBy: "A", Broken: new(false)}))
	p.expect(lockIs(checks.LockIs{Of: "file", HeldBy: "B"}))
}

func TestAPastedVersionIDIsTheSameInAReplay(t *testing.T) {
	p := startScene(t, openRunner(t, `[{id: get, checks: [{label: got, request: {matches: [by version, "200"]}}]}]`, on("s3")))
	id := p.output("A", `curl -sI $STATE_URL | tr -d '\r' | sed -n 's/^x-amz-version-id: //Ip'`)
	p.sh("A", "curl -sG --data-urlencode 'versionId="+id+"' $STATE_URL")
	if !p.Status().Complete() {
		t.Fatalf("%+v", p.Status().Steps)
	}
	p.replaysAlike()
}

func TestAPastedSnapshotNameIsBoundAgain(t *testing.T) {
	p := startScene(t, openRunner(t, `[{id: get, checks: [{label: got, request: {matches: [GET, snapshot, "200"]}}]}]`, on("azurerm")))
	name := p.output("A", `curl -si -X PUT -H 'Content-Length: 0' "$STATE_URL?comp=snapshot&$SAS" | tr -d '\r' | sed -n 's/^x-ms-snapshot: //p'`)
	p.sh("A", `curl -s "$STATE_URL?snapshot=`+name+`&$SAS"`)
	if !p.Status().Complete() {
		t.Fatalf("%+v", p.Status().Steps)
	}
	p.replaysAlike()
}

func TestAPastedPostgresPidIsBoundAgain(t *testing.T) {
	p := startScene(t, openRunner(t, `[{id: end, checks: [{label: ended, lock: {broken: true}}]}]`, on("pg")))
	p.hold()
	pid := p.output("B", `psql -Atc "select pid from pg_locks where locktype = 'advisory'"`)
	p.sh("B", "psql -c 'select pg_terminate_backend("+pid+")'")
	if !p.Status().Complete() {
		t.Fatalf("%+v", p.Status().Steps)
	}
	p.replaysAlike()
}
