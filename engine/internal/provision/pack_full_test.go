//go:build full

package provision

import (
	"bytes"
	"io"
	"testing"
)

func TestPackForEveryOtherPlatform(t *testing.T) {
	for _, name := range platforms() {
		target := platform(name)
		if target == thisPlatform {
			continue
		}
		t.Run(name, func(t *testing.T) {
			system, processor := target.split()
			t.Setenv("GOOS", system)
			t.Setenv("GOARCH", processor)
			terraform := contents(t, goProgram(t, terraformModule, ""))
			tofu := contents(t, goProgram(t, "github.com/opentofu/opentofu/cmd/tofu", ""))
			root := freshMachine(t)

			for tool, s := range map[string]settings{
				"terraform": newMirrorFor(t, target, terraform, nil).finder(t).settings,
				"tofu":      tofuMirrorFor(t, target, string(tofu), "1.11.5", bytes.Clone).settings,
			} {
				var bundle, program bytes.Buffer
				must(t, PackRequest{Name: tool, Platform: name}.pack(t.Context(), &bundle, s))
				wantRefused(t, root, saved(t, bundle.Bytes()), "it is for "+name)

				r, err := readBundle(&bundle, target)
				must(t, err)
				must(t, r.copyNext(t.Context(), &program, r.manifest.Programs[0], func(int64) {}))
				must(t, r.finish())
				if !bytes.Equal(program.Bytes(), map[string][]byte{"terraform": terraform, "tofu": tofu}[tool]) {
					t.Errorf("the bundle does not hold the release of %s", tool)
				}
			}

			altered := newMirrorFor(t, target, terraform, nil)
			altered.archive[100]++
			wantText(t, PackRequest{Name: "terraform", Platform: name}.pack(t.Context(), io.Discard, altered.finder(t).settings), "corrupt or was altered")
		})
	}
}
