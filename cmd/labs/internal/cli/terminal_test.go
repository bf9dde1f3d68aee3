package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

const (
	tiny = "testdata/tiny"
	// patience allows for a first install of Terraform.
	patience = 5 * time.Minute
)

// session is labs running on a terminal.
type session struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	chunks chan string
	seen   string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onTerminal(t *testing.T, args ...string) *session {
	t.Helper()
	s := &session{t: t, cmd: exec.CommandContext(t.Context(), "labs", args...), chunks: make(chan string)}
	s.cmd.Env = append(os.Environ(), "TERM=xterm-256color")
	tty, err := pty.StartWithSize(s.cmd, &pty.Winsize{Cols: 140, Rows: 40})
	must(t, err)
	s.tty = tty
	t.Cleanup(func() { _ = tty.Close() })
	go func() {
		defer close(s.chunks)
		buffer := make([]byte, 4096)
		for {
			n, err := tty.Read(buffer)
			if err != nil {
				return
			}
			select {
			case s.chunks <- string(buffer[:n]):
			case <-t.Context().Done():
				return
			}
		}
	}()
	return s
}

func (s *session) await(text string) {
	s.t.Helper()
	for deadline := time.After(patience); !strings.Contains(ansi.Strip(s.seen), text); {
		select {
		case chunk, open := <-s.chunks:
			if !open {
				s.t.Fatalf("labs ended without showing %q:\n%s", text, ansi.Strip(s.seen))
			}
			s.seen += chunk
		case <-deadline:
			s.t.Fatalf("waited %s for %q, and saw:\n%s", patience, text, ansi.Strip(s.seen))
		}
	}
}

func (s *session) exits(want int) {
	s.t.Helper()
	if err := s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != want {
		s.t.Errorf("ended with %v, want exit code %d", err, want)
	}
}

// finishScenes saves one point in each of some scenes of the tiny lab.
func finishScenes(t *testing.T, scenes ...string) {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s, err := openOne(tiny, targetFlags{})
	must(t, err)
	folder, err := filepath.Abs(tiny)
	must(t, err)
	folder, err = filepath.EvalSymlinks(folder)
	must(t, err)
	must(t, progress.Trust(folder))
	store, err := progress.NoCourse.Open(s.lab, s.target)
	must(t, err)
	for _, scene := range scenes {
		must(t, store.Save(engine.Attempt{Scene: scene}, engine.Status{Steps: []engine.StepStatus{{Passed: true, Points: 1}}}))
	}
}

func TestRunOpensAtTheRightScene(t *testing.T) {
	for name, c := range map[string]struct {
		flags         []string
		opens, leaves string
	}{
		"resume":  {nil, "Leave an apply", "1 of 3 points"},
		"scene":   {[]string{"--scene", "first"}, "A$ terraform", "1 of 3 points"},
		"restart": {[]string{"--restart"}, "A$ terraform", "0 of 3 points"},
	} {
		t.Run(name, func(t *testing.T) {
			finishScenes(t, "first")
			s := onTerminal(t, append([]string{"run", tiny}, c.flags...)...)
			s.await(c.opens)
			must(t, s.cmd.Process.Signal(syscall.SIGTERM))
			s.await("tiny: " + c.leaves + " so far. To resume: labs run " + tiny)
			s.await("interrupted")
			s.exits(exitCouldNotCheck)
		})
	}
}

func TestResumeLineKeepsTheFlags(t *testing.T) {
	finishScenes(t)
	s := onTerminal(t, "run", tiny, "--runtime", "native", "--tool", "tofu", "--tool-version", "1.11.5")
	s.await("A$ tofu")
	must(t, s.cmd.Process.Signal(syscall.SIGTERM))
	s.await("To resume: labs run " + tiny + " --tool tofu --tool-version 1.11.5 --runtime native")
	s.exits(exitCouldNotCheck)
}

func TestRunRefusesNewerProgress(t *testing.T) {
	finishScenes(t, "first")
	path := filepath.Join(os.Getenv("XDG_STATE_HOME"), "labs/progress/folder/tiny.local.terraform.json")
	must(t, os.WriteFile(path, []byte(`{"format": 2}`), 0o600))
	s := onTerminal(t, "run", tiny)
	s.await("upgrade labs")
	s.exits(exitBadInput)
}

func TestInterruptedTestKeepsTheEarlierResult(t *testing.T) {
	out := filepath.Join(t.TempDir(), "result")
	must(t, os.WriteFile(out, []byte("earlier"), 0o600))
	s := onTerminal(t, "test", "locking", "-o", out)
	s.await("░ ")
	must(t, s.cmd.Process.Signal(os.Interrupt))
	s.await("interrupted")
	s.exits(exitCouldNotCheck)

	kept, err := os.ReadFile(out)
	must(t, err)
	if left, _ := os.ReadDir(filepath.Dir(out)); string(kept) != "earlier" || len(left) != 1 {
		t.Errorf("the result is %q, among %v", kept, left)
	}
}

func TestSuggestions(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	lab := func(id string, backends ...string) namedLab {
		return namedLab{name: id, lab: &labs.Lab{ID: id, Backends: backends, Tools: []string{"terraform"}, Scenes: []labs.Scene{{ID: "only"}}}}
	}
	course := []namedLab{lab("one", "local", "pg", "s3"), lab("my lab", "s3")}
	playing := selection{course[0], labs.Target{Backend: "local", Tool: "terraform"}}
	check := func(playing *selection, want string) {
		t.Helper()
		left, err := suggestions(course, playing)
		must(t, err)
		var got []string
		for _, s := range left {
			got = append(got, strings.TrimPrefix(s.runCommand(), program()+" run "))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
	check(nil, "one; 'my lab'")
	check(&playing, "one --backend s3; 'my lab'; one --backend pg")

	store, err := progress.NoCourse.Open(playing.lab, playing.target)
	must(t, err)
	must(t, store.Save(engine.Attempt{Scene: "only"}, engine.Status{Steps: []engine.StepStatus{{Passed: true}}}))
	check(nil, "'my lab'; one --backend s3; one --backend pg")
}
