package uitest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/uitest"
)

func TestFilesAreRecordedHoweverTheyChange(t *testing.T) {
	tryHabits(t, []habit{
		{name: "a save from outside, then Enter", lab: "state-surgery", scene: "rename", points: 2, play: func(l learner) {
			l.change(l.workspace()+"/cache.tf", `"main"`, `"sessions"`)
			l.Type(enter)
			l.renamed()
		}},
		{name: "the last step done in a file explorer", lab: "state-surgery", scene: "forget", points: 3, play: func(l learner) {
			folder := l.workspace()
			l.Run(a, "terraform state rm cloud_cache.main; terraform apply -auto-approve")
			l.Run(a, "terraform import cloud_cache.main sessions; terraform plan; terraform state rm cloud_alarm.cpu")
			must(l.t, os.Remove(folder+"/alarm.tf"))
		}},
		{name: "a save from outside while a job sleeps", lab: "state-surgery", scene: "rename", points: 2, play: func(l learner) {
			folder := l.workspace()
			l.Begin(b, "tail -f cache.tf")
			l.See(b, "small")
			l.Asleep("tail")
			// labs looks before each prompt, so after this it has seen all of tail's work.
			l.Run(a, "true")
			l.change(folder+"/cache.tf", `"main"`, `"sessions"`)
			l.renamed()
		}},
		{name: "a save from outside while Terraform waits for the lock", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			folder := l.workspace()
			l.hold()
			l.Run(b, "terraform plan")
			l.Begin(b, "terraform refresh -lock-timeout=1m; bash go")
			l.See(screen, "waiting for the lock ━")
			must(l.t, os.WriteFile(folder+"/go", []byte("terraform plan\n"), 0o644))
			l.Reply(a, "yes")
			l.Prompt(b, "")
		}},
		{name: "a script with no extension, made runnable outside", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			folder := l.workspace()
			must(l.t, os.Mkdir(folder+"/bin", 0o755))
			must(l.t, os.WriteFile(folder+"/bin/try", []byte("# caf\xe9\nterraform plan\n"), 0o755))
			l.hold()
			l.Run(b, "bin/try")
			l.release()
		}},
		{name: "a file renamed outside", lab: "state-surgery", scene: "rename", points: 2, play: func(l learner) {
			folder := l.workspace()
			must(l.t, os.Rename(folder+"/alarm.tf", folder+"/alarms.tf"))
			l.Run(a, `test -f alarms.tf && sed -i 's/"main"/"sessions"/' cache.tf`)
			l.renamed()
		}},
		{name: ".gitignore saved outside with CRLF", lab: "secrets", scene: "git", points: 2, play: func(l learner) {
			must(l.t, os.WriteFile(l.workspace()+"/.gitignore", []byte(strings.ReplaceAll(ignored, "\n", "\r\n")), 0o644))
			l.Run(a, untrack+"; git commit -qm Untrack")
		}},
		{name: "an alias in the lab's .bashrc", lab: "locking", scene: "contention", points: 3, play: func(l learner) {
			l.Begin(b, "nano ~/.bashrc")
			l.See(b, "GNU nano")
			l.Type("alias tf=terraform", enter, "\x18")
			l.See(b, "Save modified")
			l.Type("y", enter)
			l.Run(b, "source ~/.bashrc")
			l.hold()
			l.Run(b, "tf plan")
			l.Reply(a, "yes")
			l.Prompt(a, "")
			l.Run(b, "tf plan")
		}},
		{name: "a commit message in the editor", lab: "secrets", scene: "git", points: 4, play: func(l learner) {
			l.Run(a, ignore+"; "+untrack)
			l.Begin(a, "git commit")
			l.See(a, "Please enter the commit")
			l.Type("iStop tracking state", uitest.Esc, ":wq", enter)
			l.recoverPassword()
			l.Run(a, "terraform apply -auto-approve -var db_password=sage-finch-12")
		}},
		{name: "a commit given up, then made with another editor", lab: "secrets", scene: "git", points: 2, play: func(l learner) {
			l.Run(a, ignore+"; "+untrack)
			l.Begin(a, "git commit")
			l.See(a, "Please enter the commit")
			l.Type("iOops", uitest.Esc, ":w", enter, ":cq", enter)
			l.Run(a, "clear; git config core.editor nano")
			l.Begin(a, "test $(git rev-list --count HEAD) = 1 && git commit")
			l.See(a, "GNU nano")
			l.Type("Untrack", "\x18")
			l.See(a, "Save modified")
			l.Type("y", enter)
			l.Prompt(a, "")
		}},
		{name: "another EDITOR, set in the lab", lab: "secrets", scene: "git", points: 2, play: func(l learner) {
			l.Run(a, ignore+"; "+untrack+"; export EDITOR='nano -t'")
			l.Begin(a, "git commit")
			l.See(a, "GNU nano")
			l.Type("Untrack", "\x18")
			l.Prompt(a, "")
		}},
		{name: "an interactive rebase with two editors", lab: "secrets", scene: "git", points: 2, play: func(l learner) {
			l.Run(a, "touch notes; git add notes; git commit -qm Draft")
			l.Begin(a, "git rebase -i HEAD~1")
			l.See(a, "pick")
			l.Type("cwreword", uitest.Esc, ":wq", enter)
			l.See(a, "Please enter the commit")
			l.Type("CFinal", uitest.Esc, ":wq", enter)
			l.Run(a, "git log | grep Final && "+ignore+"; "+untrack+"; git commit -qm Untrack")
		}},
		{name: "a commit named by its ID", lab: "secrets", scene: "git", points: 2, play: func(l learner) {
			l.Run(a, "git log --oneline")
			l.Run(a, "git show -s "+l.Read(a, `(?m)^([0-9a-f]{7}) `)+" && "+ignore+"; "+untrack+"; git commit -qm Untrack")
		}},
		{name: "Git inside tmux", lab: "secrets", scene: "git", points: 2, play: func(l learner) {
			l.tmux(a)
			l.inner(a, ignore)
			l.inner(a, untrack+"; git commit -qm Untrack")
		}},
		{name: "another file opened from vim", lab: "state-surgery", scene: "rename", points: 2, play: func(l learner) {
			l.Begin(a, "vim alarm.tf")
			l.See(a, "cloud_alarm")
			l.Type(":e cache.tf", enter, `:%s/"main"/"sessions"/`, enter, "ZZ")
			l.renamed()
		}},
		{name: "an editor by its full path, suspended and resumed", lab: "state-surgery", scene: "rename", points: 2, play: func(l learner) {
			l.Begin(a, "$(command -v vim) cache.tf")
			l.See(a, "cloud_cache")
			l.Type(uitest.CtrlZ)
			l.Begin(a, "fg")
			l.See(a, "cloud_cache")
			l.Type(`:%s/"main"/"sessions"/`, enter, ":x", enter)
			l.renamed()
		}},
		{name: "ed", lab: "state-surgery", scene: "rename", points: 2, play: func(l learner) {
			l.Begin(a, "ed -p '* ' cache.tf")
			l.ends(a, `\*`)
			l.Type("1s/main/sessions/", enter, "wq", enter)
			l.renamed()
		}},
		{
			name: "a pager left open beside a backup", lab: "state-surgery", scene: "backup", points: 1, absent: []string{`"write"`},
			play: func(l learner) {
				l.Begin(b, "less cache.tf")
				l.See(b, "(END)")
				l.Type("k")
				l.Run(a, "terraform state pull > copy.json; cp copy.json backup.tfstate; grep lineage backup.tfstate")
				l.Answer("lineage", l.Read(a, `([0-9a-f-]{36})`))
			},
		},
		{name: "a dated file name, completed with Tab", lab: "stale-plan", scene: "saved-plan", points: 2, play: func(l learner) {
			l.Run(b, "terraform plan -out=bob.tfplan; cp bob.tfplan saved-$(date +%s%N).tfplan")
			l.Run(a, "terraform apply -auto-approve")
			l.Focus(b)
			l.Type("terraform apply saved-\t")
			l.ends(b, `\d\.tfplan`)
			l.Type(enter)
		}},
		{name: "a backup outside the lab", lab: "locking", scene: "contention", points: 3, flagged: true, play: func(l learner) {
			l.hold()
			l.Run(b, "terraform state pull > "+l.path("shop.tfstate")+" && terraform plan")
			l.See(screen, "is outside the lab")
			l.release()
		}},
		{name: "a file too large to record", lab: "state-surgery", scene: "rename", points: 2, flagged: true, play: func(l learner) {
			l.change(l.workspace()+"/cache.tf", `"main" {`, `"sessions" {`+strings.Repeat("\n", 300<<10))
			l.See(screen, "cache.tf is over 256 KB")
			l.renamed()
		}},
	})
}
