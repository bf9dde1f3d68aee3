package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
)

func writeText(w *bufio.Writer, c *class) error {
	// CI runners take a line that starts with "::" for a command, so no line starts
	// with a learner's text. They act on "##[" and "##vso[" anywhere, so those are broken up.
	inert := strings.NewReplacer("##[", "## [", "##vso[", "## vso[")
	say := func(indent, text string) {
		fmt.Fprintln(w, indent+strings.ReplaceAll(inert.Replace(strings.TrimSpace(text)), "\n", "\n"+indent+"        | "))
	}
	for r := range c.Results() {
		label, score := "?", r.Verdict()+", no mark"
		switch r.Outcome {
		case grade.Passed:
			label, score = "ok", r.Score()
		case grade.Failed:
			label, score = "FAIL", r.Score()
		default:
		}
		say("", fmt.Sprintf("%-4s  %s  %s", label, r.entry(), r.labelled(score)))
		for _, note := range r.Notes() {
			say("      ", "note: "+note)
		}
		for _, scene := range r.Scenes {
			if notAttempted(scene) {
				say("      ", fmt.Sprintf("-%d %s: not attempted", scene.Max, scene.ID))
				continue
			}
			for _, remark := range costFreeRemarks(scene) {
				say("      ", "-0 "+remark)
			}
			for _, step := range scene.Steps {
				if lost(scene, step) {
					say("      ", fmt.Sprintf("-%d %s/%s: %s", step.Max-step.Points, scene.ID, step.ID, step.Title))
					for _, reason := range reasons(step) {
						say("         ", reason)
					}
				}
			}
		}
	}
	fmt.Fprintf(w, "\n%s\n%s\n%s\n", c.tally(), inert.Replace(c.Conditions()), strings.Replace(notice, ". ", ".\n", 1))
	return nil
}
