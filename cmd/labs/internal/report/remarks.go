package report

import (
	"fmt"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/internal/text"
)

// differences has a note for each scene that came out lower than the learner saw.
func (r result) differences() []string {
	var notes []string
	for _, d := range r.Differs {
		notes = append(notes, r.difference(d))
	}
	return notes
}

func (r result) difference(d grade.Difference) string {
	who, remedy := "the learner", ""
	if r.Witnessed {
		who, remedy = "the host", " The instructor can award the rest with --adjust."
	}
	remark := fmt.Sprintf("%s: The replay differs: %s saw %s, and it gave %d.%s They parted at action %d (%s): %s.",
		d.Scene, who, text.Plural(d.Seen, "point"), d.Replayed, remedy, d.Action, d.Text, strings.TrimSuffix(d.Why, "."))
	if strings.TrimSpace(d.Output) == "" {
		return remark + " It printed nothing."
	}
	return remark + " It printed:\n" + d.Output
}

// adjustments has a note for each step that an instructor has corrected.
func (r result) adjustments() []string {
	var notes []string
	for _, scene := range r.Scenes {
		for _, step := range scene.Steps {
			if step.Adjusted != nil {
				notes = append(notes, fmt.Sprintf("%s/%s: The instructor adjusted this to %s", scene.ID, step.ID, adjustment(step)))
			}
		}
	}
	return notes
}

func adjustment(step grade.Step) string {
	return fmt.Sprintf("%d of %s, from the replay's %d. Reason: %s", step.Points, text.Plural(step.Max, "point"), step.Adjusted.Replayed, step.Adjusted.Reason)
}

// additions has one note if the lab has scenes that are newer than the work.
func (r result) additions() []string {
	if len(r.Added) == 0 {
		return nil
	}
	return []string{"Not marked, as the submission is from before they were added to the lab: " + strings.Join(r.Added, ", ") + "."}
}

// hosting says what a hosted class's records hold about the work. These are not
// among the Notes, since they give the instructor nothing to look into.
func (r result) hosting() []string {
	var labels []string
	if r.Witnessed {
		labels = append(labels, "witnessed")
	}
	return append(labels, r.pairing()...)
}

// pairing has one label if the learner had partners.
func (r result) pairing() []string {
	if len(r.Partners) == 0 {
		return nil
	}
	return []string{"paired with " + strings.Join(r.Partners, " and ")}
}

// labelled puts the hosting labels after some words.
func (r result) labelled(words string) string {
	return strings.Join(append([]string{words}, r.hosting()...), ", ")
}

// costFreeRemarks has a line for each thing in a scene that cost no points: a
// question that took several tries, or a risky move.
func costFreeRemarks(scene grade.Scene) []string {
	var lines []string
	for _, step := range scene.Steps {
		for _, q := range step.Tries {
			lines = append(lines, fmt.Sprintf("%s/%s took %d tries: %s", scene.ID, step.ID, q.Count, q.Ask))
		}
		for _, caution := range step.Cautions {
			lines = append(lines, fmt.Sprintf("%s/%s took a risk: %s", scene.ID, step.ID, caution))
		}
	}
	return lines
}
