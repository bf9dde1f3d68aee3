package engine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/internal/backends"
	"github.com/statelabs/statelabs/labs"
)

// behaviour is one backend's column of the table in docs/backends.md.
type behaviour struct {
	backend, mechanism string
	// inspect is a shell line that prints the stored Lock Info, if there is any.
	inspect string
	// unlimited is for a server that can put a time limit on a lock: a shell line
	// that prints 1 if it says that this lock has none.
	unlimited string
	// refusal is in the error of a command that meets the lock.
	refusal string
	// path ends the Lock Info's Path.
	path         string
	afterKill    checks.LockStatus
	wrong, right unlocking
	// otherID has the form of this backend's lock IDs, and is no lock's. The default is a UUID.
	otherID string
	// rob takes the lock from a live holder, and robbed is how that holder ends.
	rob    string
	robbed outcome
	// own holds tests that are added to the usual ones, or replace those of the same name.
	own map[string]func(player)
}

type unlocking struct {
	exit  int
	error string
	frees bool
}

type outcome struct {
	exit                int
	overwrites, errored bool
}

const forceUnlock = "terraform force-unlock -force {{lock.ID}}"

func behaviours(tool string) []behaviour {
	mismatch, freed := unlocking{1, "does not match", false}, unlocking{frees: true}
	wrongOnHTTP := freed // Terraform sends no ID at all
	if tool == "tofu" {
		wrongOnHTTP = unlocking{1, "409", false}
	}
	notLocked := unlocking{1, "LocalState not locked", false}
	return []behaviour{
		{
			backend: "local", mechanism: "file lock", inspect: "cat .terraform.tfstate.lock.info", path: "terraform.tfstate",
			refusal: "resource temporarily unavailable", afterKill: checks.Free, wrong: notLocked, right: notLocked,
		},
		{
			backend: "azurerm", mechanism: "blob lease", path: "tfstate/terraform.tfstate",
			inspect:   `curl -sI "$STATE_URL?$SAS" | tr -d '\r' | sed -n 's/^x-ms-meta-terraformlockid: //p' | base64 -d`,
			unlimited: `curl -sI "$STATE_URL?$SAS" | grep -ci "^x-ms-lease-duration: infinite"`,
			refusal:   "state blob is already locked", afterKill: checks.Orphan, wrong: mismatch, right: freed,
			rob: forceUnlock, robbed: outcome{exit: 1, errored: true},
		},
		{
			backend: "pg", mechanism: "advisory lock", refusal: "Workspace is already locked", afterKill: checks.Free,
			rob:    `psql -c "select pg_terminate_backend(pid) from pg_locks where locktype = 'advisory' and objid = (select id from terraform_remote_state.states)"`,
			robbed: outcome{overwrites: true},
		},
		{
			backend: "s3", mechanism: ".tflock object", inspect: "curl -s $STATE_URL.tflock", path: "tfstate/terraform.tfstate",
			refusal: "PreconditionFailed", afterKill: checks.Orphan, wrong: mismatch, right: freed,
			rob: forceUnlock, robbed: outcome{exit: 1, overwrites: true},
		},
		{
			backend: "http", mechanism: "server's lock", inspect: "curl -s -X LOCK $STATE_URL",
			refusal: "already locked", afterKill: checks.Orphan, wrong: wrongOnHTTP, right: freed,
			rob: forceUnlock, robbed: outcome{exit: 1, errored: true},
		},
		consulBehaviour(tool),
		kubernetesBehaviour(tool),
		gcsBehaviour(),
		ociBehaviour(),
	}
}

// TestConformance holds every backend to one account of locking.
func TestConformance(t *testing.T) { conform(t, "terraform") }

func conform(t *testing.T, tool string) {
	for _, b := range behaviours(tool) {
		if !slices.Contains(backends.Named(b.backend).Tools, tool) {
			continue
		}
		t.Run(b.backend, func(t *testing.T) {
			t.Parallel()
			target := labs.Target{Backend: b.backend, Tool: tool}
			if detail, err := (Config{Target: target}).tryBackend(t.Context()); err != nil {
				t.Errorf("the first apply, with no state stored: %v", err)
			} else if strings.Contains(detail, " on ") != NeedsServer(b.backend) {
				t.Errorf("doctor should name a server only if there is one, and says %q", detail)
			}
			r := openRunner(t, neverDone, target)
			tests := map[string]func(player){
				"holding": b.holding, "killing": b.killing, "wrong ID": b.wrongID, "right ID": b.rightID, "robbing": b.robbing,
				"descriptor": b.described, "bypassing": b.bypassing,
			}
			maps.Copy(tests, b.own)
			for name, test := range tests {
				if name != "robbing" || b.rob != "" {
					t.Run(name, func(t *testing.T) {
						p := startScene(t, r)
						if f := p.snapshot().Facts; f.Lock().Status != checks.Free || f.Lock().Leftover || f.State("").Outputs["release"] != "1" {
							t.Fatalf("an earlier scene shows through: %+v %+v", f.Lock(), f.State(""))
						}
						p.hold()
						test(p)
					})
				}
			}
		})
	}
}

func (p player) wantLock(status checks.LockStatus) checks.Lock {
	p.t.Helper()
	lock := p.Status().Lock
	if lock.Status != status {
		p.t.Fatalf("the lock is %s, want %s", lock, status)
	}
	return lock
}

func (p player) wantEnd(exit int, text string) {
	p.t.Helper()
	squeezed := func(s string) string { return strings.ReplaceAll(s, " ", "") }
	if c := p.last(); c.Exit != exit || !strings.Contains(squeezed(c.Stderr), squeezed(text)) {
		p.t.Errorf("%s exited %d with %q, want %d with %q", c, c.Exit, c.Stderr, exit, text)
	}
}

