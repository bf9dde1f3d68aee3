package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
)

// defaultOutOf is what a new assignment is out of in Moodle.
const defaultOutOf = 100

// Export says which labs' marks go in which columns of a platform's export.
type Export struct {
	targets []target
	// unplaced has the labs that no column takes.
	unplaced []string
}

// target is a column, which takes the total of some labs.
type target struct {
	roster.Assignment
	labs  []string
	outOf float64
	// assumed is set if nothing said what it is out of.
	assumed bool
}

// PlanExport gives each lab its column. Each of columns is LAB=HEADING, or a
// heading alone for the total. Any other lab goes in the column that is named
// after it. outOf is for columns whose points the export does not give, and may be 0.
func PlanExport(r *roster.Roster, labs []grade.Lab, columns []string, outOf float64) (*Export, error) {
	all := r.Assignments()
	switch {
	case len(all) == 0 && r.IsWorksheet():
		return nil, errors.New("the worksheet has no maximum grade; set the assignment's grade type to Point, and download it again")
	case len(all) == 0:
		return nil, errors.New("the export has no assignments; make one for the marks, and export it again")
	}
	e := &Export{}
	for _, choice := range columns {
		if err := e.choose(choice, all, labs); err != nil {
			return nil, fmt.Errorf("--column %.200q: %w", choice, err)
		}
	}
	for _, lab := range labs {
		if err := e.find(lab, r); err != nil {
			return nil, err
		}
	}
	// If nothing matched, a lone assignment takes the total. That is not so if Canvas
	// has marks in it already, or in Moodle's gradebook, where it may be the course's total.
	if len(e.targets) == 0 && len(all) == 1 && (r.IsWorksheet() || r.Platform == roster.Canvas && unmarked(r, all[0])) {
		if len(labs) > 1 && slices.ContainsFunc(labs, func(lab grade.Lab) bool { return !lab.Named }) {
			return nil, fmt.Errorf("work was handed in for %s; say which count towards %q with --lab, or --column LAB=HEADING", listNames(e.unplaced), all[0].Heading)
		}
		e.put(all[0], e.unplaced...)
		e.unplaced = nil
	}
	if len(e.targets) == 0 {
		return nil, fmt.Errorf("no column is named after %s; add --column LAB=HEADING, or --column HEADING for the total. The export has %s", cmp.Or(listNames(e.unplaced), "a lab that was handed in"), headings(all))
	}
	for i := range e.targets {
		if err := e.targets[i].scale(r, outOf); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// choose applies one --column.
func (e *Export) choose(choice string, all []roster.Assignment, labs []grade.Lab) error {
	var ids []string
	for _, lab := range labs {
		ids = append(ids, lab.ID)
	}
	heading := choice
	id, rest, hasLab := strings.Cut(choice, "=")
	if id = strings.TrimSpace(id); hasLab && slices.Contains(ids, id) {
		ids, heading, hasLab = []string{id}, rest, false
	}
	found := slices.DeleteFunc(slices.Clone(all), func(a roster.Assignment) bool { return a.Heading != strings.TrimSpace(heading) })
	if len(found) == 0 {
		found, _ = roster.Called(all, heading)
	}
	switch {
	case len(found) == 0 && hasLab:
		return fmt.Errorf("the lab %.40q is not being graded; choose from %s", id, listNames(ids))
	case len(found) == 0:
		return fmt.Errorf("the export has no such column; choose from %s", headings(all))
	case len(found) > 1:
		return fmt.Errorf("it could be %s; give the whole heading", headings(found))
	}
	e.put(found[0], ids...)
	return nil
}

// find looks for the column that is named after a lab, unless --column has placed it.
func (e *Export) find(lab grade.Lab, r *roster.Roster) error {
	if slices.ContainsFunc(e.targets, func(t target) bool { return slices.Contains(t.labs, lab.ID) }) {
		return nil
	}
	found, exactly := roster.Called(r.Assignments(), lab.Title, lab.ID)
	switch {
	case len(found) == 0:
		e.unplaced = append(e.unplaced, lab.ID)
		return nil
	case len(found) > 1:
		return fmt.Errorf("the column for %s could be %s; choose with --column %s=HEADING", lab.ID, headings(found), lab.ID)
	case !exactly && !unmarked(r, found[0]):
		return fmt.Errorf("%q has marks already, and may not be for %s; choose with --column %s=HEADING", found[0].Heading, lab.ID, lab.ID)
	}
	if i := e.index(found[0]); i >= 0 {
		return fmt.Errorf("%q could be for %s or %s; give each its column with --column LAB=HEADING", found[0].Heading, listNames(e.targets[i].labs), lab.ID)
	}
	e.put(found[0], lab.ID)
	return nil
}

func (e *Export) index(a roster.Assignment) int {
	return slices.IndexFunc(e.targets, func(t target) bool { return t.Assignment == a })
}

func (e *Export) put(a roster.Assignment, labs ...string) {
	if e.index(a) < 0 {
		e.targets = append(e.targets, target{Assignment: a})
	}
	t := &e.targets[e.index(a)]
	for _, id := range labs {
		if !slices.Contains(t.labs, id) {
			t.labs = append(t.labs, id)
		}
	}
}

// scale decides what the column is out of, from the export or from --out-of.
func (t *target) scale(r *roster.Roster, outOf float64) error {
	points, isNumber := roster.Number(t.Points)
	switch {
	case points > 0 && outOf > 0 && outOf != points:
		return fmt.Errorf("the export says that %q is out of %g; leave out --out-of", t.Heading, points)
	case points > 0:
		t.outOf = points
	case outOf > 0:
		t.outOf = outOf
	case t.Points == "" && r.Platform == roster.Moodle && !r.IsWorksheet():
		t.outOf, t.assumed = defaultOutOf, true
	case t.Points == "":
		return fmt.Errorf("the export does not say what %q is out of; export it again, or add --out-of", t.Heading)
	case isNumber:
		return fmt.Errorf("%q is out of 0 points; give it some and export it again, or add --out-of", t.Heading)
	default:
		return fmt.Errorf("%q is out of %.40q, which is not clearly one number; add --out-of", t.Heading, t.Points)
	}
	return nil
}

func unmarked(r *roster.Roster, a roster.Assignment) bool {
	for i := range r.People {
		if _, isNumber := roster.Number(r.Mark(i, a)); isNumber {
			return false
		}
	}
	return true
}

func headings(all []roster.Assignment) string {
	var quoted []string
	for _, a := range all {
		quoted = append(quoted, strconv.Quote(a.Heading))
	}
	return listNames(quoted)
}
