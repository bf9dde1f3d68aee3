package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
)

// classPage is what the HTML report is made from.
type classPage struct {
	*class
	Book   *grade.Gradebook
	People []personRow
	Absent int

	// refs are in order of person, and then of lab. Those that are nobody's come last.
	refs   []*resultRef
	byFile map[string]*resultRef
}

// resultRef is enough of a result to link to it, and to load it again.
type resultRef struct {
	file, lab string
	number    int
	twins     []string
	noted     bool
	// owner is empty if the work counts for nobody. detail tells it from others of that name in its lab.
	owner, detail string
	// beaten is set if the owner has better work in the lab.
	beaten bool
}

// personRow is a row of the table of people by labs.
type personRow struct {
	// Detail is set if someone else has the same Name.
	Name, Detail string
	Absent       bool
	Marks        []markCell
	Total        string
	// Invalid has the number of each of their invalid files.
	Invalid []int
}

// markCell links to the result with that Number, if it is not 0.
type markCell struct {
	Class, Text, Note string
	Number            int
}

func newClassPage(c *class) (*classPage, error) {
	p := &classPage{class: c, Book: c.spool.Gradebook(), byFile: map[string]*resultRef{}}
	var all []*resultRef
	for r, err := range c.spool.All() {
		if err != nil {
			return nil, err
		}
		ref := &resultRef{file: r.File, lab: line(r.Lab), number: len(all) + 1, twins: r.Twins, noted: len(result{Result: r}.Notes()) > 0, detail: fileName(r.File)}
		all, p.byFile[r.File] = append(all, ref), ref
	}
	called := map[string]int{}
	for _, person := range p.Book.People {
		called[roster.Fold(person.Name)]++
	}
	for _, person := range p.Book.People {
		row := personRow{Name: personName(person), Absent: person.Absent(), Total: totalOf(person)}
		if person.Name != "" && called[roster.Fold(person.Name)] > 1 {
			row.Detail = line(cmp.Or(person.Email, person.ID))
		}
		if row.Absent {
			p.Absent++
		}
		p.addWork(&row, person)
		p.People = append(p.People, row)
	}
	p.refs = append(p.refs, slices.DeleteFunc(all, func(ref *resultRef) bool { return ref.owner != "" })...)
	slices.SortStableFunc(c.Labs, func(a, b *lab) int { return cmp.Compare(p.labIndex(a.ID), p.labIndex(b.ID)) })
	return p, nil
}

func (p *classPage) addWork(row *personRow, person *grade.Person) {
	addRef := func(work grade.HandIn, several bool) *resultRef {
		ref := p.byFile[work.File]
		if ref.owner = row.Name; !several {
			ref.detail = row.Detail
		} else if row.Detail != "" {
			ref.detail = row.Detail + ", " + ref.detail
		}
		p.refs = append(p.refs, ref)
		return ref
	}
	for _, mark := range person.Marks {
		cell := describeMark(mark)
		for _, work := range mark.HandIns {
			ref := addRef(work, len(mark.HandIns) > 1)
			ref.beaten = work.Marked() && work.File != mark.Best.File
			if !work.Marked() {
				cell.Number = ref.number
			}
		}
		if mark.Final() {
			cell.Number = p.NumberOf(mark.Best.File)
		} else if len(mark.SetAside) > 0 {
			cell.Number = p.NumberOf(mark.SetAside[0].File)
		}
		row.Marks = append(row.Marks, cell)
	}
	for _, work := range person.Invalid {
		row.Invalid = append(row.Invalid, addRef(work, true).number)
	}
}

func describeMark(m grade.Mark) markCell {
	switch {
	case m.Pending != "":
		return markCell{Class: "unchecked", Text: "no mark yet", Note: m.Pending}
	case len(m.SetAside) > 0:
		return markCell{Class: "absent", Text: "no work counted", Note: assignedToNobody}
	case m.Best == nil:
		return markCell{Class: "absent", Text: "not handed in"}
	}
	cell := markCell{Class: tone(m.Best.Outcome), Text: fmt.Sprintf("✗ %d/%d", m.Points, m.Max)}
	if m.Best.Outcome == grade.Passed {
		cell.Text = fmt.Sprintf("✓ %d/%d", m.Points, m.Max)
	}
	if len(m.HandIns) > 1 {
		cell.Note = fmt.Sprint("best of ", len(m.HandIns))
	}
	return cell
}

func personName(p *grade.Person) string { return line(cmp.Or(p.Name, p.Email, p.ID)) }

// totalOf is empty if the person has no total.
func totalOf(p *grade.Person) string {
	total, final := p.Total()
	if !final {
		return ""
	}
	return fmt.Sprintf("%d/%d (%g%%)", total.Points, total.Max, total.Percent())
}

func (p *classPage) labIndex(id string) int {
	return slices.IndexFunc(p.Book.Labs, func(l grade.Lab) bool { return line(l.ID) == id })
}

// LabTitle returns a lab's title, or failing that its ID.
func (p *classPage) LabTitle(id string) string {
	if i := p.labIndex(id); i >= 0 {
		return cmp.Or(line(p.Book.Labs[i].Title), id)
	}
	return id
}

// NumberOf returns the number of a file's result.
func (p *classPage) NumberOf(file string) int { return p.byFile[file].number }

// pageEntry is a result and its owner.
type pageEntry struct {
	result
	Owner, Detail string
	Beaten        bool
}

// Entries yields every result.
func (p *classPage) Entries() iter.Seq[pageEntry] {
	return p.load(func(*resultRef) bool { return true })
}

// EntriesIn yields the results of one lab.
func (p *classPage) EntriesIn(lab string) iter.Seq[pageEntry] {
	return p.load(func(ref *resultRef) bool { return ref.lab == lab })
}

// NotedEntries yields the results that have notes.
func (p *classPage) NotedEntries() iter.Seq[pageEntry] {
	return p.load(func(ref *resultRef) bool { return ref.noted })
}

func (p *classPage) load(wanted func(*resultRef) bool) iter.Seq[pageEntry] {
	return func(yield func(pageEntry) bool) {
		for _, ref := range p.refs {
			if !wanted(ref) {
				continue
			}
			r, err := p.spool.Result(ref.file)
			if err != nil {
				p.err = err
				return
			}
			r.Twins = slices.Clone(ref.twins)
			clean(&r)
			e := pageEntry{result{Result: r, Number: ref.number}, ref.owner, ref.detail, ref.beaten}
			if e.Owner = cmp.Or(e.Owner, e.Name()); e.Detail == e.Owner {
				e.Detail = ""
			}
			if !yield(e) {
				return
			}
		}
	}
}
