//go:build full && linux && !race

package cli

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The kernel ends a program that passes these. Processor time, unlike the
// clock's, does not depend on what else the machine is doing.
const (
	capMegabytes = 512
	capSeconds   = 10
)

// bomb is an input that is past a limit, or within them all and made to be dear.
type bomb struct {
	name, line string
	files      map[string]string
	code       int
	says       string
}

func numbered(n int, pattern string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(pattern, "#", fmt.Sprint(i)))
	}
	return b.String()
}

// laughs has 9 to the power of 12 values once its aliases are followed.
func laughs() string {
	text := "&l0 x"
	for i := range 12 {
		text = fmt.Sprintf("&l%d [%s%s]", i+1, text, strings.Repeat(fmt.Sprintf(", *l%d", i), 8))
	}
	return text
}

func labBombs() []bomb {
	const head, steps = "format: 1\nid: x\ntitle: x\n", "steps: {id: s, checks: {label: x, shell: x}}"
	lab := func(name, text, says string) bomb {
		return bomb{name, "labs validate .", map[string]string{"lab.yaml": head + text, "files/big": strings.Repeat("x", 9<<20)}, 1, says}
	}
	scene := func(name, keys, says string) bomb { return lab(name, "scenes: {id: a, "+keys+"}", says) }
	lesson := func(name, text string, code int, says string) bomb {
		return bomb{name, "labs show .", map[string]string{"lab.yaml": head + "scenes: {id: a, " + steps + "}", "lesson.md": "# X\n## A {#a}\n### S {#s}\n" + text}, code, says}
	}
	again := func(alias string) string { return strings.Repeat(", *"+alias, 900) }
	dear := strings.Repeat("[a](", 2000) + "\n\n" + strings.Repeat("*a _", 1000) + "b" + strings.Repeat("_ a*", 1000) + "\n\n" +
		strings.Repeat(strings.Repeat(">", 40)+" x\n\n", 200)
	sound := lesson("", "", 0, "").files
	return []bomb{
		{"a huge lab", "truncate -s 9G lab.yaml; labs validate .", nil, 1, "limit of 1 MB"},
		{"an endless lab", "ln -s /dev/zero lab.yaml; labs validate .", nil, 1, "not a regular file"},
		{"a huge lesson", "truncate -s 9G lesson.md; labs validate .", sound, 1, "at most 256 KiB"},
		{"a huge starting file", "mkdir files; truncate -s 9G files/x; labs validate .", sound, 1, "limit of 16 MB"},
		lab("nested aliases", "scenes: [&s {id: a, steps: [&p {id: s, hints: [&h x"+again("h")+"]}"+again("p")+"]}"+again("s")+"]", "aliases are followed"),
		lab("laughs", "after: "+laughs(), "must be a single value"),
		lab("a long text again and again", "after: [&t "+strings.Repeat("x", 900_000)+again("t")+"]", "aliases are followed"),
		lab("deep brackets", "after: "+strings.Repeat("[", 900_000), "not valid YAML"),
		lab("a long list", "after: ["+strings.Repeat("a,", 450_000)+"]", "can have 1000 items"),
		lab("a mistake on the last line", "after:\n"+strings.Repeat("- a\n", 250_000)+"@", "not valid YAML"),
		lab("unknown keys", numbered(90_000, "k#: x\n"), "more than 100 problems"),
		scene("one name again and again", "copies: {"+strings.Repeat("a: b,", 150_000)+"}, "+steps, "1000 at most"),
		scene("working copies", "copies: {A: a, B: b}, "+steps, "each working copy counted"),
		scene("unknown references", "setup: {run: '"+numbered(60_000, "{{a#.exit}}")+"'}, "+steps, "more than 100 problems"),
		lesson("one long command", "```sh A\n"+strings.Repeat("a\\\n", 80_000)+"b\n```\n## More {#more}", 2, "no scene"),
		lesson("sections", strings.ReplaceAll(numbered(9000, "@@@ S {@s#}\n"), "@", "#"), 2, "1000 sections"),
		lesson("deep quotes", strings.Repeat(">", 250_000)+" x", 2, "nested"),
		lesson("deep lists", strings.Repeat("- ", 120_000)+"x", 2, "nested"),
		lesson("open links", strings.Repeat("[a](", 60_000), 2, "paragraph"),
		{"dear paragraphs within the limits", "labs show . >/dev/null", lesson("", strings.Repeat(dear, 4), 0, "").files, 0, ""},
		lesson("deep emphasis", strings.Repeat("*a _", 30_000)+"b"+strings.Repeat("_ a*", 30_000), 2, "paragraph"),
	}
}

