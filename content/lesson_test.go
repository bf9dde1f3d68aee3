package content

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/statelabs/statelabs/internal/saved/savedtest"
	"github.com/statelabs/statelabs/labs"
)

// sample has ' where a lesson has a backtick.
const sample = `# Locks
Two people, one state.

## Contention {#contention}
Run terraform with 'terraform plan' on 'terraform.tfstate'.

### Hold it {#hold}
'''sh A
terraform init
terraform apply
'''
'''sh B
terraform plan
'''
'''text
## Output {#not-a-heading}
'''
<!-- when backend: s3, pg -->
Remote.
<!-- when tool: tofu -->
With OpenTofu.
<!-- else -->
With Terraform.
<!-- end -->
### Unlock {#unlock}
Carefully.
<!-- else -->
Local.
<!-- end -->

### Remember {#remember}
Plans lock too.

## Debrief {#debrief}
### Further reading
Done.
`

func ticks(s string) string { return strings.ReplaceAll(s, "'", "`") }

func open(text, backend, tool string) (*Lesson, error) {
	lab := &labs.Lab{
		ID: "sample",
		Scenes: []labs.Scene{{ID: "contention", Steps: []labs.Step{
			{ID: "hold"},
			{ID: "unlock", When: labs.When{Backend: []string{"s3", "pg"}}},
		}}},
		Folder: fstest.MapFS{"lesson.md": {Data: []byte(ticks(text))}},
	}
	return Open(lab, labs.Target{Backend: backend, Tool: tool})
}

func mustOpen(t *testing.T, text, backend, tool string) *Lesson {
	t.Helper()
	lesson, err := open(text, backend, tool)
	if err != nil {
		t.Fatal(err)
	}
	return lesson
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got:\n%+v\nwant:\n%+v", got, want)
	}
}

func TestSections(t *testing.T) {
	l := mustOpen(t, sample, "local", "terraform")
	equal(t, l.Title, "Locks")
	equal(t, l.Intro.Markdown, "Two people, one state.")
	equal(t, l.Scene("contention").Title, "Contention")
	equal(t, l.Step("contention", "hold"), Section{
		Title: "Hold it",
		Blocks: Blocks{
			{Kind: CommandsBlock, Language: "sh", Terminal: "A", Lines: []CommandLine{oneLine("terraform init"), oneLine("terraform apply")}},
			{Kind: CommandsBlock, Language: "sh", Terminal: "B", Lines: []CommandLine{oneLine("terraform plan")}},
			{Kind: CodeBlock, Language: "text", Text: "## Output {#not-a-heading}\n"},
			{Kind: ProseBlock, Text: "Local."},
		},
		Markdown: ticks("'''console\nA$ terraform init\nA$ terraform apply\n'''\n'''console\nB$ terraform plan\n'''\n" +
			"'''text\n## Output {#not-a-heading}\n'''\nLocal."),
		Commands: []Command{{"A", "terraform init"}, {"A", "terraform apply"}, {"B", "terraform plan"}},
	})
	equal(t, l.Step("contention", "unlock"), Section{})
	equal(t, l.Remember("contention").Markdown, "Plans lock too.")
	equal(t, l.Debrief.Markdown, "### Further reading\nDone.")

	whole := l.Markdown()
	if !strings.HasPrefix(whole, "# Locks\n\nTwo people, one state.\n\n## Contention\n\nRun") ||
		!strings.HasSuffix(whole, "### Remember\n\nPlans lock too.\n\n## Debrief\n\n### Further reading\nDone.\n") {
		t.Errorf("the whole lesson is:\n%s", whole)
	}
}

func TestPassagesAndCodeFollowTheTarget(t *testing.T) {
	for tool, want := range map[string]string{"tofu": "Remote.\nWith OpenTofu.", "terraform": "Remote.\nWith Terraform."} {
		l := mustOpen(t, sample, "s3", tool)
		hold := l.Step("contention", "hold")
		equal(t, hold.Markdown[strings.LastIndex(hold.Markdown, "`\n")+2:], want)
		equal(t, hold.Commands[0].Line, tool+" init")
		equal(t, l.Scene("contention").Markdown, ticks("Run terraform with '"+tool+" plan' on 'terraform.tfstate'."))
		equal(t, l.Step("contention", "unlock").Markdown, "Carefully.")
	}
}

func TestHowALessonWasSavedChangesNothing(t *testing.T) {
	forms := savedtest.Forms(sample)
	forms["no-break spaces"] = strings.ReplaceAll(sample, " ", "\u00a0")
	forms["capitals"] = strings.NewReplacer("when backend", "When Backend", "<!-- else", "<!-- ELSE", "<!-- end", "<!-- End").Replace(sample)
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			equal(t, mustOpen(t, text, "s3", "tofu"), mustOpen(t, sample, "s3", "tofu"))
		})
	}
}

