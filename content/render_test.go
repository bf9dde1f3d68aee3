package content

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

const reset = "\x1b[0m"

const everything = `# Title

Wait with **'terraform plan
-lock-timeout=30s'**, and *never*
bypass it: 状態のロック. See [the manual](https://example.com/language/state/locking).

- The first item is long enough to wrap.
  - So is the one that is inside it.

1. A numbered item wraps in the same way.

> A quotation keeps its bar on every line.

'''console
A$ terraform apply -var release=2 -auto-approve
'''

'''hcl
terraform {
	backend "local" {}
}
'''

| Backend | After kill -9 |
|---|---|
| local | free, with a leftover file |
`

func render(t *testing.T, markdown string, width int, theme Theme) string {
	t.Helper()
	out, err := Render(markdown, width, theme)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func checkFits(t *testing.T, markdown string, width int, theme Theme) {
	t.Helper()
	for line := range strings.SplitSeq(render(t, markdown, width, theme), "\n") {
		if ansi.StringWidth(line) > width || strings.HasSuffix(ansi.Strip(line), " ") {
			t.Errorf("at width %d, too wide or padded: %q", width, line)
		}
		if last := strings.LastIndex(line, "\x1b"); last >= 0 && !strings.HasPrefix(line[last:], reset) {
			t.Errorf("at width %d, a colour runs past the line: %q", width, line)
		}
	}
}

func TestLayout(t *testing.T) {
	equal(t, render(t, ticks(everything), 30, Plain), ticks(`# Title

Wait with 'terraform plan
-lock-timeout=30s', and never
bypass it: 状態のロック. See
the manual
https://example.com/language/s
tate/locking.

• The first item is long
  enough to wrap.
  • So is the one that is
    inside it.

1. A numbered item wraps in
   the same way.

│ A quotation keeps its bar on
│ every line.

A$ terraform apply -var
   release=2 -auto-approve

terraform {
    backend "local" {}
}

 Backend │ After kill -9
─────────┼──────────────────
 local   │ free, with a
         │ leftover file`))
}

func TestNeverWiderThanAsked(t *testing.T) {
	for _, theme := range []Theme{Dark, Light, Plain} {
		for width := 1; width <= 60; width++ {
			checkFits(t, ticks(everything), width, theme)
		}
	}
	if _, err := Render("text", 0, Dark); err == nil {
		t.Error("a width of 0 was accepted")
	}
}

func TestThemesDifferOnlyInColour(t *testing.T) {
	dark, light := render(t, ticks(everything), 40, Dark), render(t, ticks(everything), 40, Light)
	if dark == light {
		t.Error("dark and light have the same colours")
	}
	equal(t, ansi.Strip(dark), ansi.Strip(light))
}

func TestControlCharactersAreRemoved(t *testing.T) {
	for _, theme := range []Theme{Dark, Plain} {
		equal(t, render(t, "a\x1b[2Jb\a\u009b\u202ec &#27;]0;d&#7; {{.text}}", 80, theme), "a[2Jbc ]0;d {{.text}}")
	}
}

func TestDeepEmphasisKeepsItsWords(t *testing.T) {
	got, err := Render(strings.Repeat("*a _b ", 20)+"c"+strings.Repeat(" d_ e*", 20), 999, Plain)
	equal(t, err, nil)
	equal(t, strings.NewReplacer("*", "", "_", "").Replace(got), strings.Repeat("a b ", 20)+"c"+strings.Repeat(" d e", 20))
}
