package workflow

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// standIn puts a script on PATH as terraform. The pipeline lab runs the real one.
func standIn(t *testing.T, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "terraform"), []byte("#!/usr/bin/env bash\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestAnOrdinaryWorkflow(t *testing.T) {
	text, err := os.ReadFile("testdata/ordinary.yml")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "the-labs-key")
	standIn(t, `case $1 in
fmt) exit 3 ;;
plan) echo "plan of run $GITHUB_RUN_ID" > tfplan; echo "1 to add"; exit 2 ;;
apply) echo "applied $(<tfplan) in ${PWD##*/} with $AWS_ACCESS_KEY_ID" ;;
esac`)
	got, output, err := rehearse(t, string(text), "shell mkdir c/infra\npull_request c\nwait\npush c\npush c\npush c\nwait\nreject 2\napprove 3", nil)
	if err != nil || !slices.Equal(got, []status{succeeded, failed, succeeded, succeeded}) || strings.Count(output, "] applied") != 2 {
		t.Fatalf("got %v, %v\n%s", got, err, output)
	}
	inOrder(t, output, "[run 1 plan] fmt failure/success, 1 to add",
		"[run 2 apply] waiting for a reviewer of the environment production", "[run 2 page] apply ended in failure",
		"[run 3 apply] approved", "[run 3 apply] applied plan of run 3 in infra with the-labs-key", "[run 4 apply] applied plan of run 4")
	if strings.Contains(output, "[run 1 apply]") || strings.Contains(output, "[run 3 page]") {
		t.Errorf("a job ran against its condition:\n%s", output)
	}
}

func oneJob(keys, steps string) string {
	return "on: push\njobs:\n  a:\n    runs-on: x\n    " + keys + "\n    steps:\n      - " + strings.ReplaceAll(steps, "\n", "\n      - ")
}

func TestSteps(t *testing.T) {
	for name, c := range map[string]struct {
		keys, steps string
		want        status
		says        string
	}{
		"status functions": {"", "run: 'false'\n{if: true, run: echo unreached}\n{if: cancelled(), run: echo unreached}\n{if: failure(), run: echo after}", failed, "] after"},
		"no pipefail":      {"", "run: false | true", succeeded, ""},
		"pipefail":         {"", "{shell: bash, run: false | true}", failed, ""},
		"handing on": {
			"", `{id: a, run: 'printf "A=b<<c\nB<<E\n1=\n2\nE\n" | tee $GITHUB_ENV > $GITHUB_OUTPUT'}` + "\nrun: echo $B '${{ steps.a.outputs.a }} ${{ env.A }}'",
			succeeded, "] 1= 2 b<<c b<<c",
		},
		"a bad output":      {"", "run: echo 'A<<E' > $GITHUB_OUTPUT", failed, "write NAME=VALUE"},
		"a huge output":     {"", "run: head -c 2000000 /dev/zero > $GITHUB_OUTPUT", failed, "limit of 1 MB"},
		"no such folder":    {"", "{working-directory: x, run: ls}", failed, "the commit has no folder x"},
		"a step's time":     {"", "{timeout-minutes: 0.001, run: exec cat $HOLD}", failed, "the step ran out of time"},
		"a job's time":      {"timeout-minutes: 0.001", "run: exec cat $HOLD\n{if: cancelled(), run: echo after}", cancelled, "] after"},
		"no such artifact":  {"", "{uses: actions/download-artifact@v4, with: {name: x}}", failed, `no artifact "x"`},
		"outside workspace": {"", "{uses: actions/upload-artifact@v4, with: {path: ../x}}", failed, "outside the workspace"},
		"beside workspace":  {"", "{uses: actions/upload-artifact@v4, with: {path: '${{ runner.temp }}/workflow.log'}}", failed, "outside the workspace"},
		"whole workspace":   {"", "run: touch x\n{uses: actions/upload-artifact@v4, with: {path: '${{ github.workspace }}'}}", succeeded, "files kept as artifact"},
		"several paths": {
			"", "run: mkdir -p a/b a/c; touch a/b/x a/c/y.tf a/c/z\n" + `{uses: actions/upload-artifact@v4, with: {name: n, path: "a/b\na/c/*.tf"}}` +
				"\n{uses: actions/download-artifact@v4, with: {name: n, path: d}}\nrun: echo d/*/*", succeeded, "] d/b/x d/c/y.tf\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, output, err := rehearse(t, oneJob(c.keys, c.steps), "push c", nil)
			if err != nil || !slices.Equal(got, []status{c.want}) || !strings.Contains(output, c.says) || strings.Contains(output, "unreached") {
				t.Errorf("got %v, %v; want %v and %q\n%s", got, err, c.want, c.says, output)
			}
		})
	}
}