func otherBombs() []bomb {
	submission := func(name, scenes, says string) bomb {
		return bomb{name, "labs grade x.json", map[string]string{"x.json": `{"kind": "labs submission", "format": 1, "scenes": ` + scenes + "}"}, 2, says}
	}
	workflow := func(name, text, says string) bomb {
		files := map[string]string{"workflow.yml": "on: push\n" + text, "ci/x.txt": "wait"}
		return bomb{name, `LABS_WORLD=$PWD; export LABS_WORLD; exec -a ci "$SELF" x`, files, 1, says}
	}
	var zeros bytes.Buffer
	zipper := gzip.NewWriter(&zeros)
	_, _ = zipper.Write(make([]byte, 10<<20))
	_ = zipper.Close()
	return []bomb{
		{"a huge submission", "truncate -s 9G x.json; labs grade x.json", nil, 2, "limit of 8 MiB"},
		submission("many actions", `[{"actions": [`+strings.Repeat("{},", 2_500_000)+"{}]}]", "limit of 250000 values"),
		submission("a deep submission", strings.Repeat("[", 8_000_000), "damaged"),
		{"a huge report", "truncate -s 9G x.json; labs grade --merge x.json", nil, 2, "not a report"},
		{"an endless text", `{ printf '{"notice": "'; tr '\0' x </dev/zero; } | labs grade --merge /dev/stdin`, nil, 2, "over 64 MB"},
		{"many scenes", "labs grade --merge x.json", map[string]string{"x.json": `{"results": [{"scenes": [` + strings.Repeat("{},", 10_000_000) + "{}]}]}"}, 2, "500000 values"},
		workflow("a long workflow", strings.Repeat("# x\n", 20_000), "limit of 64 KB"),
		workflow("a workflow's laughs", "jobs: {a: {runs-on: x, strategy: {matrix: {x: "+laughs()+"}}, steps: [run: x]}}", "alias"),
		workflow("env upon env", "env: {A: "+strings.Repeat("x", 20_000)+"}\njobs: {a: {runs-on: x, env: {B: '"+strings.Repeat("${{env.A}}", 2000)+
			"'}, steps: [run: '"+strings.Repeat("${{env.B}}", 2000)+"']}}", "limit of 128 KB"),
		workflow("a deep expression", "jobs: {a: {runs-on: x, steps: [run: '${{ "+strings.Repeat("(", 60_000)+" }}']}}", "workflow.yml:2"),
		{"a huge bundle", "truncate -s 17G x.tar.gz; labs install --from x.tar.gz", nil, 2, "limit of 16 GB"},
		{"a bundle of zeros", "labs install --from x.tar.gz", map[string]string{"x.tar.gz": strings.Repeat(zeros.String(), 1000)}, 2, "cannot use the bundle"},
	}
}

// capped returns a command that runs a line under the cap, in a new folder that holds some files.
func capped(t *testing.T, seconds int, line string, files map[string]string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	testdata, err := filepath.Abs("testdata")
	must(t, err)
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", fmt.Sprintf("ulimit -c 0 -d %d -t %d; %s", capMegabytes<<10, seconds, line))
	// Each thread's stack counts as data.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "SELF="+self, "TESTDATA="+testdata, "GOMAXPROCS=2", "XDG_CACHE_HOME="+dir+"/cache", "XDG_STATE_HOME="+dir+"/state")
	return cmd
}

// try runs each bomb with some seconds of processor time for each of its programs.
func try(t *testing.T, seconds int, bombs ...bomb) {
	for _, b := range bombs {
		t.Run(b.name, func(t *testing.T) {
			cmd := capped(t, seconds, b.line, b.files)
			out, _ := cmd.CombinedOutput()
			// A message may be wrapped.
			said := strings.Join(strings.Fields(string(out)), " ")
			if cmd.ProcessState.ExitCode() != b.code || !strings.Contains(said, b.says) || len(out) > 64<<10 {
				t.Errorf("want exit %d and %q, got %s and %d bytes: %.600s", b.code, b.says, cmd.ProcessState, len(out), out)
			}
			t.Log("processor time:", cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		})
	}
}

func TestBombsAreRefusedUnderACap(t *testing.T) {
	try(t, capSeconds, append(labBombs(), otherBombs()...)...)
}
