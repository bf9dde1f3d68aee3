package report

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
)

// handBack writes feedback, and returns all that is then in the folder.
func handBack(t *testing.T, dir string, spool *grade.Spool) map[string]string {
	t.Helper()
	must(t, CheckFeedback(dir))
	_, err := WriteFeedback(dir, spool)
	must(t, err)
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func hasFiles(t *testing.T, files map[string]string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(files))); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// withSecrets is a result in which every text that must stay with the instructor says "secret".
func withSecrets() grade.Result {
	r := saying("secret")
	r.Learner, r.Lab, r.Partners = "Ada", "doors", []string{"secret"}
	r.Backend, r.Tool, r.ToolVersion, r.Sandbox, r.Problem = "local", "terraform", "", grade.SandboxBubblewrap, ""
	r.Scenes[0].ID, r.Scenes[0].Title, r.Scenes[0].Revealed = "drill", "A drill", false
	r.Scenes[1].Revealed = true
	r.Scenes[1].Steps = append(r.Scenes[1].Steps,
		grade.Step{Title: "Read it", Max: 1, Losses: []grade.Loss{{Kind: "question", Ask: "Who has it?", Expected: "secret", Seen: "the answer B"}}},
		grade.Step{Title: "Free it", Max: 1, Losses: []grade.Loss{{Kind: "check", Expected: "It is free", Seen: "secret", Told: "It is held"}}},
		grade.Step{Title: "Go on", Max: 1, Losses: []grade.Loss{{Kind: "check", Expected: "secret", Untried: true}}})
	return r
}

func TestFeedbackHoldsNothingOfOthersAndNoAnswers(t *testing.T) {
	r := withSecrets()
	twin, failed := perfect("secret-twin.json", "Secret"), inWindows(unchecked())
	twin.Digest, failed.Learner, failed.Problem = r.Digest, "Ada", "secret"
	files := handBack(t, t.TempDir(), enrolled(t, "Ada\nSecret\nZed\n", r, twin, failed))
	hasFiles(t, files, "ada-feedback.html", "secret-feedback.html", "zed-feedback.html")
	page := files["ada-feedback.html"]
	if found := regexp.MustCompile(`(?i).{0,80}(secret|zed\b|Hold it).{0,80}`).FindString(page); found != "" {
		t.Errorf("Ada is shown %q", found)
	}
	holds(t, pageText(page), "Open windows no mark yet Shut doors ✗ 3/5", "A drill 1/3", "The steps are not listed", "Your instructor adjusted",
		"Question Who has it? Seen the answer B", "Expected It is free Seen It is held", "Go on not reached")
	holds(t, files["zed-feedback.html"], "No work of yours was found")
}

func TestFeedbackNames(t *testing.T) {
	hasFiles(t, handBack(t, t.TempDir(), enrolled(t, "name,email\nSam Lee,one@example.edu\nSam Lee,two@example.edu\n")),
		"sam-lee-one-example-edu-feedback.html", "sam-lee-two-example-edu-feedback.html")
	worksheet := "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments\n" +
		"Participant 657792,Ada_1 Lovelace,ada@example.edu,Submitted for grading,,100.00,Yes,-,-,\n"
	hasFiles(t, handBack(t, t.TempDir(), enrolled(t, worksheet)), "ada-1-lovelace_657792_assignsubmission_file_feedback.html")

	class := awkwardClass()
	for _, name := range []string{"../../up", "..", "/", "CON", "🙂", "😀", strings.Repeat("李", 199) + "a", strings.Repeat("李", 199) + "b"} {
		class = append(class, perfect(name+".json", name))
	}
	spool := spoolOf(t, grade.Shard{}, class...)
	files := handBack(t, t.TempDir(), spool)
	if people := len(spool.Gradebook().People); len(files) != people {
		t.Errorf("%d pages for %d people", len(files), people)
	}
	for name, page := range files {
		if !regexp.MustCompile(`^[\pL\pN][\pL\pN-]*\.html$`).MatchString(name) || strings.Contains(page, "<script") || strings.Contains(page, "<img") || strings.Contains(page, "\x1b") {
			t.Errorf("the name or the text of %q is not safe", name)
		}
	}
}

func TestFeedbackReplacesOnlyItsOwnPages(t *testing.T) {
	dir := t.TempDir()
	put := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)) }
	put("notes.html", "mine")
	handBack(t, dir, enrolled(t, "Bo\nGone\n"))
	class := enrolled(t, "Bo\n", partial())
	files := handBack(t, dir, class)
	hasFiles(t, files, "bo-feedback.html", "notes.html")
	page := files["bo-feedback.html"]
	holds(t, page, "3/5")

	for _, c := range []struct{ name, text, want string }{
		{"copy.html", page, "edited or renamed"},
		{"bo-feedback.html", strings.Replace(page, "<main>", "<main>Well done", 1), "edited or renamed"},
		{"bo-feedback.html", "mine", "not a page that labs wrote"},
	} {
		put(c.name, c.text)
		if _, err := WriteFeedback(dir, class); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
		if kept, _ := os.ReadFile(filepath.Join(dir, c.name)); string(kept) != c.text {
			t.Errorf("%s was not kept", c.name)
		}
		must(t, os.Remove(filepath.Join(dir, c.name)))
	}
}
