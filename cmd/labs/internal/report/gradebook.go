package report

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
)

const (
	nothingHandedIn  = "nothing handed in"
	assignedToNobody = "assigned to nobody"
)

// WriteGradebook writes CSV with a row for each person and a column for each lab.
// Where there is no mark the cell is empty, and the row's notes say why.
func WriteGradebook(w *bufio.Writer, book *grade.Gradebook) error {
	out := newSheet(w)
	header := []string{"name", "email", "id"}
	for _, lab := range book.Labs {
		header = append(header, lab.ID)
	}
	out.row(append(header, "total", "max", "percent", "notes"))
	for _, p := range book.People {
		row := []string{p.Name, p.Email, p.ID}
		for _, m := range p.Marks {
			if m.Final() {
				row = append(row, strconv.Itoa(m.Points))
			} else {
				row = append(row, "")
			}
		}
		if total, final := p.Total(); final {
			row = append(row, strconv.Itoa(total.Points), strconv.Itoa(total.Max), fmt.Sprint(total.Percent()))
		} else {
			row = append(row, "", "", "")
		}
		out.row(append(row, strings.Join(gradebookNotes(book.Labs, p), " | ")))
	}
	return out.close()
}

func gradebookNotes(labs []grade.Lab, p *grade.Person) []string {
	if p.Absent() {
		return []string{nothingHandedIn}
	}
	var notes []string
	for i, m := range p.Marks {
		note := func(format string, values ...any) {
			notes = append(notes, labs[i].ID+": "+fmt.Sprintf(format, values...))
		}
		switch {
		case m.Pending != "" && m.Best != nil:
			note("%s, and other work earned %d of %d", m.Pending, m.Points, m.Max)
		case m.Pending != "":
			note("%s", m.Pending)
		case len(m.SetAside) > 0:
			var files []string
			for _, h := range m.SetAside {
				files = append(files, h.File)
			}
			note("%s: %s", assignedToNobody, listNames(files))
		case m.Best == nil:
			note("not handed in")
		case len(m.HandIns) > 1:
			note("best of %d", len(m.HandIns))
		}
		if m.Final() && m.Max != labs[i].Points {
			note("out of %d", m.Max)
		}
	}
	for _, h := range p.Invalid {
		notes = append(notes, "invalid: "+h.File)
	}
	return notes
}
