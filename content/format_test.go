package content

import (
	"testing"

	"github.com/statelabs/statelabs/labs"
)

func TestFormat1IsStillRead(t *testing.T) {
	lab, err := labs.Open("../labs/testdata/format1")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, Check(lab), nil)
	lesson, err := Open(lab, labs.Target{Backend: "s3", Tool: "tofu"})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, lesson.Title, "Format one")
	equal(t, lesson.Step("plain", "plan"), Section{
		Title: "Plan",
		Blocks: Blocks{
			{Kind: ProseBlock, Text: "Run `tofu plan`, with terraform."},
			{Kind: CommandsBlock, Gap: 1, Language: "sh", Terminal: "A", Lines: []CommandLine{{[]string{`tofu plan \`, "  -lock=false"}, "tofu plan -lock=false"}}},
			{Kind: CommandsBlock, Gap: 1, Language: "sh", Terminal: "B", Fence: "~~~", Lines: []CommandLine{oneLine("tofu init")}},
			{Kind: ProseBlock, Gap: 1, Text: "#### More"},
			{Kind: CodeBlock, Gap: 1, Language: "hcl", Text: "terraform {\n}\n"},
		},
		Markdown: ticks("Run 'tofu plan', with terraform.\n\n'''console\nA$ tofu plan \\\n     -lock=false\n'''\n\n~~~console\nB$ tofu init\n~~~\n\n#### More\n\n'''hcl\nterraform {\n}\n'''"),
		Commands: []Command{{"A", "tofu plan -lock=false"}, {"B", "tofu init"}},
	})
	equal(t, lesson.Remember("plain").Markdown, "Plans lock.")
	equal(t, lesson.Step("world", "stored").Markdown, "With OpenTofu.")
	equal(t, lesson.Debrief.Markdown, "Done.")
}
