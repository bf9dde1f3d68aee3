package provision

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// goProgram builds a "terraform" from the given module. Running it prints
// output and leaves a file ending in .ran beside it.
func goProgram(t *testing.T, module, output string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+module+"\n"), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "main.go"), fmt.Appendf(nil, `package main
import "os"
func main() { os.WriteFile(os.Args[0]+".ran", nil, 0o644); os.Stdout.WriteString(%q) }`, output), 0o644))
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", "terraform")
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(dir, "terraform")
}

func linkedAsTerraform(t *testing.T, target string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "terraform")
	must(t, os.Symlink(target, path))
	return path
}

func TestPathSearch(t *testing.T) {
	const claim = "Terraform v1.15.5\n"
	self, err := os.Executable()
	must(t, err)
	native, err := exec.LookPath("cat")
	must(t, err)
	passedOver := []struct {
		path, why string
		probed    bool
	}{
		{path: script(t, filepath.Join(t.TempDir(), "terraform"), `: >"$0.ran"; echo `+claim), why: "it is a script"},
		{path: linkedAsTerraform(t, self), why: "it is labs itself"},
		{path: linkedAsTerraform(t, native), why: "it is a link to"},
		{path: goProgram(t, "example.test/tenv", claim), why: `it is a build of "example.test/tenv"`},
		{path: goProgram(t, "github.com/opentofu/opentofu/cmd/tofu", "OpenTofu v1.11.5"), why: `it is a build of "github.com/opentofu`},
		{path: goProgram(t, "github.com/hashicorp/terraform", "Terraform v1.9.8"), why: "it is version 1.9.8", probed: true},
	}
	good := goProgram(t, "github.com/hashicorp/terraform", "Terraform v1.11.0\non linux_amd64\n")

	freshMachine(t)
	t.Chdir(filepath.Dir(good))
	dirs := []string{"", "."}
	for _, c := range passedOver {
		dirs = append(dirs, filepath.Dir(c.path), filepath.Dir(c.path))
	}
	t.Setenv("PATH", strings.Join(append(dirs, filepath.Dir(good)), ":"))
	// PATH must work on a machine that has no cache folder.
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", "")

	tool, said, err := findTerraform(t, "")
	must(t, err)
	if want := (Tool{"terraform", "1.11.0", good}); tool != want {
		t.Errorf("got %v, want %v", tool, want)
	}
	if strings.Count(said, "\n") != len(passedOver) {
		t.Errorf("want one line for each program, got:\n%s", said)
	}
	for _, c := range passedOver {
		wantText(t, said, c.path+": "+c.why)
		if _, err := os.Stat(c.path + ".ran"); (err == nil) != c.probed {
			t.Errorf("%s: ran is %t, want %t", c.why, err == nil, c.probed)
		}
	}
}

func TestContainsAcrossReads(t *testing.T) {
	for offset := 1<<20 - 7; offset <= 1<<20; offset++ {
		data := append(make([]byte, offset), "needle"...)
		if !streamContains(bytes.NewReader(data), []byte("needle")) || streamContains(bytes.NewReader(data), []byte("needles")) {
			t.Errorf("wrong answer at offset %d", offset)
		}
	}
}
