package grade

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
)

// nobody, given as the person, leaves work out of the gradebook.
const nobody = "nobody"

// Owner is one --assign: the instructor says whose some work is.
type Owner struct {
	// Work is a file's path in the reports, its name alone, or the name that the learner typed.
	Work string
	// people holds one index into the roster, or is empty for nobody.
	people []int
}

// ParseOwner reads WORK=PERSON.
func ParseOwner(text string, r *roster.Roster) (Owner, error) {
	at := strings.LastIndex(text, "=")
	work, who := strings.TrimSpace(text[:max(at, 0)]), strings.TrimSpace(text[at+1:])
	if work == "" || who == "" {
		return Owner{}, fmt.Errorf("%.200q is not FILE=PERSON; give a file as the reports name it, and a name, an email, an ID or %s", text, nobody)
	}
	if who == nobody {
		return Owner{Work: work}, nil
	}
	i, err := r.Find(who)
	return Owner{work, []int{i}}, err
}

// SetRoster says who is in the class. It returns an error for each owner that
// names no work, or a file name that several have. The others apply.
func (s *Spool) SetRoster(r *roster.Roster, owners []Owner) (unused []error) {
	entries := s.index()
	files := slices.Sorted(maps.Keys(entries))
	s.roster, s.owners = r, map[string]Owner{}
	byName := map[string]Owner{}
	for _, o := range owners {
		having := func(test func(file string) bool) []string {
			return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !test(file) })
		}
		path, name := filepath.Clean(o.Work), roster.Fold(o.Work)
		found := having(func(file string) bool { return file == path })
		if len(found) == 0 {
			found = having(func(file string) bool { return strings.HasSuffix(file, string(filepath.Separator)+path) })
		}
		typed := having(func(file string) bool { return roster.Fold(entries[file].Learner) == name })
		switch {
		case len(found) == 1:
			s.owners[found[0]] = o
		case len(found) > 1:
			unused = append(unused, fmt.Errorf("%d files are called %.200q; give its path, such as %s", len(found), o.Work, found[0]))
		case len(typed) == 0:
			unused = append(unused, fmt.Errorf("no file or learner is called %.200q; copy the file from the report", o.Work))
		default:
			for _, file := range typed {
				byName[file] = o
			}
		}
	}
	// An owner given for a file overrides one given for a typed name.
	maps.Copy(byName, s.owners)
	s.owners = byName
	return unused
}

func (s *Spool) assignedToNobody(file string) bool {
	o, assigned := s.owners[file]
	return assigned && len(o.people) == 0
}

// match returns the people, and whose each piece of work is. For work that is
// assigned to nobody, it says whose that would otherwise have been.
func (s *Spool) match(work []entry) ([]roster.Person, []roster.Match) {
	if s.roster == nil {
		return matchByName(work)
	}
	matches := make([]roster.Match, len(work))
	for i, e := range work {
		if o := s.owners[e.File]; len(o.people) > 0 {
			matches[i].People = o.people
		} else {
			matches[i] = s.roster.Match(roster.Work{File: e.File, Learner: e.Learner, Key: e.person})
		}
	}
	return s.roster.People, matches
}

// matchByName takes each name for one person, unless something tells two apart.
func matchByName(work []entry) ([]roster.Person, []roster.Match) {
	matches, byName := make([]roster.Match, len(work)), map[string][]int{}
	for i, e := range work {
		if name := roster.Fold(e.Learner); name == "" {
			matches[i].Doubt = "it gives no name"
		} else {
			byName[name] = append(byName[name], i)
		}
	}
	var people []roster.Person
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		group := byName[name]
		ids := namesakeIDs(work, group)
		distinct := slices.DeleteFunc(slices.Compact(slices.Sorted(maps.Values(ids))), func(id string) bool { return id == "" })
		if len(distinct) < 2 {
			distinct, ids = []string{""}, nil
		}
		var namesakes []int
		for _, id := range distinct {
			first := group[slices.IndexFunc(group, func(i int) bool { return ids[i] == id })]
			namesakes = append(namesakes, len(people))
			people = append(people, roster.Person{Key: strings.TrimSpace(name + " " + id), ID: id, Name: work[first].Learner})
		}
		for _, i := range group {
			if at := slices.Index(distinct, ids[i]); at >= 0 {
				matches[i].People = namesakes[at : at+1]
			} else {
				matches[i] = roster.Match{People: namesakes, Doubt: fmt.Sprintf("%d people are called %q", len(distinct), work[i].Learner)}
			}
		}
	}
	return people, matches
}

// boardFile finds the learner's ID in the name that a class's board gives a file.
var boardFile = regexp.MustCompile(`-([0-9a-f]{16})\.[^/]*json$`)

// namesakeIDs returns an ID for each piece of work in a group that has one. It
// uses the first kind of ID that shows the group to be several people's.
func namesakeIDs(work []entry, group []int) map[int]string {
	labelled := func(platform roster.Platform) func(entry) string {
		return func(e entry) string {
			labels := roster.Labels(e.File)
			if i := slices.IndexFunc(labels, func(l roster.Label) bool { return l.Platform == platform }); i >= 0 {
				return labels[i].ID
			}
			return ""
		}
	}
	for _, kind := range []struct {
		id func(entry) string
		// perLab is set if one person may have another ID in each lab.
		perLab bool
	}{
		{func(e entry) string { return e.person }, false},
		{labelled(roster.Canvas), false},
		{labelled(roster.Moodle), true},
		{func(e entry) string {
			if m := boardFile.FindStringSubmatch(e.File); m != nil {
				return m[1]
			}
			return ""
		}, true},
	} {
		ids, first, several := map[int]string{}, map[string]string{}, false
		for _, i := range group {
			scope := ""
			if kind.perLab {
				scope = work[i].Lab
			}
			ids[i] = kind.id(work[i])
			first[scope] = cmp.Or(first[scope], ids[i])
			several = several || ids[i] != "" && ids[i] != first[scope]
		}
		if several {
			return ids
		}
	}
	return nil
}
