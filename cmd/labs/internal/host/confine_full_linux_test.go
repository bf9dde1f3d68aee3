//go:build full

package host_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/host/hosttest"
	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/engine"
)

// shown reports whether the machine has a program where a sandbox shows it.
func shown(t *testing.T, program string) bool {
	path, err := exec.LookPath(program)
	if err != nil || !engine.SandboxShows(path) {
		t.Logf("%s is not tried, since a sandbox would not have it", program)
		return false
	}
	return true
}

func TestOneLearnersExcessLeavesAnothersSceneAlone(t *testing.T) {
	h, scenes := start(t, "--backend", "s3"), locking(t, "s3")
	ada, eve := h.Join(t, "Ada"), h.Join(t, "Eve")
	ada.Run("A", "echo kept > ~/mine")

	endsTheScene(t, eve, "head -c 700M /dev/zero | cat - /dev/tty | tail", "it used more than 512 MB of memory")
	endsTheScene(t, eve, "cd /tmp; seq 51000 | xargs touch; sleep 900", "it made more than 50000 files")
	wantOutput(t, eve, "head -c 300M /dev/zero > ~/big; rm ~/big", "No space left")
	wantOutput(t, eve, `head -c 20M /dev/zero > ~/big; curl -sS -T ~/big $BUCKET_URL/big`, "a request can carry 16 MB")
	wantOutput(t, eve, `truncate -s 15M ~/big; for i in {1..9}; do curl -sS -T ~/big $BUCKET_URL/$i; done`, "a scene can store 128 MB")
	wantOutput(t, ada, "cat ~/mine", "kept")

	// Eve's busy loop and flood go on while Ada plays.
	eve.Enter("B", "timeout 120 sh -c 'while :; do :; done' & timeout 120 yes flood")
	eve.See("B", `(flood\s+){20}`)
	if score := ada.Finish(scenes[0]).Score; score.Points == 0 {
		t.Errorf("Ada's score is %+v", score)
	}
	flooded := eve.View("the page", func(*play.View) bool { return true }).Scene.Attempt
	eve.Do(hosttest.Request{Type: "retry"})
	eve.View("a new attempt", func(v *play.View) bool { return v.Scene.Attempt != flooded })
	wantOutput(t, eve, "terraform plan -no-color", "No changes")
}

func TestEachLearnersServerIsInASandboxOfItsOwn(t *testing.T) {
	for backend, program := range map[string]string{"pg": "postgres", "azurerm": "node"} {
		t.Run(backend, func(t *testing.T) {
			h := start(t, "--backend", backend)
			ada, eve := h.Join(t, "Ada"), h.Join(t, "Eve")
			ada.Prompt("A")
			eve.Prompt("A")
			own, _ := os.Readlink("/proc/self/ns/net")
			networks := map[string]bool{}
			for _, pid := range h.Processes() {
				if path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); strings.HasSuffix(path, "/"+program) {
					network, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", pid))
					networks[network] = true
				}
			}
			if len(networks) != 2 || networks[own] {
				t.Errorf("the servers are on %v, and the host on %s", networks, own)
			}
			if backend == "pg" {
				wantOutput(t, eve, "psql -Atc 'select 6*7'", "42")
				endsTheScene(t, eve, `psql -c "select pg_sleep(60), length(x) from (select repeat(md5(random()::text), 20000000) x offset 0) big"`,
					"Postgres was ended: it used more than 512 MB of memory")
			} else if shown(t, "az") {
				wantOutput(t, eve, "az storage blob list -c tfstate -o tsv --query '[].name'", "tfstate")
			}
			score := ada.Finish(locking(t, backend)...).Score
			h.Row(t, "Ada", onBoard(score.Max))
			h.End(syscall.SIGTERM)
			if got := grade(t, h.Dir); got["Ada"] != score.Max {
				t.Errorf("the replay gives %v, want %d", got, score.Max)
			}
		})
	}
}

func TestEverydayProgramsWorkForAHostedLearner(t *testing.T) {
	l := start(t, "--backend", "s3").Join(t, "Ada")
	for _, c := range []struct{ program, line, screen, keys string }{
		{"vi", "vi note", "note", "ifrom vi\x1b:wq\r"},
		{"nano", "nano note", "Write Out", "from nano\r\x0f\r\x18"},
		{"less", "seq 500 | less", `29\s+:`, "q"},
		{"git", "git init -q; git add main.tf; EDITOR=vi git commit", "commit message", "ifirst\x1b:wq\r"},
	} {
		if shown(t, c.program) {
			l.Prompt("A")
			l.Enter("A", c.line+"; echo "+c.program+" left with $?.")
			l.See("A", `(?s)\?\..*`+c.screen)
			l.Send("A", c.keys)
			l.See("A", c.program+" left with 0")
		}
	}
	wantOutput(t, l, "cat note", "from vi")
	if shown(t, "aws") {
		wantOutput(t, l, "aws s3 ls --recursive s3://tfstate", "tfstate")
	}
	if shown(t, "strace") {
		wantOutput(t, l, "strace true", "not permitted")
	}
	if out, err := exec.Command("ldd", binary).Output(); err == nil && strings.Contains(string(out), "libc") {
		wantOutput(t, l, "LD_PRELOAD=libm.so.6 terraform version", "do not run with LD_PRELOAD set")
	}
	if v := l.View("the page", func(*play.View) bool { return true }); v.Scene.Phase != play.Playing {
		t.Errorf("the scene is %s: %s", v.Scene.Phase, v.Scene.Why)
	}
}

func TestAHostedLearnerRehearsesAPipeline(t *testing.T) {
	l := hosttest.Start(t, binary, t.TempDir(), "pipeline").Join(t, "Ada")
	wantOutput(t, l, "ci pushes", "run 1 succeeded")
}
