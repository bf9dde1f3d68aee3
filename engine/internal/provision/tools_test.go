package provision

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// TestMain doubles as a second installer, which tests can kill or limit.
func TestMain(m *testing.M) {
	key := os.Getenv("TOOLS_TEST_KEY")
	if key == "" {
		os.Exit(m.Run())
	}
	if err := installAsChild(key); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func installAsChild(key string) error {
	if os.Getenv("TOOLS_TEST_SMALL_FILES") != "" {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}); err != nil {
			return err
		}
	}
	f, err := trusting(key)
	if err != nil {
		return err
	}
	f.progress = func(p Progress) { fmt.Println(p.Message, p.Done > 0) }
	_, err = f.find(context.Background())
	return err
}

func childInstaller(t *testing.T, m *mirror, env ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append(append(os.Environ(), "TOOLS_TEST_KEY="+m.key, "LABS_MIRROR="+m.url), env...)
	return cmd
}

// freshMachine has an empty cache and PATH, and an empty loopback mirror so
// that no test can reach the real release site. It returns a spare folder.
func freshMachine(t *testing.T) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "with spaces")
	must(t, os.MkdirAll(filepath.Join(root, "tmp"), 0o755))
	empty := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(empty.Close)
	t.Setenv("LABS_MIRROR", empty.URL)
	t.Setenv("LABS_SOURCE", "release")
	t.Setenv("XDG_CACHE_HOME", filepath.Join(root, "cache"))
	t.Setenv("TMPDIR", filepath.Join(root, "tmp"))
	for _, name := range []string{"PATH", "MAMBA_EXE", "CONDA_EXE"} {
		t.Setenv(name, "")
	}
	return root
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("want %q in:\n%v", part, got)
		}
	}
}

func script(t *testing.T, path, body string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755))
	return path
}

// findTerraform also returns the progress messages, one to a line.
func findTerraform(t *testing.T, path string) (Tool, string, error) {
	var said strings.Builder
	tool, err := Find(t.Context(), Request{Name: "terraform", Path: path, Progress: func(p Progress) { fmt.Fprintln(&said, p.Message) }})
	return tool, said.String(), err
}

func TestBadSettings(t *testing.T) {
	for name, c := range map[string]struct{ tool, path, source, mirror, want string }{
		"unknown tool":   {tool: "pulumi", want: "use terraform or tofu"},
		"source":         {source: "apt", want: "auto, release or conda"},
		"mirror scheme":  {mirror: "127.0.0.1/x", want: "LABS_MIRROR must be"},
		"mirror query":   {mirror: "http://127.0.0.1/?x", want: "LABS_MIRROR must be"},
		"missing path":   {path: "absent", want: "no such file"},
		"folder":         {path: "tmp", want: "not an executable file"},
		"failing path":   {path: "fails", want: "no version is set"},
		"something else": {path: "greets", want: "printed no version"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(freshMachine(t))
			script(t, "fails", "echo no version is set >&2; exit 1")
			script(t, "greets", "echo hello")
			t.Setenv("LABS_SOURCE", c.source)
			if c.mirror != "" {
				t.Setenv("LABS_MIRROR", c.mirror)
			}
			if c.tool == "" {
				c.tool = "terraform"
			}
			_, err := Find(t.Context(), Request{Name: c.tool, Path: c.path})
			if !errors.Is(err, ErrSetting) {
				t.Errorf("want ErrSetting, got %v", err)
			}
			wantText(t, err, c.want)
		})
	}
}

func TestGivenPathIsTakenAsGivenAndProbedCleanly(t *testing.T) {
	root := freshMachine(t)
	t.Chdir(root)
	t.Setenv("TF_CLI_ARGS", "-json")
	path := script(t, filepath.Join(root, "old tf"), `[ "$CHECKPOINT_DISABLE$TF_CLI_ARGS" = 1 ] && echo Terraform v1.5.7`)
	tool, said, err := findTerraform(t, "old tf")
	must(t, err)
	if want := (Tool{"terraform", "1.5.7", path}); tool != want {
		t.Errorf("got %v, want %v", tool, want)
	}
	wantText(t, said, "need 1.11 or later")
}

func TestNoSourceLeft(t *testing.T) {
	freshMachine(t)
	t.Setenv("LABS_SOURCE", "auto")
	t.Setenv("LABS_MIRROR", strings.Replace(os.Getenv("LABS_MIRROR"), "//", "//me:hunter2@", 1))
	_, said, err := findTerraform(t, "")
	wantText(t, err, "404", "none of micromamba", "LABS_MIRROR", "--tool-path")
	if errors.Is(err, ErrSetting) || strings.Contains(fmt.Sprint(said, err), "hunter2") {
		t.Errorf("blamed a setting or showed the password: %s%v", said, err)
	}
}

func TestUnwritableCache(t *testing.T) {
	// Permissions do not stop root, but a file in the way does.
	t.Setenv("XDG_CACHE_HOME", script(t, filepath.Join(freshMachine(t), "file"), ""))
	_, _, err := findTerraform(t, "")
	wantText(t, err, "cannot write to the cache", "XDG_CACHE_HOME")
}
