package report

import (
	"bufio"
	"fmt"
	"html"
	"strings"
)

// maxMarkdown keeps a summary under the 1 MiB past which GitHub shows none of it.
const maxMarkdown = 900 << 10

// The lengths at which texts are cut. A note has room for an action and its output.
const (
	maxText = 400
	maxNote = 3000
)

// escape makes text safe anywhere in a line or a table's cell.
func escape(text string) string { return escapeUpTo(text, maxText) }

// markdownProse is escape for a lab's sentences, in which backticks set off code.
func markdownProse(text string) string { return withCode(clip(line(text), maxText), escapeMarkup) }

func escapeUpTo(text string, most int) string { return escapeMarkup(clip(line(text), most)) }

func escapeMarkup(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '|' || r == '\\':
			// A table is split into cells before backslashes are read.
			fmt.Fprintf(&out, "&#%d;", r)
		case strings.ContainsRune("`*_~[]<>&#!$@:", r), r == '.' && strings.HasSuffix(strings.ToLower(out.String()), "www"):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func writeMarkdown(w *bufio.Writer, c *class) error {
	room := maxMarkdown
	say := func(format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		if room -= len(text); room >= 0 {
			fmt.Fprint(w, text)
		}
	}
	say("## Marks\n\n**%s** %s\n\n%s\n", c.tally(), escape(c.Conditions()), notice)
	if missed := c.Missed(); len(missed) > 0 && c.Submissions > 1 {
		say("\n### Most often missed\n\n| Step | ID | Missed by | Reached by |\n|---|---|--:|--:|\n")
		for _, step := range missed {
			say("| %s | %s | %d | %d |\n", markdownProse(step.Title), escape(step.Path()), step.Missed, step.Reached)
		}
	}
	say("\n### Learners\n\n| Learner | Lab | Result | Points | Notes |\n|---|---|---|--:|---|\n")
	for r := range c.Results() {
		notes := r.Notes()
		for i, note := range notes {
			notes[i] = escapeUpTo(note, maxNote)
		}
		say("| %s | %s | %s | %s | %s |\n", escape(r.Who()), escape(r.Lab+" "+r.Backend), escape(r.labelled(r.Verdict())), r.Score(), strings.Join(notes, "<br>"))
	}
	for r := range c.Results() {
		if lines := markdownLosses(r); lines != "" {
			say("\n<details><summary>Points lost by %s</summary>\n\n%s\n</details>\n", html.EscapeString(clip(r.entry(), 200)), lines)
		}
	}
	if room < 0 {
		fmt.Fprint(w, "\nThe rest does not fit in a summary. The other formats have all of it.\n")
	}
	return nil
}

func markdownLosses(r result) string {
	var out strings.Builder
	for _, scene := range r.Scenes {
		if notAttempted(scene) {
			fmt.Fprintf(&out, "- −%d %s: not attempted\n", scene.Max, escape(scene.ID))
			continue
		}
		for _, remark := range costFreeRemarks(scene) {
			fmt.Fprintf(&out, "- −0 %s\n", markdownProse(remark))
		}
		for _, step := range scene.Steps {
			if lost(scene, step) {
				fmt.Fprintf(&out, "- −%d %s: %s\n", step.Max-step.Points, escape(scene.ID+"/"+step.ID), markdownProse(step.Title))
				for _, loss := range step.Losses {
					out.WriteString("  - ")
					if loss.Ask != "" {
						fmt.Fprintf(&out, "Question: %s<br>", markdownProse(loss.Ask))
					}
					fmt.Fprintf(&out, "Expected: %s<br>Seen: %s\n", markdownProse(loss.Expected), markdownProse(loss.Seen))
				}
			}
		}
	}
	return out.String()
}
