package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
	"github.com/statelabs/statelabs/internal/text"
)

// maxListed is how many people or columns one message names.
const maxListed = 10

// Write fills in the export, and returns lines that say what was filled in and what was not.
func (e *Export) Write(w io.Writer, book *grade.Gradebook) (messages []string, _ error) {
	var entries []roster.Entry
	for _, t := range e.targets {
		filled, lines := t.fill(book)
		entries, messages = append(entries, filled...), append(messages, lines...)
	}
	for _, id := range e.unplaced {
		messages = append(messages, fmt.Sprintf("No column is called %s, so its marks are left out. To choose one, add --column %s=HEADING.", id, id))
	}
	return messages, book.Roster.Fill(w, entries)
}

func (t target) fill(book *grade.Gradebook) (entries []roster.Entry, messages []string) {
	// remarks lists the people that each remark applies to.
	remarks := map[string][]string{}
	for i, p := range book.People {
		part := grade.Person{}
		for j, lab := range book.Labs {
			if slices.Contains(t.labs, lab.ID) {
				part.Marks = append(part.Marks, p.Marks[j])
			}
		}
		old, remark := book.Roster.Mark(i, t.Assignment), ""
		switch total, final := part.Total(); {
		case strings.EqualFold(old, "EX"):
			remark = "not filled in, excused"
		case !final:
			why := nothingHandedIn
			if slices.ContainsFunc(part.Marks, func(m grade.Mark) bool { return len(m.SetAside) > 0 }) {
				why = "a file that may be theirs is " + assignedToNobody
			}
			for _, m := range part.Marks {
				why = cmp.Or(m.Pending, why)
			}
			remark = "not filled in, " + why
		default:
			mark := math.Round(100*total.Share()*t.outOf) / 100
			if n, isNumber := roster.Number(old); old != "" && old != "-" && (!isNumber || n != mark) {
				remark = "an earlier mark was replaced"
			}
			entries = append(entries, roster.Entry{Person: i, Assignment: t.Assignment, Mark: t.formatMark(mark)})
		}
		if remark != "" {
			remarks[remark] = append(remarks[remark], p.String())
		}
	}
	messages = []string{fmt.Sprintf("%q has %s for %s, out of %g.", t.Heading, text.Plural(len(entries), "mark"), strings.Join(t.labs, " + "), t.outOf)}
	if t.assumed {
		messages = append(messages, "  The export does not say what it is out of. If that is wrong, give --out-of.")
	}
	for _, remark := range slices.Sorted(maps.Keys(remarks)) {
		messages = append(messages, "  "+remark+": "+listNames(remarks[remark]))
	}
	return entries, messages
}

// formatMark writes a mark with a decimal comma if the export has them.
func (t target) formatMark(mark float64) string {
	number := strconv.FormatFloat(mark, 'f', -1, 64)
	if strings.LastIndex(t.Points, ",") > strings.LastIndex(t.Points, ".") {
		return strings.Replace(number, ".", ",", 1)
	}
	return number
}

// listNames joins names with commas, and counts those past maxListed.
func listNames(names []string) string {
	if more := len(names) - maxListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), more)
	}
	return strings.Join(names, ", ")
}
