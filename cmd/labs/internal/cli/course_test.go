package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/web"
)

// inAcme moves to a new folder that holds a course of two labs, which need no tool.
func inAcme(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "acme"), os.DirFS("../course/testdata/acme")))
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Chdir(dir)
}

// says runs a command, checks its exit code and words, and returns its standard output.
func says(t *testing.T, code int, line string, want ...string) string {
	t.Helper()
	var out, errs bytes.Buffer
	got := Main("", strings.Fields(line), Streams{In: strings.NewReader(""), Out: &out, Err: &errs})
	all := out.String() + errs.String()
	if got != code {
		t.Fatalf("labs %s ended with %d, want %d:\n%s", line, got, code, all)
	}
	for _, text := range want {
		if !strings.Contains(all, text) {
			t.Errorf("labs %s does not say %q:\n%s", line, text, all)
		}
	}
	return out.String()
}

func (s *session) press(keys string) {
	s.t.Helper()
	_, err := s.tty.WriteString(keys)
	must(s.t, err)
}

func TestAPackWithoutSolutionsIsPlayedAndGraded(t *testing.T) {
	inAcme(t)
	says(t, 0, "pack acme --no-solutions -o v1.labs", "2 labs, without solutions")
	says(t, 2, "test v1.labs", "no solutions to test")
	says(t, 2, "demo v1.labs/second", "no solutions to play")
	says(t, 2, "submit v1.labs -o work", "no saved work")

	s := onTerminal(t, "run", "v1.labs")
	s.await(`The course "Locks at Acme"`)
	s.press("y\n")
	s.await("There is a copy")
	s.press("\x0fs")
	s.await("without solutions")
	s.press("cp note.txt copied\r")
	s.await("Scene complete")
	s.stop("finished with 1 of 1 point. Next: labs run v1.labs/second")
	says(t, 0, "list", "Locks at Acme", "✓  acme-first", "○  acme-second", "v1.labs/second\n")

	// The same pack is not asked about again, and a new edition is.
	s = onTerminal(t, "run", "v1.labs")
	s.await("It is signed")
	s.stop("To resume: labs run v1.labs/second")
	must(t, os.WriteFile("acme/first/lesson.md", []byte("# First\n## New {#copy}\n### Words {#copy}\nCopy it.\n"), 0o600))
	says(t, 0, "pack acme --no-solutions -o v2.labs")
	s = onTerminal(t, "run", "v2.labs")
	s.await("Run it?")
	s.press("y\n")
	s.await("It is signed")
	s.press("touch signed\r")
	s.await("Scene complete")
	s.stop("finished with 2 of 2 points")

	says(t, 2, "submit v2.labs -o ada.json", "work in 2 labs")
	says(t, 0, "submit v2.labs --learner Ada --no-check -o work", "work/acme-first.json", "work/acme-second.json")
	if marks := says(t, 0, "grade work --lab acme --min-score 100"); strings.Contains(marks, "changed") {
		t.Errorf("the full copy takes the scenes for others:\n%s", marks)
	}

	must(t, os.Remove("v2.labs"))
	var l listing
	must(t, json.Unmarshal([]byte(says(t, 0, "list --format json")), &l))
	if len(l.Begun) != 1 || len(l.Begun[0].Labs) != 2 || l.Begun[0].Labs[1].Progress[0].Points != 2 || l.Begun[0].Next != "" {
		t.Errorf("with the pack deleted, the list has %+v", l.Begun)
	}
	must(t, os.RemoveAll(os.Getenv("XDG_CACHE_HOME")))
	says(t, 0, "list", "×  Locks at Acme: it is no longer there")
	if out := says(t, 0, "list --forget v2.labs", `Took "Locks at Acme", in /`, "/v2.labs, off the list"); strings.Contains(out, "Acme") {
		t.Errorf("it is still listed:\n%s", out)
	}
}

