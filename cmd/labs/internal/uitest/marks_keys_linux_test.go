package uitest_test

import (
	"fmt"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/uitest"
)

func TestCommandsAndSignalsWithNoLineAreRecorded(t *testing.T) {
	tryHabits(t, []habit{
		{name: "a plan from vim", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			l.hold()
			l.Begin(b, "vim main.tf")
			l.See(b, `variable "release"`)
			l.Type(":!terraform plan", enter)
			l.See(b, "Press ENTER")
			l.Type(enter, ":q", enter)
			l.Prompt(b, "")
			l.release()
		}},
		{name: "an apply approved from vim", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			l.Begin(a, "vim main.tf")
			l.See(a, `variable "release"`)
			l.Type(":!terraform apply -var release=2", enter)
			holder(l.t, l.Player, "running, at its prompt")
			l.Run(b, "terraform plan")
			l.Reply(a, "yes")
			l.See(a, "Press ENTER")
			l.Run(b, "terraform plan")
		}},
		{name: "a plan in tmux", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			l.hold()
			l.tmux(b)
			l.inner(b, "terraform plan")
			l.Type("exit", enter)
			l.Prompt(b, "")
			l.release()
		}},
		{name: "an apply in tmux, with a variable and another folder", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			l.tmux(a)
			l.inner(a, "export TF_VAR_release=2; cd ..")
			l.Type("terraform -chdir=work apply", enter)
			holder(l.t, l.Player, "running, at its prompt")
			l.Run(b, "terraform plan")
			l.Reply(a, "yex\x7fs")
			l.See(a, "Apply complete")
			l.Run(b, "terraform plan")
		}},
		{name: "Ctrl-C and kill -9 in tmux", lab: "locking", scene: "kill", points: 2, play: func(l learner) {
			l.tmux(a)
			l.Type("terraform apply -auto-approve -var migrate=true", enter)
			holder(l.t, l.Player, "running, in mid-apply")
			l.Type(uitest.CtrlC)
			l.earns(1)
			l.inner(a, "clear")
			l.Type("terraform apply -auto-approve -var migrate=true", enter)
			pid := holder(l.t, l.Player, "running, in mid-apply")
			l.tmux(b)
			l.inner(b, "kill -9 "+pid)
		}},
		{name: "a gate opened from tmux", lab: "locking", scene: "kill", points: 1, play: func(l learner) {
			l.tmux(b)
			l.inner(b, "gate open other; gate open migration")
			l.Run(a, "gate other")
			l.inner(b, "gate close migration")
			l.Begin(a, "terraform apply -auto-approve -var migrate=true")
			holder(l.t, l.Player, "running, in mid-apply")
			l.Type(uitest.CtrlC)
		}},
		{name: "a kill from vim", lab: "postgres", scene: "session", points: 1, play: func(l learner) {
			pid := holder(l.t, l.Player, "running")
			l.Begin(b, "vim main.tf")
			l.See(b, "resource")
			l.Type(":!kill -9 "+pid, enter)
			l.See(b, "Press ENTER")
			l.Type(enter, ":q", enter)
			l.Prompt(a, "")
			l.Run(b, "terraform plan")
		}},
		{name: "plans from watch, with a key pressed", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			l.hold()
			l.Begin(b, "watch -n 1 terraform plan -no-color")
			l.earns(2)
			l.Type("x", uitest.CtrlC)
			l.Prompt(b, "")
			l.release()
		}},
		{name: "a line composed in the editor", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			l.hold()
			l.Focus(b)
			l.Type("terraform\x18\x05")
			l.See(b, "bash-fc")
			l.Type("A plan", uitest.Esc, ":wq", enter)
			l.earns(2)
			l.release()
		}},
		{name: "history off", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			l.Run(a, "set +o history")
			l.hold()
			l.Run(b, "terraform plan")
			l.release()
		}},
	})
}

