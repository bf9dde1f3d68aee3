package content

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/statelabs/statelabs/labs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lockingTimes returns locking with its scenes repeated under new IDs.
func lockingTimes(t *testing.T, n int) fs.FS {
	t.Helper()
	folder := fstest.MapFS{}
	read := func(path string) string {
		data, err := os.ReadFile(path)
		must(t, err)
		return string(data)
	}
	head, scenes, _ := strings.Cut(read("../labs/locking/lab.yaml"), "\nscenes:\n")
	lesson := read("locking/lesson.md")
	played, _, _ := strings.Cut(lesson, "{#debrief}")
	first, last := strings.Index(played, "\n## "), strings.LastIndex(played, "\n## ")
	yaml, markdown := strings.Replace(head, "added: [stuck]\n", "", 1)+"\nscenes:\n", lesson[:first]
	for i := range n {
		suffix := fmt.Sprint("${0}-", i)
		yaml += regexp.MustCompile(`(?m)^  - id: [\w-]+`).ReplaceAllString(scenes, suffix)
		markdown += regexp.MustCompile(`(?m)^## .*\{#[\w-]+`).ReplaceAllString(lesson[first:last], suffix)
	}
	for name, text := range map[string]string{"lab.yaml": strings.Replace(yaml, "../rules.yaml", "rules.yaml", 1), "rules.yaml": read("../labs/rules.yaml"),
		"lesson.md": markdown + lesson[last:], "files/main.tf": read("../labs/locking/files/main.tf")} {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return folder
}

// oneScene returns a lab whose only scene grows in every direction at once.
func oneScene(_ *testing.T, n int) fs.FS {
	each := func(pattern string) (text string) {
		for i := range 50 * n {
			text += strings.ReplaceAll(pattern, "N", fmt.Sprint(i))
		}
		return text
	}
	return fstest.MapFS{
		"lab.yaml": {Data: []byte("format: 1\nid: x\ntitle: x\nscenes:\n- id: one\n  never:\n" + each("  - {id: rN, if: {file: {path: x}}, why: x}\n") +
			"  steps:\n" + each("  - {id: sN, checks: {label: x, ran: {exit: 0}}, traps: {name: x, fails: rN, do: {in: A, run: x}}}\n"))},
		"lesson.md": {Data: []byte("# X\n## One {#one}\n```sh A\n" + each("echo a long line that goes on and on and on N \\\n") + "end\n```\n" + each("### S {#sN}\n"))},
	}
}

// costs returns the bytes that each stage allocates, which unlike its time do
// not depend on what else the machine is doing.
func costs(t *testing.T, folder fs.FS) map[string]float64 {
	t.Helper()
	all := map[string]float64{}
	measure := func(stage string, do func()) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		do()
		runtime.ReadMemStats(&after)
		all[stage] = float64(after.TotalAlloc - before.TotalAlloc)
	}
	var lab *labs.Lab
	var err error
	target := labs.Target{Backend: "local", Tool: "terraform"}
	measure("loading", func() { lab, err = labs.Load(folder, "lab") })
	must(t, err)
	measure("checking the lesson", func() { equal(t, Check(lab), nil) })
	measure("reading the lesson", func() { _, err = Open(lab, target) })
	must(t, err)
	measure("scene versions", func() {
		played := lab.For(target)
		for _, scene := range played.Scenes {
			played.Version(scene.ID)
		}
	})
	return all
}

func TestTenTimesTheLabCostsAboutTenTimesAsMuch(t *testing.T) {
	for name, build := range map[string]func(*testing.T, int) fs.FS{"locking": lockingTimes, "one scene": oneScene} {
		costs(t, build(t, 1)) // Libraries fill their caches.
		small, large := costs(t, build(t, 1)), costs(t, build(t, 10))
		for stage := range small {
			ratio := large[stage] / small[stage]
			t.Logf("%s, %s: %.1f times", name, stage, ratio)
			// Slices that grow in steps add up to a half. A square would be near 100.
			if ratio > 16 {
				t.Errorf("%s, %s: %.0f bytes, then %.0f", name, stage, small[stage], large[stage])
			}
		}
	}
}
