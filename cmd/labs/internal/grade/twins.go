package grade

import (
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const maxTwins = 20

// work is what twins have in common.
type work struct{ digest, origin string }

// twins knows which files of a class hold the same work.
type twins struct {
	entries map[string]entry
	alike   map[work][]string
}

func findTwins(files []string, entries map[string]entry) twins {
	type copyBy struct {
		work    work
		learner string
	}
	t, copies := twins{entries, map[work][]string{}}, map[copyBy]int{}
	for _, file := range files {
		e := entries[file]
		// A list of twins stops at maxTwins, so more copies by one learner are not needed.
		if by := (copyBy{e.work, e.learner}); e.work.digest != "" && copies[by] < maxTwins {
			copies[by]++
			t.alike[e.work] = append(t.alike[e.work], file)
		}
	}
	return t
}

// of returns up to maxTwins files that hold the same work under another learner's name.
// Two who each have the other as a partner are not twins.
func (t twins) of(file string) []string {
	var others []string
	e := t.entries[file]
	for _, other := range t.alike[e.work] {
		o := t.entries[other]
		if paired := slices.Contains(e.partners, o.learner) && slices.Contains(o.partners, e.learner); o.learner != e.learner && !paired {
			if others = append(others, other); len(others) == maxTwins {
				break
			}
		}
	}
	return others
}

func plainNames(names []string) []string {
	var plain []string
	for _, name := range names {
		plain = append(plain, plainName(name))
	}
	return plain
}

// plainName forgives letter case, spacing, and how a keyboard composes accents.
func plainName(name string) string {
	name = norm.NFKC.String(cases.Fold().String(name))
	// Turkish pairs I with ı and İ with i. Phones curl apostrophes.
	name = strings.NewReplacer("ı", "i", "i\u0307", "i", "’", "'").Replace(name)
	return strings.Join(strings.Fields(name), " ")
}
