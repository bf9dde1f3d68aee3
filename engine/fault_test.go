package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/labs"
)

// lockRequests has the request that takes the lock, on each backend with a front.
var lockRequests = map[string]string{
	"s3": "PUT *.tflock if absent", "azurerm": "PUT * lease acquire*", "http": "LOCK *", "table": "DynamoDB PutItem *.tfstate",
}

// onFront starts a seeded scene on one of the keys of lockRequests.
func onFront(t *testing.T, front string) player {
	t.Helper()
	states := ""
	if front == "table" {
		front, states = "s3", "\n    states: [{backend: s3, table: true}]"
	}
	return startScene(t, openScene(t, states+`
    setup: [{run: terraform init && terraform apply -auto-approve}]
    steps: `+neverDone, map[string]string{"main.tf": testConfig}, on(front)))
}

func (p player) wantOutcome(text string) {
	p.t.Helper()
	if !slices.ContainsFunc(p.Timeline(), func(e Event) bool { return strings.Contains(e.Outcome, text) }) {
		p.t.Errorf("no request in the timeline has the outcome %q", text)
	}
}

func TestFaultsAtEachFront(t *testing.T) {
	for front, lock := range lockRequests {
		t.Run(front, func(t *testing.T) {
			t.Parallel()
			p := onFront(t, front)
			plan := labs.Action{In: "A", Run: "terraform plan", Until: "done"}

			p.sh("B", "cloud fault fail '"+lock+"' status=403 times=1")
			p.do(plan)
			p.wantEnd(1, "Error acquiring the state lock")
			p.wantOutcome("403")
			p.wantLock(checks.Free)

			p.sh("B", "cloud fault delay '"+lock+"' gate=network times=1")
			p.do(labs.Action{In: "A", Run: "terraform plan", Until: "gate"})
			p.wantLock(checks.Free)
			p.sh("B", "gate open network")
			p.do(labs.Action{In: "A", Until: "done"})
			p.wantEnd(0, "")

			p.sh("B", "cloud fault lose '"+lock+"' times=1")
			p.do(plan)
			p.wantOutcome("answer lost")
			p.wantEnd(1, "Error acquiring the state lock")
			p.wantLock(checks.Orphan)
			p.replaysAlike()
		})
	}
}

func TestTerraformRetriesAfterAPassingFailure(t *testing.T) {
	t.Parallel()
	p := onFront(t, "s3")
	p.sh("B", "cloud fault fail 'PUT *' times=1")
	p.do(labs.Action{In: "A", Run: "terraform plan", Until: "done"})
	p.wantOutcome("503 ServiceUnavailable")
	p.wantEnd(0, "")
}

func TestADelayedRequestOutlastsOneInterruptAndDiesWithItsSender(t *testing.T) {
	t.Parallel()
	p := onFront(t, "s3")
	p.sh("B", "cloud fault delay 'PUT *.tfstate' gate=network")
	p.do(labs.Action{In: "A", Run: "terraform apply -auto-approve -var release=2", Until: "gate"})
	p.do(labs.Action{In: "A", Press: "ctrl-c", Until: "gate"})
	p.sh("B", "kill -9 {{lock.pid}}")
	p.do(labs.Action{In: "A", Until: "done"})
	p.sh("B", "gate open network")
	p.wantOutcome("never arrived")
	p.expect(checks.Condition{State: &checks.StateIs{Outputs: map[string]string{"release": "1"}}})
}

func TestAnIgnoredHeaderLetsASecondRunIn(t *testing.T) {
	t.Parallel()
	p := onFront(t, "s3")
	p.hold()
	p.says("B", "terraform plan >/dev/null 2>&1; echo $?", "1")
	p.sh("B", "cloud fault ignore 'PUT *' header=if-none-match")
	p.says("B", "terraform plan >/dev/null 2>&1; echo $?", "0")
}

func TestAnUnlockCanBeMadeToNeedItsID(t *testing.T) {
	for tool, want := range map[string]checks.LockStatus{"terraform": checks.Orphan, "tofu": checks.Free} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := startScene(t, openRunner(t, neverDone, labs.Target{Backend: "http", Tool: tool}))
			p.sh("B", "cloud fault require-id; terraform plan")
			p.wantEnd(0, "")
			p.hold()
			p.sh("B", "kill -9 {{lock.pid}}")
			p.do(labs.Action{In: "A", Until: "done"})
			p.sh("B", "terraform force-unlock -force {{lock.ID}}")
			p.wantLock(want)
		})
	}
}

func TestALabsFaultIsHiddenAndReplays(t *testing.T) {
	t.Parallel()
	p := startScene(t, openScene(t, `
    setup:
      - {run: terraform init && terraform apply -auto-approve}
      - {run: "cloud fault fail 'LOCK *' status=403 skip=1 times=1"}
    steps:
      - id: second
        checks:
          - {label: sends requests that must not count, shell: {run: "curl -s -X LOCK $STATE_URL.other -w '%{http_code}'", omits: "403"}}
          - {id: first, label: passes, ran: {in: A, command: plan, exit: 0}}
          - {id: second, label: fails, ran: {in: B, command: plan, exit: 1}}`, map[string]string{"main.tf": testConfig}, on("http")))
	p.says("A", "LABS_TERMINAL=setup cloud fault list", "You have switched no fault on.")
	p.sh("A", "cloud fault clear; terraform plan")
	p.sh("B", "terraform plan")
	p.wantComplete()
	p.replaysAlike()
}

func TestAFirmHoldOutlastsOneInterrupt(t *testing.T) {
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := inCloud(t, labs.Target{Backend: "s3", Tool: tool})
			p.sh("A", "terraform init")
			interrupt := func() {
				p.sh("A", "cloud hold --firm cloud_cache.sessions")
				p.do(labs.Action{In: "A", Run: "terraform apply -auto-approve", Until: "gate"})
				p.do(labs.Action{In: "A", Press: "ctrl-c", Until: "gate"})
				p.wantLock(checks.Held)
			}
			interrupt()
			p.sh("B", "cloud release cloud_cache.sessions")
			p.do(labs.Action{In: "A", Until: "done"})
			p.expect(inSync)

			p.sh("A", "terraform destroy -auto-approve")
			interrupt()
			p.do(labs.Action{In: "A", Press: "ctrl-c", Until: "done"})
			p.wantEnd(1, "Two interrupts received")
			p.expect(cloudIs(checks.CloudIs{Untracked: []string{"cloud_cache.sessions"}}))
			p.wantLock(checks.Free)
			p.replaysAlike()
		})
	}
}

func TestAProvisionersGateEndsAtTheFirstInterrupt(t *testing.T) {
	t.Parallel()
	config := strings.Replace(testConfig, "gate slow", "trap '' INT; gate slow", 1)
	p := startScene(t, openScene(t, "\n    steps: "+neverDone, map[string]string{"main.tf": config}, onLocal))
	p.do(labs.Action{In: "A", Run: "terraform init && terraform apply -auto-approve -var slow=true", Until: "gate"})
	p.do(labs.Action{In: "A", Press: "ctrl-c", Until: "done"})
	p.wantLock(checks.Free)
}
