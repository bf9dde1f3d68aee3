package provision

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const terraformModule = "github.com/hashicorp/terraform"

func contents(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func TestPackThenUnpack(t *testing.T) {
	program := goProgram(t, terraformModule, "Terraform v1.12.2\n")
	link := linkedAsTerraform(t, program)
	shim := script(t, filepath.Join(freshMachine(t), "shims/terraform"), "echo Terraform v1.12.2")
	t.Setenv("PATH", filepath.Dir(shim)+":"+filepath.Dir(link))

	var bundle, again bytes.Buffer
	request := PackRequest{Name: "terraform", Version: "1.12.2"}
	must(t, errors.Join(Pack(t.Context(), &bundle, request), Pack(t.Context(), &again, request)))
	if !bytes.Equal(bundle.Bytes(), again.Bytes()) {
		t.Error("the same program gave two different bundles")
	}
	// Left to itself, it packs only the pinned release.
	wantText(t, Pack(t.Context(), io.Discard, PackRequest{}), "could not install Terraform 1.15.5", "--tool terraform --tool-version")
	wantOnDisk(t, 0, 0)

	freshMachine(t)
	var said strings.Builder
	tools, err := Unpack(t.Context(), saved(t, bundle.Bytes()), func(p Progress) { fmt.Fprintln(&said, p.Message) })
	must(t, err)
	if len(tools) != 1 || !bytes.Equal(contents(t, tools[0].Path), contents(t, program)) {
		t.Errorf("%v is not the program that was packed", tools)
	}
	wantText(t, said.String(), "add --tool-version 1.12.2")
}

func TestACachedScriptGivesWayToTheSignedRelease(t *testing.T) {
	program := contents(t, goProgram(t, terraformModule, "Terraform v1.15.5\n"))
	freshMachine(t)
	_, err := Unpack(t.Context(), saved(t, newDraft().bytes(t)), nil)
	must(t, err)
	m := newMirror(t, program, nil)
	s, request := m.finder(t).settings, PackRequest{Name: "terraform"}
	must(t, request.pack(t.Context(), io.Discard, s))
	if m.downloads.Load() != 1 {
		t.Error("the script was packed")
	}
	s.release = false
	wantText(t, request.pack(t.Context(), io.Discard, s), "LABS_SOURCE rules out")
}

func TestAReleaseThatIsNotForThePlatformIsNotPacked(t *testing.T) {
	program := contents(t, goProgram(t, terraformModule, ""))
	freshMachine(t)
	request := PackRequest{Name: "terraform", Platform: string(otherPlatform())}
	s := newMirrorFor(t, otherPlatform(), program, nil).finder(t).settings
	wantText(t, request.pack(t.Context(), io.Discard, s), "it is not built for "+request.Platform)
	s.signingKey = ""
	wantText(t, request.pack(t.Context(), io.Discard, s), "unable to verify checksums signature")
	wantText(t, request.pack(t.Context(), io.Discard, newMirror(t, program, nil).finder(t).settings), "lists no build for "+request.Platform)
	wantOnDisk(t, 0, 0)
}
