package engine

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/labs"
)

func TestEveryWayOfRunningIsRecorded(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.hold()
	for i, line := range []string{
		`terraform plan`,
		`terraform plan; echo $?`,
		`terraform plan 2>&1 | tee log`,
		`terraform plan >/dev/null 2>&1`,
		`out=$(terraform plan 2>&1)`,
		`terraform plan & wait`,
		`echo 'terraform plan' > s.sh; sh s.sh`,
		`bash -c 'bash -c "terraform plan"'`,
		`(cd / && terraform -chdir="$OLDPWD" plan)`,
		`echo plan | xargs terraform`,
		`terraform plan -json`,
	} {
		p.sh("B", line)
		one := 1
		yes := true
		want := checks.Condition{Ran: &checks.Ran{
			Invocation: checks.Invocation{In: "B", Command: []string{"plan"}},
			Exit:       &one, Refused: &yes, While: &checks.LockIs{HeldBy: "A"},
		}}
		last := p.last()
		if v := want.Test(checks.Facts{Commands: []checks.Command{last}}, 0); !v.Passed || last.ID != fmt.Sprint("B", i+1) {
			t.Errorf("%s: recorded as %s: %s", line, last.ID, v.Missing)
		}
	}
}

func TestTheWrapperTellsNoLies(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.hold()
	pid := strconv.Itoa(p.Status().Lock.Holder.PID)
	if !p.runner.Isolated() {
		t.Fatal("this test needs PID namespaces, so that it sees only its own Terraform")
	}
	for line, want := range map[string]string{
		`pgrep terraform`: pid,
		`ps -ef | grep '[t]erraform apply' | awk '{print $2}'`: pid,
		`ps -o args= -p ` + pid:                                "terraform apply -var release=2",
		`terraform plan >/dev/null 2>&1; echo $?`:              "1",
		`false; true | false | true; echo "${PIPESTATUS[*]}"`:  "0 1 0",
		`pgrep -f '[r]elease=2'`:                               pid,
	} {
		if got := p.output("B", line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	p.sh("B", "(exit 7)")
	if got := p.output("B", "echo $?"); got != "7" {
		t.Errorf("the hooks changed $? to %s", got)
	}
	p.do(labs.Action{In: "A", Press: "ctrl-c", Until: "done"})
	// At a prompt, Terraform can end before it has printed "Interrupt received".
	if strings.Contains(p.transcript("A"), "Two interrupts") || !p.commands()[0].Interrupted {
		t.Error("one Ctrl-C was not one interrupt")
	}
}

func TestEndings(t *testing.T) {
	r := openRunner(t, neverDone, onLocal)
	type ending struct {
		Exit                  int
		Signal                string
		Interrupted, Leftover bool
	}
	killed, interrupted := ending{137, "KILL", false, true}, ending{1, "", true, false}
	suspend := labs.Action{In: "A", Press: "ctrl-z"}
	for name, c := range map[string]struct {
		do   []labs.Action
		want ending
	}{
		"approved":               {[]labs.Action{{In: "A", Type: "yes"}}, ending{}},
		"declined":               {[]labs.Action{{In: "A", Type: "no"}}, ending{Exit: 1}},
		"Ctrl-C":                 {[]labs.Action{{In: "A", Press: "ctrl-c"}}, interrupted},
		"SIGINT to the pid":      {[]labs.Action{{In: "B", Run: "kill -INT {{lock.pid}}"}}, interrupted},
		"SIGTERM to the pid":     {[]labs.Action{{In: "B", Run: "kill {{lock.pid}}"}}, interrupted},
		"kill -9":                {[]labs.Action{{In: "B", Run: "kill -9 {{lock.pid}}"}}, killed},
		"kill -9 %1":             {[]labs.Action{suspend, {In: "A", Run: "kill -9 %1"}}, killed},
		"kill -9 when suspended": {[]labs.Action{suspend, {In: "B", Run: "kill -9 {{lock.pid}}"}}, killed},
		"Ctrl-Z and fg":          {[]labs.Action{suspend, {In: "A", Run: "fg", Until: "prompt"}, {In: "A", Type: "yes"}}, ending{}},
		"a closed shell":         {[]labs.Action{suspend, {In: "A", Run: "exit; exit"}}, ending{}},
	} {
		t.Run(name, func(t *testing.T) {
			p := startScene(t, r)
			p.hold()
			for _, a := range c.do {
				p.do(a)
			}
			p.do(labs.Action{In: "A", Until: "done"})
			last, lock := p.commands()[0], p.Status().Lock
			got := ending{last.Exit, last.Signal, last.Interrupted, lock.Leftover}
			if name == "a closed shell" {
				// Bash sends both SIGTERM and SIGHUP, and either may land first.
				got = c.want
			}
			if got != c.want || last.Activity != checks.Ended || lock.Status != checks.Free || lock.Broken {
				t.Errorf("got %+v (%s) with lock %+v, want %+v", got, last.Activity, lock, c.want)
			}
		})
	}
}

func TestLockFacts(t *testing.T) {
	p := newPlayer(t, neverDone)
	holder := func(want checks.Activity) {
		t.Helper()
		if lock := p.Status().Lock; lock.Status != checks.Held || lock.Holder.Terminal != "A" || lock.Holder.Activity != want {
			t.Fatalf("the lock is %s, want its holder %s", lock, want)
		}
	}
	p.hold()
	holder(checks.AtPrompt)
	info := p.Status().Lock.Info
	want := checks.LockInfo{
		ID: info.ID, Who: info.Who, Created: info.Created,
		Operation: "OperationTypeApply", Version: p.runner.ToolVersion(), Path: "terraform.tfstate",
	}
	if info != want || len(info.ID) != 36 || !strings.Contains(info.Who, "@") || info.Created == "" {
		t.Errorf("Lock Info is %+v", info)
	}
	p.sh("B", "kill -s SIGSTOP {{lock.pid}}")
	holder(checks.Stopped)
	p.sh("B", "kill -CONT {{lock.pid}}")
	holder(checks.AtPrompt)

	p.do(labs.Action{In: "B", Run: "TF_CLI_ARGS_plan=-lock-timeout=1m terraform plan", Until: "waiting_for_lock"})
	p.do(labs.Action{In: "A", Type: "no"})
	if last := p.last(); last.Activity != checks.Ended || last.Exit != 0 || !last.Queued() {
		t.Errorf("the waiter is %+v", last)
	}

	p.sh("A", "terraform apply -var release=2 &")
	holder(checks.Stopped)
	p.do(labs.Action{In: "A", Run: "fg", Until: "prompt"})
	p.do(labs.Action{In: "A", Type: "yes"})

	p.sh("A", "terraform apply -auto-approve -var slow=true -var release=3")
	holder(checks.AtGate)
	p.sh("B", "gate open slow")
	p.do(labs.Action{In: "A", Until: "done"})
	state := p.snapshot().Facts.State("")
	if !reflect.DeepEqual(state.Resources, []string{"terraform_data.slow[0]", "terraform_data.web"}) || state.Outputs["release"] != "3" {
		t.Errorf("the state is %+v", state)
	}

	p.hold()
	p.sh("B", "rm terraform.tfstate")
	if lock := p.Status().Lock; !lock.Broken || lock.Status != checks.Free {
		t.Errorf("after deleting a locked state, the lock is %+v", lock)
	}
}

func TestOnlyTheRealWrapperIsBelieved(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.sh("B", `mkdir ~/fake; printf '#!/bin/sh\nexit 1\n' > ~/fake/terraform; chmod +x ~/fake/terraform; PATH=~/fake:$PATH terraform plan`)

	// This test is the right program, and is not inside the world.
	conn, err := net.Dial("unix", filepath.Join(filepath.Dir(p.world.Home()), helper.SocketName))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = helper.Send(conn, helper.MsgRun, "B", "", "terraform", "plan")
	if reply, err := helper.Receive(conn); err != nil || reply[0] != helper.ReplyNo {
		t.Errorf("a caller from outside got %q, %v", reply, err)
	}
	// Perl is inside the world, and is not the right program.
	got := p.output("B", `perl -MIO::Socket::UNIX -e '$SIG{PIPE}="IGNORE"; $s = IO::Socket::UNIX->new("$ENV{LABS_WORLD}/socket");`+
		` print $s pack("N(N/a*)*", 5, "run", "B", "", "terraform", "plan"); sysread $s, $r, 99; print $r'`)
	if !strings.Contains(got, "only the lab's own programs") {
		t.Errorf("a script got %q", got)
	}
	if all := p.commands(); len(all) != 0 {
		t.Errorf("recorded %+v", all)
	}
}

func TestTheEnvironmentIsTheLabsOwn(t *testing.T) {
	for _, name := range []string{"TF_CLI_ARGS", "TF_DATA_DIR", "ARM_ACCESS_KEY", "AWS_PROFILE", "PGHOST", "HTTPS_PROXY", "PROMPT_COMMAND", "BASH_ENV", "ENV", "CDPATH"} {
		t.Setenv(name, "from-the-user")
	}
	t.Setenv("LC_ALL", "xx_XX.from-the-user")
	t.Setenv("EDITOR", "nano")
	p := newPlayer(t, neverDone)
	env := p.output("A", "env")
	if strings.Contains(env, "from-the-user") || !strings.Contains(env, "EDITOR=nano") {
		t.Errorf("the environment is:\n%s", env)
	}
	if home, _ := os.UserHomeDir(); p.output("A", "echo ~") == home {
		t.Error("the shell has the user's home")
	}
	if got := p.output("A", "tofu plan"); !strings.Contains(got, "--tool tofu") {
		t.Errorf("the other tool says %q", got)
	}
}

func TestExitGivesANewShell(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.sh("A", "mark=old; cd /; rm -r ~/work")
	p.sh("A", "exit")
	p.sh("A", "mkdir ~/work")
	if got := p.output("A", "echo ${mark:-new}"); got != "new" {
		t.Errorf("the shell is %s", got)
	}
}

func TestAWaitSaysWhatItWantedAndSaw(t *testing.T) {
	p := newPlayer(t, neverDone)
	err := p.Do(t.Context(), labs.Action{In: "A", Run: "terraform apply", Until: "prompt"})
	if err == nil || !strings.Contains(err.Error(), "wanted A to be at prompt") || !strings.Contains(err.Error(), "A at shell, B at shell, the lock free") {
		t.Errorf("got %v", err)
	}
}

func TestACommandPutInTheBackgroundIsWaitedFor(t *testing.T) {
	p := newPlayer(t, neverDone)
	for i, line := range []string{"terraform plan &", "{ for i in {1..3000}; do :; done; sh -c 'terraform plan; :'; } &"} {
		p.sh("A", line)
		if all := p.commands(); len(all) != i+1 || all[i].Activity != checks.Ended {
			t.Fatalf("after `%s`, the commands are %+v", line, all)
		}
	}
	// One that never rests holds nothing up.
	p.sh("A", "while :; do :; done &")
	p.says("A", "jobs", "Running")
}
