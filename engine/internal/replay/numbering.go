package replay

import (
	"regexp"
	"slices"
	"strconv"
)

// numbering maps the learner's command numbers to the replay's, for each
// terminal. They come apart when, say, a loop goes round more often.
type numbering map[string][]shift

// shift says that from the learner's nth command on, the replay's numbers are
// greater by some amount.
type shift struct{ from, by int }

// align notes that a terminal has run got commands where the learner's had run want.
func (n numbering) align(terminal string, want, got int) {
	if want+n.offset(terminal, want) != got {
		n[terminal] = append(n[terminal], shift{want, got - want})
	}
}

// offset returns what to add to one of the learner's command numbers.
func (n numbering) offset(terminal string, command int) int {
	for _, s := range slices.Backward(n[terminal]) {
		if command >= s.from {
			return s.by
		}
	}
	return 0
}

var commandName = regexp.MustCompile(`^([A-Z])(\d+)(\.\w+|)$`)

// renumber turns a reference to one of the learner's commands into the replay's.
func (n numbering) renumber(name string) string {
	m := commandName.FindStringSubmatch(name)
	if m == nil {
		return name
	}
	i, _ := strconv.Atoi(m[2])
	return m[1] + strconv.Itoa(i+n.offset(m[1], i)) + m[3]
}
