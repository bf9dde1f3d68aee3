package grade

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/statelabs/statelabs/internal/saved"
)

// Limits on a file of corrections.
const (
	maxCorrectionsSize = 4 << 20
	maxCorrections     = 10_000
	maxReason          = 1000
	// maxTitleRows is how many rows may come before the header.
	maxTitleRows = 20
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
type RowError struct {
	Line int
	Err  error
}

func (e RowError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// ReadCorrections reads CSV as spreadsheets save it: with commas, semicolons or
// tabs, with titles above the header, and with other columns in any order.
func ReadCorrections(r io.Reader) ([]Correction, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	for _, separator := range ",;\t" {
		table := csv.NewReader(bytes.NewReader(text))
		table.Comma, table.FieldsPerRecord, table.TrimLeadingSpace = separator, -1, separator != '\t'
		if header := findHeader(table); header != nil {
			return readRows(table, header)
		}
	}
	return nil, RowError{1, errors.New("there is no header that names all five columns; start the file with the line " + correctionColumns)}
}

func readText(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxCorrectionsSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxCorrectionsSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB; keep only the columns %s", maxCorrectionsSize>>20, correctionColumns)
	}
	text := saved.Text(data)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is a workbook or other binary file; save it as CSV UTF-8")
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) {
			return nil, RowError{i + 1, errors.New("the text is not in UTF-8; save the file as CSV UTF-8")}
		}
	}
	return text, nil
}

// findHeader reads up to the row that names every column, and returns its names.
func findHeader(table *csv.Reader) []string {
	for range maxTitleRows + 1 {
		// An unreadable row is not the header, so it is skipped.
		names, _ := table.Read()
		for i, name := range names {
			names[i] = plainName(name)
		}
		if !slices.ContainsFunc(strings.Split(correctionColumns, ","), func(name string) bool { return !slices.Contains(names, name) }) {
			return names
		}
	}
	return nil
}

func readRows(table *csv.Reader, header []string) ([]Correction, error) {
	for name := range strings.SplitSeq(correctionColumns, ",") {
		if slices.Contains(header[slices.Index(header, name)+1:], name) {
			line, _ := table.FieldPos(0)
			return nil, RowError{line, fmt.Errorf("there are two columns called %s; rename one", name)}
		}
	}
	var all []Correction
	earlier := map[Correction]Correction{}
	for {
		cells, err := table.Read()
		var syntax *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return all, nil
		case errors.As(err, &syntax):
			return nil, RowError{syntax.StartLine, errors.New(`a quote is out of place; put the whole cell in quotes, and double any inside it, as in "said ""yes"""`)}
		case err != nil:
			return nil, err
		case strings.TrimSpace(strings.Join(cells, "")) == "":
			continue
		}
		line, _ := table.FieldPos(0)
		c, err := parseRow(header, cells)
		key := Correction{Learner: c.Learner, Lab: c.Lab, Scene: c.Scene, Step: c.Step}
		first, repeated := earlier[key]
		switch c.Line = line; {
		case err != nil:
			return nil, RowError{line, err}
		case repeated && first.Points != c.Points:
			return nil, RowError{line, conflict(first)}
		case len(all) == maxCorrections:
			return nil, RowError{line, fmt.Errorf("a file can have %d corrections; apply the rest with --merge", maxCorrections)}
		}
		all, earlier[key] = append(all, c), c
	}
}

func conflict(other Correction) error {
	return fmt.Errorf("line %d gives the same step other points; keep one of the two", other.Line)
}

// wholeNumber takes 2.0 and 2,00 too. It refuses 1.000, which may be a thousand.
var wholeNumber = regexp.MustCompile(`^(\d{1,4})(?:[.,]00?)?$`)

func parseRow(header, cells []string) (Correction, error) {
	row := map[string]string{}
	last := len(header) - 1
	for header[last] == "" {
		last--
	}
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); i <= last {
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
