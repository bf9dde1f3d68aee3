package checks

import (
	"slices"
	"strconv"
	"strings"
)

// Value returns a fact by its name, as in "lock.ID", "state.serial" or "A2.exit". Measured
// answers and references in actions use it. The name starts with "lock" or "state", which a
// state's ID may follow, or with a command's ID. A terminal's name stands for its newest
// command or, in "A.shown", for the newest that was shown a lock ID.
func (f Facts) Value(name string) (string, bool) {
	subject, property := cutLast(name)
	subject, of, _ := strings.Cut(subject, ".")
	var values []field
	switch subject {
	case "lock":
		lock := f.Locks.Of(of)
		values = append(lock.Info.fields(),
			field{"status", string(lock.Status)},
			field{"pid", strconv.Itoa(lock.Holder.PID)},
			field{"terminal", lock.Holder.Terminal})
	case "state":
		state := f.State(of)
		values = []field{{"serial", strconv.Itoa(state.Serial)}, {"lineage", state.Lineage}, {"resources", strconv.Itoa(len(state.Resources))}}
	default:
		for _, c := range slices.Backward(f.Commands) {
			if c.ID == subject || c.Terminal == subject && (property != "shown" || c.ShownID() != "") {
				values = []field{
					{"exit", strconv.Itoa(c.Exit)}, {"pid", strconv.Itoa(c.PID)},
					{"lock", c.LockID}, {"shown", c.ShownID()},
					{"before", string(c.LocksAtStart.Of("").Status)}, {"after", string(c.LocksAtEnd.Of("").Status)},
				}
				break
			}
		}
	}
	for _, v := range values {
		// Pid 0 must never reach kill, where it means the caller's own job.
		if v.name == property && v != (field{"pid", "0"}) {
			return v.value, true
		}
	}
	return "", false
}

// cutLast splits a name at its last dot.
func cutLast(name string) (before, after string) {
	i := strings.LastIndex(name, ".")
	return name[:max(i, 0)], name[i+1:]
}
