package labs

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

func FuzzLoad(f *testing.F) {
	everyKey, err := os.ReadFile("testdata/format1/lab.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{sound, staged("env: {A: '{{service.a.port}}'}", "terminals: {in: B, unset: A}", "services: {id: a, run: x}"), strings.Replace(string(everyKey), "files, more", "files", 1), "&a [*a]", "scenes: &s [{steps: *s}]", "---\n---\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lab, err := load(text)
		var problems Problems
		if (lab == nil) != errors.As(err, &problems) || len(problems) > maxProblems+1 {
			t.Fatalf("got %v, %v", lab, err)
		}
		for _, p := range problems {
			if p.Line < 0 || p.Line > len(text)+1 || p.Message == "" || strings.Contains(p.Message, "%!") && !strings.Contains(text, "%!") {
				t.Errorf("the problem is %q", p)
			}
		}
		if lab == nil {
			return
		}
		if warnings := lab.Warnings(); len(warnings) > maxProblems+1 {
			t.Errorf("there are %d warnings", len(warnings))
		}
		for _, backend := range lab.Backends {
			played := lab.For(Target{backend, lab.Tools[0]})
			if len(played.Scenes) == 0 {
				t.Errorf("there is nothing to play on %s", backend)
			}
			for _, scene := range played.Scenes {
				if scene.Points() < 1 || !namePattern.MatchString(scene.ID) || played.Version(scene.ID) == "" {
					t.Errorf("the scene %q is worth %d", scene.ID, scene.Points())
				}
				for _, path := range pathsOf(t, played, scene) {
					if path != "" && !fs.ValidPath(path) {
						t.Errorf("%q is outside the workspace", path)
					}
				}
			}
		}
	})
}

func pathsOf(t *testing.T, lab *Lab, scene Scene) (paths []string) {
	t.Helper()
	files, err := lab.Files(scene)
	if err != nil {
		t.Error(err)
	}
	for path := range files {
		paths = append(paths, path)
	}
	for _, a := range slices.Concat(scene.actionLists()...) {
		paths = append(paths, a.Write, a.Remove)
	}
	for _, state := range scene.States {
		paths = append(paths, state.Key, state.Workspace)
	}
	return paths
}

func FuzzEscape(f *testing.F) {
	for _, seed := range []string{"{{lock.ID}}", "{{{{a}}", "${{ inputs.id }}", "{{braces}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := Expand(Escape(text), func(string) (string, bool) { return "value", true }); got != text || err != nil {
			t.Errorf("%q came back as %q, %v", text, got, err)
		}
	})
}
