package provision

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestRealInstallFallsBackToConda(t *testing.T) {
	manager, err := condaManager()
	must(t, err)
	root := freshMachine(t)
	t.Setenv("MAMBA_EXE", manager)
	t.Setenv("LABS_SOURCE", "auto")

	tool, said, err := findTerraform(t, "")
	must(t, err)
	wantText(t, said, "Could not use the signed release", "from conda-forge", "Installed Terraform 1.15.5")
	got, err := probe(t.Context(), tool.Path)
	must(t, err)
	wantText(t, got.version, "1.15.5")

	// This build is one whose headers debug/buildinfo cannot read.
	t.Setenv("XDG_CACHE_HOME", filepath.Join(root, "another cache"))
	t.Setenv("PATH", filepath.Dir(tool.Path))
	onPath, said, err := findTerraform(t, "")
	must(t, err)
	if onPath != tool || said != "" {
		t.Errorf("on PATH, got %v after %q, want %v", onPath, said, tool)
	}
}

func TestCondaFailureIsQuotedAndCleanedUp(t *testing.T) {
	for output, want := range map[string]string{
		"nothing provides it":     "Do one of these",
		"No space left on device": "no room to install",
	} {
		t.Run(output, func(t *testing.T) {
			bin := filepath.Join(freshMachine(t), "bin")
			script(t, filepath.Join(bin, "conda"), `/bin/mkdir "$4"; echo "$@" `+output+`; exit 1`)
			t.Setenv("PATH", bin)
			t.Setenv("LABS_SOURCE", "conda")
			_, _, err := findTerraform(t, "")
			wantText(t, err, "conda failed", "-c conda-forge --override-channels terraform==1.15.5", output, want)
			wantOnDisk(t, 0, 0)
		})
	}
}

// The sample is what micromamba 2.9.0 prints with no network.
func TestCondaWithNoNetworkSaysSo(t *testing.T) {
	bin := filepath.Join(freshMachine(t), "bin")
	script(t, filepath.Join(bin, "micromamba"), "/bin/cat testdata/micromamba-offline.txt >&2; exit 1")
	t.Setenv("PATH", bin)
	t.Setenv("LABS_SOURCE", "conda")
	_, _, err := findTerraform(t, "")
	wantText(t, err, "micromamba cannot reach conda-forge", "Could not resolve hostname", "connect to the internet")
	for _, misleading := range []string{"corrupted", "put micromamba"} {
		if strings.Contains(fmt.Sprint(err), misleading) {
			t.Errorf("found %q in:\n%v", misleading, err)
		}
	}
}

func TestRealCondaSaysWhyItFailed(t *testing.T) {
	err := condaCreate(t.Context(), filepath.Join(t.TempDir(), "prefix"), "terraform==0.0.99")
	wantText(t, err, "0.0.99")
}
