package grade

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
)

// Gradebook is a class by people and labs. Its text may come from learners.
type Gradebook struct {
	// Labs are in the course's order.
	Labs []Lab
	// People are in the roster's order, absentees included. With no roster they
	// are those who handed something in, in order of name.
	People []*Person
	// Doubtful is the work that counts for nobody until the instructor says whose it is.
	Doubtful []Doubt
	// Roster is nil if there is none.
	Roster *roster.Roster
}

// Lab is a lab that is being graded. Its JSON form is a public interface.
type Lab struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Points is what it is out of for someone who did not hand it in.
	Points int `json:"points"`
	// Named is set if the instructor named it, so that it counts even if nobody hands it in.
	Named bool `json:"named,omitempty"`
}

// Person is a row of a gradebook. With no roster, ID is whatever tells two of
// one name apart, and is empty for everyone else.
type Person struct {
	roster.Person
	// Marks has one for each of the gradebook's Labs.
	Marks []Mark
	// Invalid holds their files that could not be read as work in any of the labs.
	Invalid []HandIn
}

// HandIn is a result in brief. Spool.Result gives the rest.
type HandIn struct {
	File, Learner, Lab string
	Outcome            Outcome
	// Max is what Points is out of, unmarked steps included.
	Points, Max int
}

// Marked reports whether the points are a mark.
func (h HandIn) Marked() bool { return h.Outcome == Passed || h.Outcome == Failed }

func (h HandIn) share() float64 { return Score{h.Points, h.Max}.Share() }

// Mark is how one person did in one lab.
type Mark struct {
	// HandIns are in order of File.
	HandIns []HandIn
	// Best is the best of them that was marked, or nil.
	Best *HandIn
	// Pending says why there is no mark yet: some work that may be better than
	// Best could not be checked, or may be someone else's.
	Pending string
	// SetAside is the work that may be theirs, but that the instructor assigned to
	// nobody. It is filled in only if there is no Best and nothing is Pending.
	SetAside []HandIn
	// Score is Best's. With no Best it is 0 out of the lab's Points.
	Score
}

// Final reports whether Score is a mark that can be given.
func (m Mark) Final() bool { return m.Best != nil && m.Pending == "" }

// Score is some points out of a maximum.
type Score struct{ Points, Max int }

// Share is from 0 to 1.
func (s Score) Share() float64 { return float64(s.Points) / float64(max(s.Max, 1)) }

// Percent is rounded down to a tenth, so that a near miss never reads as the pass mark.
func (s Score) Percent() float64 { return math.Floor(1000*s.Share()+1e-9) / 10 }

// Doubt is work that could not be matched to one person.
type Doubt struct {
	HandIn
	Why string
}

// Absent reports whether nothing was handed in that is, or may be, theirs.
func (p *Person) Absent() bool {
	return len(p.Invalid) == 0 && !slices.ContainsFunc(p.Marks, func(m Mark) bool { return len(m.HandIns) > 0 || m.Pending != "" || len(m.SetAside) > 0 })
}

// Total adds up the marks. A lab that was not handed in earns nothing. There is
// no total for someone who is absent, or while any mark is pending.
func (p *Person) Total() (total Score, final bool) {
	final = slices.ContainsFunc(p.Marks, Mark.Final)
	for _, m := range p.Marks {
		total.Points, total.Max = total.Points+m.Points, total.Max+m.Max
		final = final && m.Pending == ""
	}
	return total, final
}

