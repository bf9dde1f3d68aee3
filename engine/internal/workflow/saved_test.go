package workflow

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rhysd/actionlint"

	"github.com/statelabs/statelabs/internal/saved/savedtest"
)

const twoLines = "on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n      - run: |\n          ls\n          pwd\n    name: A\n"

func TestHowAWorkflowWasSavedChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), workflowFile)
	for name, form := range savedtest.Forms(twoLines) {
		if err := os.WriteFile(path, []byte(form), 0o600); err != nil {
			t.Fatal(err)
		}
		text, err := read(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := mustParse(t, string(text)).jobs[0].Steps[0].Exec.(*actionlint.ExecRun).Run.Value; got != "ls\npwd\n" {
			t.Errorf("%s: the script is %q", name, got)
		}
	}
}

func TestAFaultThatCannotBeSeenIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(twoLines, "    steps", "\tsteps", 1): ":5: not valid YAML: indent with spaces",
		strings.Replace(twoLines, "on: x", "on:\u00a0x", 1):  ":4: not valid YAML: this line has a no-break space",
		"```yaml\n" + twoLines + "```\n":                     ":1: not valid YAML: remove the lines of ```",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
