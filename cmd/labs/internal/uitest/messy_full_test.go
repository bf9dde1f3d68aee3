//go:build full

package uitest_test

import (
	"strings"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/uitest"
)

func TestLockingInOtherWords(t *testing.T) { playMessily(t, "local", "s3", "pg", "azurerm") }

// messy is a learner on one backend.
type messy struct {
	*uitest.Player
	t       *testing.T
	backend string
}

// orphans reports whether a lock outlives its holder.
func (p messy) orphans() bool { return p.backend == "s3" || p.backend == "azurerm" }

// playMessily plays the lab as a person does, over two sittings. It must earn
// full marks, and so must a replay of what was saved.
func playMessily(t *testing.T, backends ...string) {
	for _, backend := range backends {
		t.Run(backend, func(t *testing.T) {
			newLearner(t)
			p := messy{run(t, 160, 45, "--backend", backend), t, backend}
			p.runAhead()
			p.pasteAndMistype()
			p.measureInOneLine()
			scene(t, p.Player, "Wait, don't bypass")
			p.Run(b, "terraform plan -lock-timeout=1s")
			quit(t, p.Player)

			p.Player = run(t, 160, 45, "--backend", backend)
			p.queueFromAScript()
			p.suspendFromTheKeyboard()
			p.signalAnotherWay()
			p.unlockWithASelection()
			if !p.orphans() {
				unstick(t, p.Player)
			}
			fullMarks(t, p.Player)
			p.Type("q")
			if code := p.Exit(); code != 0 {
				t.Fatalf("exit code %d:\n%s", code, p.View())
			}
			replaySaved(t, "locking", backend)
		})
	}
}

func (p messy) runAhead() {
	scene(p.t, p.Player, "Contention")
	p.Run(a, "terraform aply")
	p.Begin(a, "terraform apply -input=true -var=release=7")
	holder(p.t, p.Player, "running, at its prompt")
	p.Run(b, "terraform plan -lock=false > /dev/null")
	p.Choose("What will it do", 1)
	p.See(lesson, "never asks for the lock")
	p.Run(b, "terraform -chdir=. plan -no-color; echo $?")
	p.Begin(b, "vim -u NONE main.tf")
	p.See(b, "The shop's infrastructure")
	p.Type("O# read", uitest.Esc, ":w", enter)
	p.See(b, "written")
	p.Type(uitest.CtrlZ)
	p.Prompt(b, "")
	p.Reply(a, "no")
	p.See(lockLine, "LOCK FREE")
	p.Run(b, "terraform plan | tee plan.txt")
	p.Next("Measured: Fail at once")
	p.Next("Scene complete")
}

func (p messy) pasteAndMistype() {
	scene(p.t, p.Player, "Read the lock")
	p.Begin(b, "less backend.tf")
	p.See(b, "(END)")
	p.Type("q")
	p.Run(b, "terraform plan")
	who := p.Read(b, `Who: +(\S+)`)
	switch p.backend {
	case "local":
		p.Answer("name of the file", "shop.tfstate")
		p.See(lesson, "Try again")
		p.Answer("name of the file", "state/.shop.tfstate.lock.infp\x7fo")
		p.Next("It sits beside the state")
	case "s3":
		p.Answer("key of the object", "shop.tfstate.tflock")
		p.Next("That object is the lock")
	case "azurerm":
		p.Answer("name of the metadata", "TerraformLockID")
		p.Next("the lease on the blob")
	case "pg":
		p.askPostgres()
		return
	}
	p.Answer("the lock's ID", uitest.CtrlO, "i")
	p.Next("Each run makes a new ID")
	p.See(lesson, "Who holds it")
	p.Paste(strings.ToUpper(who) + "\n")
	p.Type(enter)
	p.Next("the login and the host")
	p.Click(p.Find("The folder the holder ran in"))
	p.See(lesson, "Try again", "Nothing in the Lock Info says where")
	p.Type(uitest.Up, enter)
	p.Next("With many states")
	p.Click(p.Find("Only when the lock was taken"))
	p.Next("never refreshed")
	p.Reply(a, "never mind")
	p.Next("Scene complete")
}

// askPostgres leaves psql open while the scene ends.
func (p messy) askPostgres() {
	p.Answer("What does the refusal give", "operationtypeplan")
	p.Next("Yet A is running")
	p.Begin(b, "psql")
	p.See(b, "=>")
	p.Type("select locktype || 'x' from pg_locks;", enter)
	p.See(b, "advisoryx")
	// Terraform crashes on the two variables that psql sets for its children.
	p.Type(`\! env -u PGSYSCONFDIR -u PGLOCALEDIR terraform plan`, enter)
	p.Choose("Whom does the Lock Info describe", 2)
	p.Next("no room for a note")
	p.Reply(a, "never mind")
	p.Next("Scene complete")
}

func (p messy) measureInOneLine() {
	scene(p.t, p.Player, "What passes")
	p.Run(b, "terraform state rm terraform_data.web; terraform plan --refresh=0; terraform apply -auto-approve; echo $?")
	p.Run(b, `terraform show -json | jq -r .format_version; s=$(terraform state pull); bash -c 'terraform state list'`)
	p.Begin(b, "for c in validate 'plan -lock=0' 'output -json'; do terraform $c; done | less")
	p.Next("can you deploy", "Measured: Refused")
	p.Next("can you list", "Measured: Goes through")
	p.Choose("Which commands does", 3)
	p.Next("Readers never ask")
	p.Next("Scene complete")
}

