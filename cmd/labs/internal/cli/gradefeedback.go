package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/report"
	"github.com/statelabs/statelabs/internal/text"
)

// formatFeedback is the one report that goes to a folder.
const formatFeedback = "feedback"

// checkFeedback is called before the work, so that a bad folder costs no time.
func (r *reportFile) checkFeedback() error {
	if r.toStdout() {
		return badInput{errors.New("feedback is a page for each person; name a folder for them, as in --report feedback=DIR")}
	}
	if err := report.CheckFeedback(r.path); err != nil {
		return badInput{err}
	}
	return nil
}

func (r *reportFile) writeFeedback(class *grade.Spool) error {
	pages, err := report.WriteFeedback(r.path, class)
	if err != nil {
		return badInput{err}
	}
	r.notes = []string{fmt.Sprintf("Wrote %s in %s", text.Plural(pages, "feedback page"), r.path)}
	book := class.Gradebook()
	for _, p := range book.People {
		if book.Roster == nil && slices.ContainsFunc(p.Marks, func(m grade.Mark) bool { return len(m.HandIns) > 1 }) {
			r.notes = append(r.notes, fmt.Sprintf("%s handed in a lab more than once, and has one page. If that is two people, give --roster before you hand it back.", p))
		}
	}
	return nil
}

// tellFeedback says where the feedback pages are, and which to check.
func (all reports) tellFeedback(stderr io.Writer) {
	for _, r := range all {
		if r.format != formatFeedback {
			continue
		}
		for _, line := range r.notes {
			fmt.Fprintln(stderr, text.OneLine(line))
		}
	}
}
