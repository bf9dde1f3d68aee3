package engine

import (
	"strings"
	"testing"
	"time"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/labs"
)

func TestAHolderHasItsOwnNameHostAndAge(t *testing.T) {
	for name, state := range map[string]string{
		"s3": "{backend: s3}", "DynamoDB": "{backend: s3, table: true}", "azurerm": "{backend: azurerm}", "http": "{backend: http}",
	} {
		t.Run(name, func(t *testing.T) {
			p := startScene(t, openScene(t, `
    states: [`+state+`]
    setup:
      - {run: terraform init}
      - {in: bob, run: LABS_WHO=bob@laptop LABS_AGE=3h terraform apply -auto-approve -var slow=true, until: gate}
    steps:
      - id: unlock
        checks: [{label: unlocked, ran: {command: force-unlock, exit: 0, lock_id: right, after: {status: free}}}]`,
				map[string]string{"main.tf": testConfig}, onLocal))
			lock := p.Facts().Lock()
			created, err := time.Parse(time.RFC3339Nano, lock.Info.Created)
			if age := time.Since(created); err != nil || age < 3*time.Hour || age > 3*time.Hour+10*time.Minute || lock.Info.Who != "bob@laptop" {
				t.Fatalf("stored %+v (%v)", lock.Info, err)
			}
			if lock.Status != checks.Held || lock.Holder.Terminal != "bob" {
				t.Errorf("the lock is %s", lock)
			}
			p.says("A", "terraform plan -no-color | cat", "Who: bob@laptop Version: "+lock.Info.Version+" Created: "+created.String())
			p.sh("A", "terraform force-unlock -force {{lock.ID}}")
			if !p.Status().Complete() {
				t.Errorf("not unlocked: %s", p.last().Stderr)
			}
		})
	}
}

func TestAnAliasIsRecordedAsItIsAndItsHolderUnlocks(t *testing.T) {
	p := startScene(t, openScene(t, `
    setup:
      - {run: terraform init}
      - {in: bob, run: LABS_WHO=bob@laptop terraform apply -auto-approve -var slow=true, until: gate}
    steps:
      - {id: read, questions: [{id: who, ask: Who, answer: "{{lock.Who}}"}]}
      - {id: wait, checks: [{label: done, ran: {in: bob, exit: 0, after: {status: free}}}]}`,
		map[string]string{"main.tf": testConfig}, on("s3")))
	p.do(labs.Action{Answer: "who", Text: "{{who}}"})
	p.sh("A", "gate open slow")
	if got := p.recorded()[0]; got != "answer who: bob@laptop" || !p.Status().Complete() {
		t.Errorf("recorded %q, with %+v", got, p.Status().Steps)
	}
	p.replaysAlike()
}

func TestABadAliasIsRefused(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.says("A", "LABS_WHO='Bob Smith' terraform plan", "make it USER or USER@HOST")
	for _, age := range []string{"yesterday", "-1h", "9000h"} {
		p.says("A", "LABS_AGE="+age+" terraform plan", "make it a time such as 40m")
	}
}

func TestPostgresShowsACommandsOwnApplicationName(t *testing.T) {
	p := startScene(t, openRunner(t, neverDone, on("pg")))
	p.do(labs.Action{In: "A", Run: "PGAPPNAME=ci-run-42 terraform apply -var release=2", Until: "prompt"})
	got := p.output("B", `psql -Atc "select application_name from pg_locks join pg_stat_activity using (pid) where locktype = 'advisory'"`)
	if holder := p.Facts().Lock().Holder; strings.TrimSpace(got) != "ci-run-42" || holder.Terminal != "A" {
		t.Errorf("the session is %q, and the holder %+v", got, holder)
	}
}
