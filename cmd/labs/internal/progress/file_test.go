package progress

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

const childVariable = "PROGRESS_TEST_CHILD"

// inChild runs the current test again in a new process, which finds name in
// childVariable.
func inChild(t *testing.T, name string) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childVariable+"="+name)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", name, err, out)
	}
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func TestFormat1IsReadAndWrittenWithoutLoss(t *testing.T) {
	root := t.TempDir()
	t.Setenv("XDG_STATE_HOME", root)
	path := filepath.Join(root, "labs/progress/folder/sample.local.terraform.json")
	kept := contents(t, "testdata/format-1.json")
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(kept), 0o600))

	s := reopen(t)
	one, _ := s.Scene("one")
	if next, _ := s.Card(sampleLab()).Next(""); next != "three" || one.Points() != 2 || s.Notice() != "" {
		t.Errorf("next %q, %d points, notice %q", next, one.Points(), s.Notice())
	}
	must(t, s.Skip("two"))
	if got := contents(t, path); got != kept {
		t.Errorf("written back as:\n%s", got)
	}
}

func TestConcurrentSavesLoseNothing(t *testing.T) {
	const saves = 15
	scene := func(writer string, n int) string { return fmt.Sprint(writer, n) }
	if name := os.Getenv(childVariable); name != "" {
		s := reopen(t)
		for n := range saves {
			finish(t, s, scene(name, n))
		}
		return
	}
	s := fresh(t)
	var wg sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		wg.Go(func() { inChild(t, "process-"+name) })
		wg.Go(func() {
			for n := range saves {
				if err := s.Skip(scene("goroutine-"+name, n)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if got := len(reopen(t).saved.Scenes); got != 4*saves {
		t.Errorf("%d scenes were kept, of %d", got, 4*saves)
	}
}

func TestDamagedFileIsSetAside(t *testing.T) {
	path := fresh(t).file.path
	for i, damage := range []string{"", `{"format": 1, "sce`, "{}", `{"format": 1, "scenes": 7}`, `{"format": 1}` + strings.Repeat(" ", maxFileSize)} {
		must(t, os.WriteFile(path, []byte(damage), 0o600))
		all, err := NoCourse.All(sampleLab())
		must(t, err)
		if !strings.Contains(all[0].Notice(), "damaged") || contents(t, path) != damage {
			t.Errorf("case %d: All gave %q, or changed the file", i, all[0].Notice())
		}

		s := reopen(t)
		finish(t, s, "one")
		aside := fmt.Sprintf("%s.damaged-%d", path, i+1)
		if !strings.Contains(s.Notice(), aside) || contents(t, aside) != damage {
			t.Errorf("case %d: Open gave %q, or lost the file", i, s.Notice())
		}
	}
}

func TestDamageDuringARunLosesNothing(t *testing.T) {
	s := fresh(t)
	finish(t, s, "one")
	must(t, os.Truncate(s.file.path, 10))
	finish(t, s, "two")
	if next, _ := reopen(t).Card(sampleLab()).Next(""); next != "three" {
		t.Errorf("next is %q", next)
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	s := fresh(t)
	const newer = `{"scenes": [], "format": 2}`
	must(t, os.WriteFile(s.file.path, []byte(newer), 0o600))
	_, err := NoCourse.Open(sampleLab(), local())
	for _, err := range []error{err, s.Skip("one"), s.Restart()} {
		if !errors.Is(err, ErrNewer) {
			t.Errorf("got %v", err)
		}
	}
	if got := contents(t, s.file.path); got != newer {
		t.Errorf("the file became %s", got)
	}
}

func TestRestartKeepsEveryBackup(t *testing.T) {
	s := fresh(t)
	must(t, s.Restart())
	for i, scene := range []string{"one", "two"} {
		finish(t, s, scene)
		before := contents(t, s.file.path)
		must(t, s.Restart())
		backup := fmt.Sprintf("%s.backup-%d", s.file.path, i+1)
		if contents(t, backup) != before || !strings.Contains(s.Notice(), backup) {
			t.Errorf("%s differs, or is not in %q", backup, s.Notice())
		}
		if len(s.saved.Scenes)+len(reopen(t).saved.Scenes) != 0 {
			t.Error("a scene survived")
		}
	}
}

func TestReadOnlyFolder(t *testing.T) {
	// Root can write anywhere, so a child gives that up.
	if os.Geteuid() == 0 {
		if os.Getenv(childVariable) == "" {
			inChild(t, "unprivileged")
			return
		}
		const nobody = 65534
		t.Setenv("TMPDIR", "/tmp")
		must(t, syscall.Seteuid(nobody))
		t.Cleanup(func() { must(t, syscall.Seteuid(0)) })
	}
	s := fresh(t)
	folder := filepath.Dir(s.file.path)
	must(t, os.Chmod(folder, 0o500))
	t.Cleanup(func() { must(t, os.Chmod(folder, 0o700)) })

	_, err := NoCourse.Open(sampleLab(), local())
	for _, err := range []error{err, s.Skip("one")} {
		if !errors.Is(err, os.ErrPermission) || !strings.Contains(err.Error(), folder) || !strings.Contains(err.Error(), "set XDG_STATE_HOME") {
			t.Errorf("got %v", err)
		}
	}
}