func TestSizeLimit(t *testing.T) {
	largest := (sample + strings.Repeat("A paragraph.\n\n", maxLessonSize/10))[:maxLessonSize]
	mustOpen(t, largest, "local", "terraform")
	if _, err := open(largest+"x", "local", "terraform"); err == nil || !strings.Contains(err.Error(), "at most 256 KiB") {
		t.Errorf("one byte over the limit: %v", err)
	}
}

func TestProblems(t *testing.T) {
	for _, c := range []struct {
		from, to string
		line     int
		want     string
	}{
		{sample, "\n", 1, "is empty"},
		{"Done.", "\xff", 0, "not UTF-8"},
		{"# Locks", "Locks", 1, "starts with its title"},
		{"{#contention}", "{#other}", 4, `no scene "other"`},
		{"{#contention}", "{#other}", 1, "scene contention has no section"},
		{"{#hold}", "{#held}", 7, `no step "held"`},
		{"{#hold}", "", 4, "step hold has no section"},
		{"backend: s3, pg", "backend: local", 25, `no step "unlock" on local`},
		{"{#remember}", "{#hold}", 31, "already used on line 7"},
		{"{#hold}", "{#hold} ###", 7, "{#hold} has text after it"},
		{"Done.", strings.Repeat("> ", 21) + "x", 36, "nested past 40 columns"},
		{"Done.", strings.Repeat("x", maxParagraph) + "\nx", 37, "can be 8 KB"},
		{"### Hold", "#### Hold", 7, "level 4"},
		{"reading", "reading {#more}", 35, "outside any scene"},
		{"sh B", "sh C", 12, `"C" is not a terminal`},
		{"Done.", "'''", 36, "code block never ends"},
		{"s3, pg", "s4", 18, `unknown backend "s4"`},
		{"tool: tofu", "cloud: aws", 20, "write a condition as"},
		{"Done.", "<!-- when tool: tofu -->", 36, "passage never ends"},
		{"Done.", "<!-- end -->", 36, "has no <!-- when -->"},
		{"Local.", "<!-- else -->", 28, "already has an <!-- else -->"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := open(strings.Replace(sample, c.from, c.to, 1), "local", "terraform")
			var problems labs.Problems
			if !errors.As(err, &problems) {
				t.Fatalf("got %v, want problems", err)
			}
			for _, p := range problems {
				if p.File == "lesson.md" && p.Line == c.line && strings.Contains(p.Message, c.want) {
					return
				}
			}
			t.Errorf("want it on line %d, got:\n%v", c.line, err)
		})
	}
}

func TestMissingLesson(t *testing.T) {
	_, err := Open(&labs.Lab{Folder: fstest.MapFS{}}, labs.Target{})
	if err == nil || !strings.Contains(err.Error(), "write one beside lab.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestBuiltinLessonsFitTheirLabs(t *testing.T) {
	all, err := labs.Builtin()
	if err != nil || len(all) == 0 {
		t.Fatalf("%d labs, %v", len(all), err)
	}
	for _, lab := range all {
		for _, backend := range lab.Backends {
			for _, tool := range lab.Tools {
				lesson, err := Open(lab, labs.Target{Backend: backend, Tool: tool})
				if err != nil {
					t.Fatalf("%s on %s with %s: %v", lab.ID, backend, tool, err)
				}
				checkFits(t, lesson.Markdown(), 36, Dark)
			}
		}
	}
}

func TestABackslashContinuesACommand(t *testing.T) {
	lesson, err := open(strings.Replace(sample, "terraform init\n", "curl \\\n  -s\\\n  ur\\\nl\necho \\\\\n", 1), "local", "terraform")
	if err != nil {
		t.Fatal(err)
	}
	step := lesson.Step("contention", "hold")
	want := []Command{{"A", "curl -s url"}, {"A", `echo \\`}, {"A", "terraform apply"}, {"B", "terraform plan"}}
	if !reflect.DeepEqual(step.Commands, want) {
		t.Errorf("got %q", step.Commands)
	}
	if !strings.Contains(step.Markdown, "A$ curl \\\n     -s\\\n") {
		t.Errorf("shown as:\n%s", step.Markdown)
	}
}

func TestCutAtCommands(t *testing.T) {
	const text, commands = "Read.\n```hcl\na = 1\n```\n", "```console\nA$ ls\n```\nThen."
	if lead, rest := (Section{Markdown: text + commands}).CutAtCommands(); lead != text || rest != commands {
		t.Errorf("got %q and %q", lead, rest)
	}
}
