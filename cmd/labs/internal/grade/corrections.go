package grade

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/statelabs/statelabs/cmd/labs/internal/sheet"
)

// Limits on a file of corrections.
const (
	maxCorrectionsSize = 4 << 20
	maxCorrections     = 10_000
	maxReason          = 1000
)

const correctionColumns = "learner,lab,step,points,reason"

// Correction is one row of an instructor's file: what a step is to earn, and why.
type Correction struct {
	Line int
	// Learner is a name or a submission's file.
	Learner string
	// Scene is empty if the row gives only the step.
	Lab, Scene, Step string
	Points           int
	Reason           string
}

// RowError is a fault in one row of a file of corrections.
type RowError = sheet.RowError

// ReadCorrections reads a sheet that has the five columns, among any others.
func ReadCorrections(r io.Reader) ([]Correction, error) {
	columns := strings.Split(correctionColumns, ",")
	s, err := sheet.Read(r, maxCorrectionsSize, func(cells []string) int {
		if names := plainNames(cells); slices.ContainsFunc(columns, func(name string) bool { return !slices.Contains(names, name) }) {
			return 0
		}
		return len(columns)
	})
	if err != nil {
		return nil, err
	}
	header := plainNames(s.Header.Cells)
	if header == nil {
		return nil, RowError{Line: 1, Err: errors.New("there is no header that names all five columns; start the file with the line " + correctionColumns)}
	}
	for _, name := range columns {
		if slices.Contains(header[slices.Index(header, name)+1:], name) {
			return nil, RowError{Line: s.Header.Line, Err: fmt.Errorf("there are two columns called %s; rename one", name)}
		}
	}
	var all []Correction
	earlier := map[Correction]Correction{}
	for _, row := range s.Rows {
		c, err := parseRow(header, row.Cells)
		key := Correction{Learner: c.Learner, Lab: c.Lab, Scene: c.Scene, Step: c.Step}
		first, repeated := earlier[key]
		switch c.Line = row.Line; {
		case err != nil:
			return nil, c.rowError(err)
		case repeated && first.Points != c.Points:
			return nil, c.rowError(conflict(first))
		case len(all) == maxCorrections:
			return nil, c.rowError(fmt.Errorf("a file can have %d corrections; apply the rest with --merge", maxCorrections))
		}
		all, earlier[key] = append(all, c), c
	}
	return all, nil
}

func (c Correction) rowError(err error) RowError { return RowError{Line: c.Line, Err: err} }

func conflict(other Correction) error {
	return fmt.Errorf("line %d gives the same step other points; keep one of the two", other.Line)
}

// wholeNumber takes 2.0 and 2,00 too. It refuses 1.000, which may be a thousand.
var wholeNumber = regexp.MustCompile(`^(\d{1,4})(?:[.,]00?)?$`)

func parseRow(header, cells []string) (Correction, error) {
	row := map[string]string{}
	for i, cell := range cells {
		if i < len(header) {
			row[header[i]] = cell
		} else if cell != "" {
			return Correction{}, fmt.Errorf("%.40q is in no column; put quotes round a text that has a comma or a semicolon", cell)
		}
	}
	c := Correction{Learner: row["learner"], Lab: plainName(row["lab"]), Reason: row["reason"]}
	path := strings.Split(strings.ReplaceAll(plainName(row["step"]), " ", ""), "/")
	if len(path) == 3 {
		if c.Lab = cmp.Or(c.Lab, path[0]); c.Lab != path[0] {
			return c, fmt.Errorf("the step %.100q is not in the lab %.40q; correct one of them", row["step"], c.Lab)
		}
		path = path[1:]
	}
	if c.Step = path[len(path)-1]; len(path) == 2 {
		c.Scene = path[0]
	}
	points := wholeNumber.FindStringSubmatch(plainName(row["points"]))
	switch {
	case c.Learner == "":
		return c, errors.New("the learner is empty; give a name, or a submission's file")
	case c.Lab == "":
		return c, errors.New("the lab is empty; give its ID, such as locking")
	case len(path) > 2 || slices.Contains(path, ""):
		return c, fmt.Errorf("the step is %.100q; give it as scene/step", row["step"])
	case points == nil:
		return c, fmt.Errorf("the points are %.40q; give what the step earns, as a whole number with no sign", row["points"])
	case c.Reason == "":
		return c, errors.New("the reason is empty; give one, for the reports to show")
	case utf8.RuneCountInString(c.Reason) > maxReason:
		return c, fmt.Errorf("the reason is over %d characters; shorten it", maxReason)
	}
	c.Points, _ = strconv.Atoi(points[1]) // It is at most four digits.
	return c, nil
}
