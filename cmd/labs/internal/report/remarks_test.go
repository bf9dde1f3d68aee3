package report

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestEveryFormatShowsDifferencesAdjustmentsAndAddedScenes(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1-differs.json")
	must(t, err)
	wants := map[string][]string{
		"Ada": {"differs", "saw 4 points, and it gave 2", "action 3", "sh mine", "cannot open mine", "adjusted", "Watched it in class", "added", "newest"},
		"Bo":  {"differs", "saw 2 points, and it gave 1", "action 1", "jq length", "no jq here"},
	}
	for r, err := range merged(t, string(data)).All() {
		must(t, err)
		for _, format := range Formats() {
			t.Run(r.Learner+" "+format, func(t *testing.T) {
				got := render(t, format, r)
				if format == "json" {
					holds(t, got, fmt.Sprint(`"seen": `, r.Differs[0].Seen), r.Differs[0].Text, r.Differs[0].Output)
					return
				}
				holds(t, got, wants[r.Learner]...)
				if strings.Contains(got, "<failure") || strings.Contains(got, `"failed"`) {
					t.Errorf("a step that was adjusted to full marks fails:\n%s", got)
				}
			})
		}
	}
}

func TestTriesAndCautionsAreReported(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1-remarks.json")
	must(t, err)
	for _, format := range []string{"text", "markdown", "html"} {
		got := written(t, format, merged(t, string(data)))
		if !strings.Contains(got, "took 3 tries") || !strings.Contains(got, "That was a risk.") {
			t.Errorf("%s has neither:\n%s", format, got)
		}
	}
}

func TestEveryFormatSaysWhatWasWitnessed(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1-witnessed.json")
	must(t, err)
	for _, format := range Formats() {
		got := written(t, format, merged(t, string(data)))
		if format == "json" {
			holds(t, got, `"witnessed": true`, `"partners"`)
		} else {
			holds(t, got, "witnessed", "paired with Bo and Cy", "the host saw 2 points, and it gave 0", "--adjust")
		}
	}
}