func TestInputIsRecordedAsTheProgramGotIt(t *testing.T) {
	const cut, left = "select pg_terminate_backend(", "\x1b[D"
	inPsql := func(name string, play func(l learner, pid string)) habit {
		return habit{name: name, lab: "postgres", scene: "session", points: 2, play: func(l learner) { play(l, l.cutting()) }}
	}
	tryHabits(t, []habit{
		inPsql("a digit rubbed out", func(l learner, pid string) {
			l.Type(cut, mistyped(pid), "\x7f", pid[len(pid)-1:], ");", enter)
		}),
		inPsql("a digit put in with the arrows", func(l learner, pid string) {
			l.Type(cut, pid[:1], pid[2:], ");")
			for range len(pid) {
				l.Type(left)
			}
			l.Type(pid[1:2], enter)
		}),
		inPsql("a line recalled and corrected", func(l learner, pid string) {
			l.Type("select 'tried' || 1, ", mistyped(pid), ";", enter)
			l.See(b, "tried1")
			l.ends(b, "=>")
			l.Type(uitest.Up, left, "\x7f", pid[len(pid)-1:], ")", "\x1bb", "pg_terminate_backend(", enter)
		}),
		inPsql("a pasted query of two lines", func(l learner, pid string) {
			l.Paste("select\n  pg_terminate_backend(" + pid + ");")
			l.Type(enter)
		}),
		inPsql("a query written in the editor", func(l learner, pid string) {
			l.Type(`\e`, enter)
			l.See(b, "psql.edit")
			l.Type("ggcG", cut, pid, ");", uitest.Esc, ":wq", enter)
		}),
		inPsql("a long result in the pager first", func(l learner, pid string) {
			l.Type(`\pset pager on \setenv PSQL_PAGER less`, enter)
			l.ends(b, `long output.\s+\w+=>`)
			l.Type("select generate_series(1, 500);", enter)
			l.ends(b, `\d\s+:`)
			l.Type(" q")
			l.ends(b, "=>")
			l.Type(cut, pid, ");", enter)
		}),
	})
}

func TestAHiddenPromptCostsNothingAndKeepsItsSecret(t *testing.T) {
	const secret = "Tr0ub4dor&3-of-my-own"
	ephemeral := func(l learner) { l.Run(a, `sed -i 's/sensitive *= true/&\n  ephemeral = true/' variables.tf`) }
	writeOnly := func(l learner) {
		l.Run(a, `clear; sed -i 's/password *= var.db_password/password_wo = var.db_password\n  password_wo_version = 1/' database.tf`)
	}
	// Terraform asks before it turns echo off, so the lock line is waited for.
	reply := func(l learner, text string) {
		l.See(lockLine, "at its prompt")
		l.Type(text, enter)
	}
	tryHabits(t, []habit{
		{name: "the lab's own password", lab: "secrets", scene: "ephemeral", points: 2, play: func(l learner) {
			ephemeral(l)
			l.Begin(a, "terraform plan")
			reply(l, "teal-heron-77")
			writeOnly(l)
			l.Begin(a, "terraform apply -auto-approve")
			reply(l, "teal-heron-77")
		}},
		{name: "a real one, later typed openly", lab: "secrets", scene: "git", points: 4, absent: []string{"Tr0ub4dor"}, play: func(l learner) {
			l.rotating()
			l.Begin(a, "terraform apply -auto-approve")
			reply(l, secret)
			l.Run(a, "grep -c '"+secret+"' shop.tfstate")
		}},
		{name: "a real one for a write-only argument", lab: "secrets", scene: "ephemeral", points: 2, absent: []string{"Tr0ub4dor"}, play: func(l learner) {
			ephemeral(l)
			l.Run(a, "terraform validate")
			writeOnly(l)
			l.Begin(a, "terraform apply -auto-approve")
			reply(l, secret)
			l.Prompt(a, "")
		}},
		{name: "read -s", lab: "secrets", scene: "git", points: 4, absent: []string{"Tr0ub4dor"}, play: func(l learner) {
			l.rotating()
			l.Begin(a, "read -rsp $'Pass\\x77ord: ' TF_VAR_db_password; export TF_VAR_db_password")
			l.ends(a, "Password:")
			l.Type(secret, enter)
			l.Run(a, "terraform apply -auto-approve")
		}},
		{name: "inside tmux", lab: "secrets", scene: "git", points: 4, absent: []string{"Tr0ub4dor"}, play: func(l learner) {
			l.rotating()
			l.tmux(a)
			l.Type("terraform apply -auto-approve", enter)
			reply(l, secret)
			l.See(a, "Apply complete")
			l.inner(a, "terraform state pull > copy.json")
		}},
		{name: "from a file of credentials, inside tmux", lab: "secrets", scene: "git", points: 4, absent: []string{"Tr0ub4dor"}, play: func(l learner) {
			l.write("credentials", "export TF_VAR_db_password='"+secret+"'")
			l.rotating()
			l.tmux(a)
			l.inner(a, ". "+l.path("credentials")+"; terraform apply -auto-approve")
		}},
	})
}

func TestAShellsLastOutputIsShown(t *testing.T) {
	t.Parallel()
	l := sitDown(t, "locking", "contention")
	for i := range 10 {
		l.Begin(b, fmt.Sprintf("clear; seq 3000; echo END-$((1000+%d)); exit", i))
		l.See(b, fmt.Sprintf("END-%d exit (new shell)", 1000+i))
	}
}