func TestEachCourseHasItsOwnProgress(t *testing.T) {
	inAcme(t)
	// The other course's first lab has the same ID and scene, and asks for another file.
	must(t, os.CopyFS("other", os.DirFS("acme")))
	must(t, os.WriteFile("other/course.yaml", []byte("format: 1\ntitle: Other\nlabs: [first, second]\n"), 0o600))
	definition, err := os.ReadFile("other/first/lab.yaml")
	must(t, err)
	must(t, os.WriteFile("other/first/lab.yaml", bytes.ReplaceAll(definition, []byte("copied"), []byte("spare")), 0o600))
	play := func(name, line string) {
		s := onTerminal(t, "run", name)
		s.await("Run it?")
		s.press("y\n")
		s.await("There is a copy")
		s.press(line + "\r")
		s.await("Scene complete")
		s.stop("finished with 1 of 1 point")
	}

	// Work from before the lab was in a course counts there, and only there.
	must(t, os.Rename("acme/course.yaml", "acme/later"))
	play("./acme/first", "cp note.txt copied")
	must(t, os.Rename("acme/later", "acme/course.yaml"))
	says(t, 0, "list acme", "✓  acme-first")
	says(t, 0, "list other", "○  acme-first", "run other/first")
	says(t, 2, "submit other --learner Ada --no-check", "no saved work")

	play("other", "cp note.txt spare")
	says(t, 0, "submit acme --learner Ada --no-check", "cp note.txt copied")
	says(t, 0, "submit other --learner Ada --no-check", "cp note.txt spare")

	must(t, os.WriteFile("other/course.yaml", []byte("format: 1\ntitle: Renamed\nlabs: [first, second]\n"), 0o600))
	says(t, 0, "submit other --learner Ada --no-check", "cp note.txt spare")
}

func TestCommandsTakeACourseOrItsPack(t *testing.T) {
	inAcme(t)
	says(t, 0, "pack acme -o acme.labs", "with its solutions")
	for _, path := range []string{"acme", "acme.labs"} {
		says(t, 0, "list "+path, "Locks at Acme\n", "after acme-first", " run "+path+"/first\n")
		says(t, 0, "validate "+path, "ok    ./"+path+"\n", "ok    ./"+path+"/second\n")
		says(t, 0, "validate "+path+"/first", path+"/first\n")
		says(t, 0, "show "+path, "Copy the note", "Sign it")
		says(t, 0, "show "+path+"/acme-second", "Sign it")
		says(t, 0, "install "+path)
		says(t, 0, "test "+path+" --scene sign", path+"/second")
		says(t, 2, "run "+path+" --restart", "name the lab, as in "+path+"/first")
		says(t, 2, "run "+path+"/third", `has no lab "third"; choose from first, second`)
		says(t, 2, path, "is a course, not a command")
	}
	says(t, 2, "pack acme", "-o course.labs")
	says(t, 2, "pack acme -o acme/course.yaml", "may be a lab's own file")
	says(t, 2, "list acme/rules.yaml", "not a pack")
	says(t, 2, "new mine --from lockng", "choose from locking")

	// One lab's mistake stops the pack, and leaves the other lab usable.
	all, err := openLabs([]string{"acme/second"})
	must(t, err)
	var join joinFlags
	join.link = &class.Link{Board: "http://127.0.0.1:7070/", Code: "k7m2x9qp"}
	all[0].remember(join, os.Stderr)
	says(t, 0, "list", "acme/first --join http://127.0.0.1:7070/k7m2")
	if earlier, found := all[0].earlier("acme-first"); !found || earlier.name != "acme/first" {
		t.Errorf("after leads to %+v", earlier)
	}
	must(t, os.WriteFile("acme/first/lab.yaml", []byte("format: 1\nid: [\n"), 0o600))
	says(t, 1, "validate acme", "FAIL  ./acme/first", "ok    ./acme/second")
	says(t, 2, "pack acme -o broken.labs", "acme/first/lab.yaml:")
	if _, err := os.Stat("broken.labs"); err == nil {
		t.Error("a broken course was packed")
	}
	says(t, 0, "show acme/second", "Sign it")
	says(t, 0, "list", "×  Locks at Acme: ", "first/lab.yaml:")
}

func TestThePageOffersOnlyTheCourse(t *testing.T) {
	inAcme(t)
	var log bytes.Buffer
	c := &webCourse{}
	first, err := c.begin(t.Context(), Streams{In: strings.NewReader(""), Out: &log, Err: &log}, "acme")
	must(t, err)
	page, err := c.list()
	must(t, err)
	if first != nil || page.Title != "Locks at Acme" || len(page.Labs) != 2 || page.Next.Lab != "acme/first" {
		t.Errorf("it opens %+v, in %+v", first, page)
	}
	if n := strings.Count(log.String(), "author's commands"); n != 1 {
		t.Errorf("trust came up %d times:\n%s", n, &log)
	}
	if s, _, err := c.choose(web.Choice{Lab: page.Labs[1].Name}); err != nil || s.lab.ID != "acme-second" {
		t.Errorf("the second lab is %+v, %v", s, err)
	}
}