// Gradebook returns the results by people.
func (s *Spool) Gradebook() *Gradebook {
	entries := s.index()
	var work []entry
	for _, file := range slices.Sorted(maps.Keys(entries)) {
		work = append(work, entries[file])
	}
	book := &Gradebook{Labs: labsOf(s.Labs(), work), Roster: s.roster}
	people, matches := s.match(work)
	for _, p := range people {
		book.People = append(book.People, &Person{Person: p, Marks: make([]Mark, len(book.Labs))})
	}
	// These hold the work that may be each person's: doubtful, or assigned to nobody.
	unsure, setAside := map[int][]HandIn{}, map[int][]HandIn{}
	for i, e := range work {
		switch m := matches[i]; {
		case s.assignedToNobody(e.File):
			for _, p := range m.People {
				setAside[p] = append(setAside[p], e.HandIn)
			}
		case m.Doubt != "":
			book.Doubtful = append(book.Doubtful, Doubt{e.HandIn, m.Doubt})
			for _, p := range m.People {
				unsure[p] = append(unsure[p], e.HandIn)
			}
		case len(m.People) == 1:
			book.add(book.People[m.People[0]], e.HandIn)
		}
	}
	for i, p := range book.People {
		for j, lab := range book.Labs {
			p.Marks[j].decide(lab, p.Invalid, unsure[i], setAside[i])
		}
	}
	return book
}

func (b *Gradebook) add(p *Person, h HandIn) {
	if i := slices.IndexFunc(b.Labs, func(l Lab) bool { return l.ID == h.Lab }); i >= 0 && h.Outcome != Invalid {
		p.Marks[i].HandIns = append(p.Marks[i].HandIns, h)
	} else {
		p.Invalid = append(p.Invalid, h)
	}
}

// decide picks the best hand-in, and says why the mark must wait if other work could beat it.
func (m *Mark) decide(lab Lab, invalid, unsure, setAside []HandIn) {
	m.Score = Score{0, lab.Points}
	for i, h := range m.HandIns {
		if h.Marked() && (m.Best == nil || h.share() > m.Best.share()) {
			m.Best, m.Score = &m.HandIns[i], Score{h.Points, h.Max}
		}
	}
	mayBeBetter := func(h HandIn) bool {
		switch {
		case h.Outcome == Invalid:
			// Nothing says which lab it was for, so it holds up only those with no mark.
			return m.Best == nil
		case h.Lab != lab.ID:
			return false
		}
		return m.Best == nil || h.share() > m.Share() || !h.Marked() && m.Points < m.Max
	}
	switch i := slices.IndexFunc(m.HandIns, mayBeBetter); {
	case i >= 0 && m.HandIns[i].Outcome == Outdated:
		m.Pending = "played on an older lab"
	case i >= 0:
		m.Pending = "could not be checked"
	case slices.ContainsFunc(unsure, mayBeBetter):
		m.Pending = "a doubtful file may be theirs"
	case slices.ContainsFunc(invalid, mayBeBetter):
		m.Pending = "a file of theirs is invalid"
	case m.Best == nil:
		m.SetAside = slices.DeleteFunc(slices.Clone(setAside), func(h HandIn) bool { return !mayBeBetter(h) })
	}
}

// labsOf returns the labs that were named or handed in. Backends differ in
// their scenes, so a lab is out of the most that anyone's work is.
func labsOf(accepted []Lab, work []entry) []Lab {
	most := map[string]int{}
	for _, e := range work {
		if e.Lab != "" && e.Outcome != Invalid {
			most[e.Lab] = max(most[e.Lab], e.Max)
		}
	}
	var all []Lab
	for _, lab := range accepted {
		if points, handedIn := most[lab.ID]; handedIn || lab.Named {
			lab.Points = cmp.Or(points, lab.Points)
			all = append(all, lab)
		}
		delete(most, lab.ID)
	}
	// Reports from older releases do not list their labs.
	for _, id := range slices.Sorted(maps.Keys(most)) {
		all = append(all, Lab{ID: id, Title: id, Points: most[id]})
	}
	return all
}

// Labs returns the labs that work was accepted for.
func (s *Spool) Labs() []Lab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.labs)
}

// AddLabs adds to Labs those that it does not have yet.
func (s *Spool) AddLabs(labs []Lab) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, lab := range labs {
		if !slices.ContainsFunc(s.labs, func(l Lab) bool { return l.ID == lab.ID }) {
			s.labs = append(s.labs, lab)
		}
	}
}