func (p messy) queueFromAScript() {
	scene(p.t, p.Player, "Wait, don't bypass")
	p.Begin(b, "terraform plan -lock-timeout=1h")
	p.See(screen, "waiting for the lock ━")
	p.Type(uitest.CtrlC)
	// The time-out expires while the learner is in the lesson.
	p.Begin(b, "TF_CLI_ARGS_plan=-lock-timeout=3s terraform plan")
	p.Focus(lesson)
	p.Prompt(b, "")
	p.Begin(b, "vim -u NONE queue.sh")
	p.See(b, `"queue.sh" [New`)
	p.Type("iterraform plan -input=false -lock-timeout 90s", uitest.Esc, ":wq", enter)
	p.Begin(b, "sh queue.sh")
	p.See(screen, "waiting for the lock ━")
	p.Reply(a, "no")
	p.Prompt(b, "")
	p.Choose("How long does Terraform wait", 1)
	p.Next("one try")
	p.Next("Scene complete")
}

func (p messy) suspendFromTheKeyboard() {
	scene(p.t, p.Player, "Frozen is not dead")
	p.Run(b, "kill -s SIGSTOP "+holder(p.t, p.Player, "running"))
	holder(p.t, p.Player, "stopped")
	if p.backend == "local" {
		p.Run(b, "rm state/.shop.tfstate.lock.info")
		p.See(lesson, "That ends this attempt", "frees nothing", "Retry the scene")
	} else {
		p.Run(b, "kill -9 "+holder(p.t, p.Player, "stopped"))
		p.See(lesson, "That ends this attempt", "only needed waking", "Retry the scene")
	}
	p.Menu("r")

	holder(p.t, p.Player, "running")
	p.Focus(a)
	p.Type(uitest.CtrlZ)
	holder(p.t, p.Player, "stopped")
	p.Run(b, "terraform plan -input=false")
	p.Answer("Which letter", "Tl")
	p.Next("T is stopped")
	p.Begin(a, "fg")
	holder(p.t, p.Player, "running")
	p.Type("no", enter)
	p.See(lockLine, "LOCK FREE")
	p.Run(a, "clear")
	p.Run(b, "terraform plan & wait")
	p.Next("Scene complete")
}

func (p messy) signalAnotherWay() {
	scene(p.t, p.Player, "kill -9")
	p.Begin(a, "terraform apply -var=migrate=true -auto-approve")
	p.Run(b, "kill -2 "+holder(p.t, p.Player, "running, in mid-apply"))
	p.Next("Measured: Free")
	p.Prompt(a, "")
	p.Focus(a)
	p.Type(uitest.Up, enter)
	p.Run(b, "kill -s KILL "+holder(p.t, p.Player, "running, in mid-apply"))
	p.Next("after kill -9", either(p.orphans(), "Measured: Stuck", "Measured: Free"))
	p.Run(a, "terraform plan -no-color")
	if p.backend != "local" {
		p.Next(either(p.orphans(), "Measured: Refused", "Measured: Goes through"))
		p.Next("Scene complete")
		return
	}
	p.Begin(b, "vim -u NONE state/.shop.tfstate.lock.info")
	p.See(b, "[New")
	p.Type(`i{"Who": "me", "ID": "forged"}`, uitest.Esc, "ZZ")
	p.See(lockLine, "leftover")
	p.Run(b, "terraform plan")
	p.Next("Measured: Goes through")
	p.Choose("So what is the lock", 3)
	p.Next("fcntl")
	p.Next("Scene complete")
}

func (p messy) unlockWithASelection() {
	scene(p.t, p.Player, "force-unlock")
	p.Run(b, "terraform force-unlock --force=true nonsense")
	p.Next(either(p.backend == "pg", "Measured: Reports success", "Measured: Fails"))
	if p.orphans() {
		p.unlockFromAPastedURL()
		return
	}
	p.Run(b, "terraform plan")
	id := p.Read(b, `ID: +([0-9a-f-]{36})`)
	x, y := p.Find(id)
	p.DoubleClick(x+10, y)
	p.See(footer, "Copied")
	p.Type("terraform force-unlock ", uitest.CtrlO, "v")
	p.Prompt(b, "terraform force-unlock "+id)
	p.Type(enter)
	if p.backend == "pg" {
		p.Reply(b, "yes")
		p.Next("The right ID", "Measured: Reports success")
		p.Run(b, "terraform plan")
		p.Next("Measured: Refused")
	} else {
		p.Next("The right ID", "Measured: Fails")
	}
	p.Reply(a, "yes")
	p.See(lockLine, "LOCK FREE")
	p.Run(b, "terraform plan -refresh=false")
	judge(p.t, p.Player)
}

// unlockFromAPastedURL gets the ID through this run's own port or SAS.
func (p messy) unlockFromAPastedURL() {
	p.Run(b, "P="+holder(p.t, p.Player, "running"))
	p.Run(b, "kill -9 $P")
	p.Choose("safe to remove", 3)
	p.Next("At work")
	p.Run(b, `clear; echo "<$STATE_URL`+either(p.backend == "s3", ".tflock", "?$SAS")+`>"`)
	url := strings.Join(strings.Fields(p.Read(b, `<(http[^>]+)>`)), "")
	p.Run(b, "ID=$("+either(p.backend == "s3",
		"curl -s '"+url+"'", "curl -sI '"+url+"' | grep -o 'eyJ[[:graph:]]*' | base64 -d")+" | jq -r .ID)")
	p.Begin(b, "terraform force-unlock $ID")
	p.Reply(b, "yes")
	p.Next("The right ID", "Measured: Reports success")
	p.Run(b, "terraform plan")
	judge(p.t, p.Player)
}

func either(first bool, yes, no string) string {
	if first {
		return yes
	}
	return no
}