func (p player) wantEvent(command, kind, text string) {
	p.t.Helper()
	if !slices.ContainsFunc(p.Timeline(), func(e Event) bool {
		return e.Command == command && e.Kind == kind && strings.Contains(e.Text, text)
	}) {
		p.t.Errorf("the timeline has no %s %q by %s:\n%+v", kind, text, command, p.Timeline())
	}
}

func (b behaviour) holding(p player) {
	lock := p.wantLock(checks.Held)
	if lock.Mechanism != b.mechanism || lock.Holder.Command != "A1" || lock.Holder.Activity != checks.AtPrompt {
		p.t.Errorf("the lock is %+v", lock)
	}
	p.sh("B", "terraform plan")
	p.wantEnd(1, b.refusal)
	if b.inspect == "" {
		p.wantEnd(1, "Operation: OperationTypePlan")
		if lock.Info != (checks.LockInfo{}) {
			p.t.Errorf("Lock Info is stored: %+v", lock.Info)
		}
	} else {
		// On http, Terraform 1.11 has the holder's ID in its message, and the
		// refused command's own under Lock Info.
		label := "ID: "
		if b.backend == "http" {
			label = "ID="
		}
		p.wantEnd(1, label+lock.Info.ID)
		if stored := p.output("B", b.inspect); lock.Info.Operation != "OperationTypeApply" || !strings.Contains(stored, lock.Info.ID) {
			p.t.Errorf("probed %+v, and stored is %s", lock.Info, stored)
		}
		if got := lock.Info.Path; !strings.HasSuffix(got, b.path) || b.path == "" && got != "" {
			p.t.Errorf("Path is %q, want %q", got, b.path)
		}
	}
	if b.backend != "local" && !slices.ContainsFunc(p.Timeline(), func(e Event) bool { return e.Command == "B1" && e.Kind == "request" && e.Alarming }) {
		p.t.Errorf("the refused request is not in the timeline: %+v", p.Timeline())
	}

	p.sh("B", "kill -STOP {{lock.pid}}")
	p.sh("B", "terraform plan")
	p.wantEnd(1, b.refusal)
	if got := p.wantLock(checks.Held).Holder.Activity; got != checks.Stopped {
		p.t.Errorf("the holder is %s", got)
	}
	p.sh("B", "kill -CONT {{lock.pid}}")
	p.do(labs.Action{In: "A", Type: "yes", Until: "done"})
	if lock := p.wantLock(checks.Free); lock.Broken || lock.Leftover || p.snapshot().Facts.State("").Outputs["release"] != "2" {
		p.t.Errorf("after a clean end: %+v %+v", lock, p.snapshot().Facts.State(""))
	}
	for _, e := range [][2]string{{"lock", "takes"}, {"signal", "stopped"}, {"signal", "resumed"}, {"lock", "releases"}, {"end", "exits 0"}} {
		p.wantEvent("A1", e[0], e[1])
	}
}

func (b behaviour) killing(p player) {
	p.sh("B", "kill -9 {{lock.pid}}")
	p.do(labs.Action{In: "A", Until: "done"})
	if lock := p.wantLock(b.afterKill); p.last().LocksAtEnd.Of("").Status != b.afterKill || lock.Leftover != (b.backend == "local") || lock.Broken {
		p.t.Errorf("the lock is %+v, and was %+v as its holder ended", lock, p.last().LocksAtEnd.Of(""))
	}
	p.wantEvent("A1", "signal", "SIGKILL")
	if p.sh("B", "terraform plan"); b.afterKill == checks.Orphan {
		p.wantEnd(1, b.refusal)
		p.sh("B", forceUnlock)
	}
	p.wantEnd(0, "")
	if lock := p.wantLock(checks.Free); lock.Leftover || lock.Broken {
		p.t.Errorf("in the end the lock is %+v", lock)
	}
}

func (b behaviour) bypassing(p player) {
	p.sh("B", "terraform apply -auto-approve -lock=false -var release=9")
	written := p.snapshot().Facts.State("").Outputs["release"] == "9"
	if enforced := backends.Named(b.backend).Lock.Enforced; written == enforced || (p.last().Exit == 0) != written {
		p.t.Errorf("a write past the lock exited %d and was stored: %t; the descriptor says enforced: %t", p.last().Exit, written, enforced)
	}
}

func (b behaviour) wrongID(p player) {
	b.wrong.try(p, cmp.Or(b.otherID, "00000000-0000-0000-0000-000000000000"))
}

func (b behaviour) rightID(p player) {
	p.sh("B", "terraform plan")
	b.right.try(p, p.last().ShownID())
}

func (u unlocking) try(p player, id string) {
	p.sh("B", "terraform force-unlock -force "+strconv.Quote(id))
	p.wantEnd(u.exit, u.error)
	if lock := p.Status().Lock; (lock.Status == checks.Free) != u.frees || lock.Broken != u.frees {
		p.t.Errorf("the lock is %+v, and should have been freed: %t", lock, u.frees)
	}
}

func (b behaviour) robbing(p player) {
	p.sh("B", b.rob)
	if !p.wantLock(checks.Free).Broken {
		p.t.Error("the lock does not count as broken")
	}
	p.sh("B", "terraform apply -auto-approve -var release=3")
	p.wantEnd(0, "")
	p.do(labs.Action{In: "A", Type: "yes", Until: "done"})
	_, errored := p.world.Files.Read("errored.tfstate", 1)
	got := outcome{p.commands()[0].Exit, p.snapshot().Facts.State("").Outputs["release"] == "2", errored}
	if got != b.robbed {
		p.t.Errorf("the holder ended with %+v, want %+v", got, b.robbed)
	}
	p.wantEvent("A1", "lock", "lost its lock")
}
