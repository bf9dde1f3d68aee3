package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/local"
	"github.com/statelabs/statelabs/labs"
)

const planThenOutput = `
      - id: first
        checks: [{label: plan, ran: {command: plan, exit: 0}}]
        solution: [{in: A, run: terraform plan}]
      - id: second
        checks: [{label: output, ran: {command: output, exit: 0}}]
        solution: [{in: A, run: terraform output}]`

func sandboxed(t *testing.T, backend string, limit time.Duration) *Runner {
	t.Helper()
	lab := openRunner(t, planThenOutput, onLocal).config.Lab
	r, err := Open(t.Context(), Config{Lab: lab, Target: on(backend), Sandbox: true, ReplayLimit: limit})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// replayLines replays a plan, some lines, and an output.
func replayLines(t *testing.T, r *Runner, lines ...string) Replay {
	t.Helper()
	attempt, idle := Attempt{Scene: "test"}, []labs.Moment{{In: "A", At: "shell"}}
	for _, line := range append(append([]string{"terraform plan"}, lines...), "terraform output") {
		attempt.Actions = append(attempt.Actions, labs.Action{In: "A", Run: line, After: idle})
	}
	attempt.Actions = append(attempt.Actions, labs.Action{After: idle})
	replay, err := r.Replay(t.Context(), attempt)
	if err != nil {
		t.Fatal(err)
	}
	return replay
}

func TestTheSandboxKeepsTheGraderOutOfReach(t *testing.T) {
	t.Setenv("GRADER_TOKEN", "canary")
	canary := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(canary, []byte("canary"), 0o600); err != nil {
		t.Fatal(err)
	}
	home, _ := os.UserHomeDir()
	here, _ := os.Getwd()
	address, calls := decoy(t)
	for _, backend := range []string{"local", "azurerm", "pg", "s3"} {
		t.Run(backend, func(t *testing.T) {
			p := startScene(t, sandboxed(t, backend, 0))
			for line, want := range map[string]string{
				"cat " + canary: "No such file",
				"ls " + here:    "No such file",
				"ls -A " + home + " | grep -v '^.cache$'; echo":                                  "",
				"cat /proc/[0-9]*/environ | grep -c cana[r]y":                                    "0",
				"curl -sS --noproxy '*' http://" + address:                                       "connect",
				"touch /usr/bin/x /x /dev/x 2>&1 | grep -c Read-only":                            "3",
				"ln -sf /bin/true $LABS_WORLD/libexec/terraform":                                 "Read-only",
				"head -c 300M /dev/zero 2>&1 > ~/big | cat > /tmp/said; rm ~/big; cat /tmp/said": "No space left",
				"unshare -U true":                        "unshare failed",
				"terraform plan -no-color | grep '^No '": "No changes",
			} {
				if got := p.output("A", line); !strings.Contains(got, want) || want == "" && got != "" && !strings.Contains(got, "No such file") {
					t.Errorf("%s: got %q, want %q", line, got, want)
				}
			}
			if backend == "pg" && p.output("A", "psql -Atc 'select 42'") != "42" {
				t.Error("psql does not work in the sandbox")
			}
		})
	}
	if calls.Load() != 0 {
		t.Error("a loopback listener was reached from the sandbox")
	}
}

func TestAnAttemptKeepsItsPointsWhateverItBringsOnItself(t *testing.T) {
	for line, want := range map[string]string{
		"for i in $(seq 300); do tail -f /dev/null & done; wait": "more than 256 processes",
		"head -c 2300M /dev/zero | tail; tail -f /dev/null":      "more than 2 GB",
		"kill -ABRT 1; tail -f /dev/null":                        "the scene was ended",
		"exec cat":                                               "all is still",
	} {
		t.Run(want, func(t *testing.T) {
			replay := replayLines(t, sandboxed(t, "local", 0), line)
			if !strings.Contains(replay.Diverged, want) || replay.Status.Points() != 1 || replay.Status.Err != nil {
				t.Errorf("diverged %q with %d points, error %v", replay.Diverged, replay.Status.Points(), replay.Status.Err)
			}
		})
	}
}

func TestAnEndlessAttemptIsCutOff(t *testing.T) {
	t.Parallel()
	r := sandboxed(t, "local", time.Second)
	replay, err := r.Replay(t.Context(), Attempt{Scene: "test", Actions: []labs.Action{{In: "A", Run: "yes"}, {In: "A", Run: "terraform plan"}}})
	if err != nil || !strings.Contains(replay.Diverged, "still going after 1s") || len(replay.Transcripts["A"]) > 64<<10 {
		t.Errorf("diverged %q with %d bytes of output, error %v", replay.Diverged, len(replay.Transcripts["A"]), err)
	}
}

func TestASolutionReplaysToFullMarksInTheSandbox(t *testing.T) {
	t.Parallel()
	attempt, err := openRunner(t, planThenOutput, on("s3")).Solve(t.Context(), "test")
	if err != nil {
		t.Fatal(err)
	}
	replay, err := sandboxed(t, "s3", 0).Replay(t.Context(), attempt)
	if err != nil || replay.Diverged != "" || !replay.Status.Complete() || !strings.Contains(fmt.Sprint(replay.Timeline), ".tflock") {
		t.Errorf("%+v, error %v", replay, err)
	}
}

func TestWithoutBubblewrapThereIsNoSandbox(t *testing.T) {
	lab := openRunner(t, planThenOutput, onLocal).config.Lab
	t.Setenv("PATH", t.TempDir())
	if _, err := Open(t.Context(), Config{Lab: lab, Target: onLocal, Sandbox: true}); !errors.Is(err, ErrNoSandbox) || !strings.Contains(err.Error(), "install bubblewrap") {
		t.Errorf("got %v", err)
	}
}

// failing is a backend that fails once there is a file named poison.
type failing struct {
	local.Backend
	site backend.Site
	// always makes it fail after a saved plan too, as the solution has.
	always bool
}

func (f *failing) Reset(ctx context.Context, site backend.Site) (backend.Access, error) {
	f.site = site
	return f.Backend.Reset(ctx, site)
}

func (f *failing) State(ctx context.Context, state backend.Address) ([]byte, error) {
	_, poisoned := f.site.Workspace.Read("poison", 1)
	_, planned := f.site.Workspace.Read("plan", 1)
	if poisoned || f.always && planned {
		return nil, errors.New("the server has stopped")
	}
	return f.Backend.State(ctx, state)
}

func TestAFailedBackendIsLaidToTheAttemptOnlyIfTheSolutionMeetsNone(t *testing.T) {
	for _, always := range []bool{false, true} {
		r := openRunner(t, strings.Replace(planThenOutput, "run: terraform plan", "run: terraform plan -out=plan", 1), onLocal)
		for range 3 {
			r.backends.giveBack("local", &failing{always: always})
		}
		idle := []labs.Moment{{In: "A", At: "shell"}}
		replay, err := r.Replay(t.Context(), Attempt{Scene: "test", Actions: []labs.Action{
			{In: "A", Run: "terraform plan -out=plan"}, {In: "A", Run: "touch poison", After: idle}, {After: idle},
		}})
		if always && (err == nil || !strings.Contains(err.Error(), "has stopped")) {
			t.Errorf("a backend that always fails gave %+v, error %v", replay, err)
		}
		if !always && (err != nil || !strings.Contains(replay.Diverged, "has stopped") || replay.Status.Points() != 1) {
			t.Errorf("a backend that the attempt ended gave %+v, error %v", replay, err)
		}
	}
}
