package uitest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/uitest"
)

const (
	passes, refused = 1, 2
	migrate         = "terraform apply -auto-approve -var migrate=true"
)

// The lab as its lesson tells it, on the smallest common screen.
func TestLockingByTheBook(t *testing.T) {
	t.Chdir(newLearner(t))
	p := run(t, 80, 24)

	scene(t, p, "Contention")
	p.See(lockLine, "LOCK FREE")
	p.Prompt(a, "")
	p.Type("terraform apply -var release=2", enter)
	holder(t, p, "running")
	p.See(lesson, "Take a look", "Predict first")
	p.Choose("What will it do", 1)
	p.Run(b, "terraform plan")
	p.See(b, "Error acquiring the state lock", "ID:", "Who:")
	p.Next("≠ You said: Run as usual", "Measured: Fail at once", "A plan takes the lock too")
	p.Reply(a, "yes")
	p.See(lockLine, "LOCK FREE")
	p.Run(b, "terraform plan")
	p.Next("Scene complete", "Remember")

	scene(t, p, "Read the lock")
	p.Run(b, "terraform plan")
	p.Answer("name of the file", ".shop.tfstate.lock.info")
	p.Next("It sits beside the state")
	p.Run(b, "jq . state/.shop.tfstate.lock.info")
	id, who := p.Read(b, `"ID": "([0-9a-f-]{36})`), p.Read(b, `"Who": "([^"\s]+)"`)
	p.Answer("the lock's ID", id)
	p.Next("Each run makes a new ID")
	p.Answer("Who holds it", who)
	p.Next("the login and the host")
	p.Choose("What does Path name", 2)
	p.Next("With many states")
	p.Choose("three hours ago", 3)
	p.Next("never refreshed")
	p.Reply(a, "no")
	p.Next("Scene complete")

	scene(t, p, "What passes")
	for i, step := range [][]struct{ ask, line string }{
		{{"can you deploy", "apply"}, {"even refresh", "plan -refresh=false"}, {"drop a resource", "state rm terraform_data.web"}},
		{{"can you list", "state list"}, {"download", "state pull"}, {"as JSON?", "show -json"}},
		{{"output's value", "output"}, {"is valid?", "validate"}, {"told not to lock", "plan -lock=false"}},
	} {
		for _, command := range step {
			p.Choose(command.ask, []int{refused, passes, passes}[i])
		}
		for _, command := range step {
			p.Run(b, "terraform "+command.line)
		}
		if i < 2 {
			p.Next("✓ You said", "Measured")
		}
	}
	p.Choose("Which commands does", 3)
	p.Next("Readers never ask")
	p.Next("Scene complete")

	scene(t, p, "Wait, don't bypass")
	p.Run(b, "terraform plan -lock-timeout=1s")
	p.Choose("How long does Terraform wait", 1)
	p.Next("one try")
	p.Begin(b, "terraform plan -lock-timeout=2m")
	p.See(screen, "waiting for the lock ━")
	p.Reply(a, "yes")
	p.Next("Scene complete")

	scene(t, p, "Frozen is not dead")
	pid := holder(t, p, "running")
	p.Run(b, "kill -STOP "+pid)
	holder(t, p, "stopped")
	p.Choose("holder is frozen", refused)
	p.Run(b, "terraform plan")
	p.Run(b, "ps -o pid,stat,args -p "+pid)
	p.Answer("Which letter", p.Read(b, pid+` +(T)`))
	p.Next("T is stopped")
	p.Run(b, "kill -CONT "+pid)
	p.Reply(a, "yes")
	p.See(lockLine, "LOCK FREE")
	p.Run(b, "terraform plan")
	p.Next("Scene complete")

	scene(t, p, "kill -9")
	p.Choose("after Ctrl-C", 1)
	p.Begin(a, migrate)
	holder(t, p, "running, in mid-apply")
	p.Type(uitest.CtrlC)
	p.Next("Measured: Free")
	p.Choose("after kill -9", 2)
	p.Begin(a, migrate)
	p.Run(b, "kill -9 "+holder(t, p, "running, in mid-apply"))
	p.See(lockLine, "LOCK FREE", "leftover", "dead")
	p.Next("Measured: Free")
	p.Choose("has been killed", passes)
	p.Run(b, "terraform plan")
	p.Next("Measured: Goes through")
	p.Run(b, `echo '{"ID":"forged"}' > state/.shop.tfstate.lock.info`)
	p.Run(b, "terraform plan")
	p.Choose("So what is the lock", 3)
	p.Next("fcntl")
	p.Next("Scene complete")

	scene(t, p, "force-unlock")
	p.Choose("an ID that you made up", refused)
	p.Run(b, "terraform force-unlock -force 1234")
	p.Next("Measured: Fails")
	p.Choose("that a refusal shows", passes)
	p.Run(b, "terraform plan")
	p.Type("terraform force-unlock ", uitest.CtrlO, "i", enter)
	p.Next("Measured: Fails")
	p.Reply(a, "no")
	p.See(lockLine, "LOCK FREE")
	p.Run(b, "terraform plan")
	judge(t, p)
	unstick(t, p)

	fullMarks(t, p)
	p.Resize(120, 100)
	p.See(screen, "Your predictions: 13 of 16 held", "Backends, as you measured them", "The lock after kill -9", "Read the Lock Info")
	p.Type("s")
	p.See(screen, "Saved as", "locking-debrief.md")
	if notes, err := os.ReadFile("locking-debrief.md"); err != nil || !strings.Contains(string(notes), "1. Read the Lock Info") {
		t.Errorf("the saved debrief is %q, with error %v", notes, err)
	}
	p.Type("q")
	if code := p.Exit(); code != 0 {
		t.Fatalf("exit code %d:\n%s", code, p.View())
	}

	fullMarks(t, run(t, 80, 24))
}

// judge answers the lab's closing questions, and goes on.
func judge(t *testing.T, p *uitest.Player) {
	t.Helper()
	p.Choose("What first?", 3)
	p.Next("Alive: queue")
	p.Choose("How do you stop it?", 1)
	p.Next("It finishes what it must")
	p.Next("Scene complete")
}

// unstick plays the finale of the backends whose locks never stay, and goes on to the debrief.
func unstick(t *testing.T, p *uitest.Player) {
	t.Helper()
	p.See(header, "A stuck lock", "s3 · ")
	p.Run(b, "terraform plan")
	p.See(b, "Error acquiring the state lock", "ID:")
	p.Choose("What has become", 3)
	p.Next("No process is left")
	p.Prompt(b, "")
	p.Type("terraform force-unlock -force ", uitest.CtrlO, "i", enter)
	p.See(b, "successfully unlocked")
	p.Run(b, "terraform plan")
	p.Next("Scene complete", "See the debrief")
}

func TestAPredictionIsInSightAndItsChecklistIsNot(t *testing.T) {
	newLearner(t)
	p := run(t, 80, 24, "--scene", "what-passes")
	p.See(lesson, "can you deploy?", "Predict first")
	never(t, p, "Try to deploy")
}

func TestAJobThatStopsAgainIsExplained(t *testing.T) {
	newLearner(t)
	p := run(t, 120, 40, "--scene", "frozen")
	pid := holder(t, p, "running")
	p.Menu("a")
	p.Type(uitest.CtrlZ)
	p.Choose("holder is frozen", refused)
	p.Run(b, "terraform plan")
	p.Answer("Which letter", "T")
	p.Next("T is stopped")
	p.Run(b, "kill -CONT "+pid)
	p.See(lesson, "stops again", "fg in A")
	p.Begin(a, "fg")
	holder(t, p, "running, at its prompt")
	never(t, p, "stops again")
}
