package engine

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// names translates between the values that differ from run to run, such as
// lock IDs, pids and paths, and the {{references}} that stand for them.
type names struct {
	world *world.World
	// fixed holds the values that last as long as the scene.
	fixed map[string]string
	// who is the user and host, as Terraform last wrote them in a lock.
	who string
	// written holds the files with a number in their name that edits have made.
	written []string
	// drifts holds, for each terminal of a replay, where its count of commands
	// parted from the learner's. Only the replay's own goroutine uses it.
	drifts map[string][]drift
}

// drift says that from the learner's nth command on, the replay's numbers are
// greater by some amount, as when a loop went round more often.
type drift struct{ from, by int }

// align notes that a terminal has run got commands where the learner's had run want.
func (n *names) align(terminal string, want, got int) {
	if n.drifts == nil {
		n.drifts = map[string][]drift{}
	}
	if want+n.drift(terminal, want) != got {
		n.drifts[terminal] = append(n.drifts[terminal], drift{want, got - want})
	}
}

func (n *names) drift(terminal string, command int) int {
	for _, d := range slices.Backward(n.drifts[terminal]) {
		if command >= d.from {
			return d.by
		}
	}
	return 0
}

var commandName = regexp.MustCompile(`^([A-Z])(\d+)(\.\w+|)$`)

// renumber turns a reference to one of the learner's commands into the replay's.
func (n *names) renumber(name string) string {
	m := commandName.FindStringSubmatch(name)
	if m == nil {
		return name
	}
	i, _ := strconv.Atoi(m[2])
	return m[1] + strconv.Itoa(i+n.drift(m[1], i)) + m[3]
}

func (n *names) learn(f checks.Facts) {
	if lock := f.Lock(); lock.Holder.Command != "" && lock.Info.Who != "" {
		n.who = lock.Info.Who
	}
}

func (n *names) value(name string, f checks.Facts) (string, bool) {
	if value, ok := n.fixed[name]; ok {
		return value, true
	}
	if name == "who" {
		return n.who, n.who != ""
	}
	if m := processName.FindStringSubmatch(name); m != nil {
		pids := n.world.Processes()[m[1]]
		if i, _ := strconv.Atoi(m[2]); i >= 1 && i <= len(pids) {
			return strconv.Itoa(pids[i-1]), true
		}
		return "", false
	}
	if nth, ok := strings.CutPrefix(name, "minted."); ok {
		minted := n.world.Minted()
		if i, _ := strconv.Atoi(nth); i >= 1 && i <= len(minted) {
			return minted[i-1], true
		}
	}
	if value, ok := n.madeUpValue(name); ok {
		return value, true
	}
	return f.Value(name)
}

// processName is the pid of the nth oldest process with a name: pid.sleep.1.
var processName = regexp.MustCompile(`^pid\.([\w.-]+)\.(\d+)$`)

// identity matches the references that a recorded action may hold. The others,
// such as an exit code, would let a submission answer by pointing at the answer.
var identity = regexp.MustCompile(`^(workspace|home|tmp|who|file\..+|commit\.\d+\.\d+|backend\.\w+|pid\..+|minted\.\d+|lock\.([\w-]+\.)?ID|state\.([\w-]+\.)?lineage|\w+\.(pid|lock|shown))$`)

var wholeReference = regexp.MustCompile(`^\{\{[\w.-]+\}\}$`)

// minSecret is the length below which a value could be there by coincidence.
const minSecret = 8

var number = regexp.MustCompile(`\b\d{4,}\b`)

// abstract replaces this run's own values in text with references. With
// anyCase it finds them in either letter case, as an answer is judged.
func (n *names) abstract(text string, f checks.Facts, anyCase bool) string {
	if text == "" {
		return ""
	}
	// Earlier names win, so "the lock" is preferred to the command that has it.
	refs := map[string]string{}
	offer := func(name string) {
		if value, ok := n.value(name, f); ok && refs[value] == "" && identity.MatchString(name) {
			refs[value] = name
		}
	}
	if len(f.Lock().Info.ID) >= 32 {
		offer("lock.ID")
	}
	offer("lock.pid")
	for _, c := range slices.Backward(f.Commands) {
		offer(c.ID + ".lock")
		offer(c.ID + ".shown")
		offer(c.ID + ".pid")
	}
	for _, name := range append(slices.Sorted(maps.Keys(n.fixed)), "who", "state.lineage") {
		offer(name)
	}
	for _, lock := range f.Locks {
		if len(lock.Info.ID) >= 32 {
			offer("lock." + lock.State + ".ID")
		}
		offer("state." + lock.State + ".lineage")
	}
	for i := range n.world.Minted() {
		offer("minted." + strconv.Itoa(i+1))
	}
	if number.MatchString(text) {
		for name, pids := range n.world.Processes() {
			for i, pid := range pids {
				if ref := "pid." + name + "." + strconv.Itoa(i+1); processName.MatchString(ref) {
					refs[strconv.Itoa(pid)] = cmp.Or(refs[strconv.Itoa(pid)], ref)
				}
			}
		}
	}
	n.offerMadeUp(text, refs)
	return substitute(labs.Escape(text), refs, anyCase)
}

// substitute replaces whole values, longest first.
func substitute(text string, refs map[string]string, anyCase bool) string {
	var patterns, found []string
	flags := ""
	if anyCase {
		flags = "(?i)"
	}
	lower := strings.ToLower(text)
	for _, value := range slices.SortedFunc(maps.Keys(refs), func(a, b string) int { return len(b) - len(a) }) {
		_, err := strconv.Atoi(value)
		switch {
		case value == "" || !strings.Contains(lower, strings.ToLower(value)):
		case err == nil && len(value) >= 3, strings.HasPrefix(refs[value], "commit."):
			patterns, found = append(patterns, `\b`+value+`\b`), append(found, value)
		case len(value) >= minSecret || refs[value] == "who":
			patterns, found = append(patterns, regexp.QuoteMeta(value)), append(found, value)
		}
	}
	values, err := regexp.Compile(flags + strings.Join(patterns, "|"))
	if len(patterns) == 0 || err != nil {
		return text
	}
	return values.ReplaceAllStringFunc(text, func(match string) string {
		i := slices.IndexFunc(found, func(value string) bool { return strings.EqualFold(value, match) })
		return "{{" + cmp.Or(refs[match], refs[found[i]]) + "}}"
	})
}

// bind fills in an action's references. On an error, those without a value
// are left as they are.
func bind(a labs.Action, value func(string) (string, bool)) (labs.Action, error) {
	var first error
	a = rewrite(a, func(text string) string {
		text, err := labs.Expand(text, value)
		first = cmp.Or(first, err)
		return text
	})
	return a, first
}

// rewrite returns an action with a change made to each text that can hold references.
func rewrite(a labs.Action, change func(string) string) labs.Action {
	a.Start, a.Env = slices.Clone(a.Start), slices.Clone(a.Env)
	for _, field := range []*string{&a.Run, &a.Type, &a.Keys, &a.Text, &a.Write, &a.Remove, &a.Dir} {
		*field = change(*field)
	}
	for _, list := range [][]string{a.Start, a.Env} {
		for i := range list {
			list[i] = change(list[i])
		}
	}
	return a
}

// placeholder stands for a value in a solution shown before the value exists.
func placeholder(name string) string {
	if strings.Contains(name, "pid") {
		return "PID"
	}
	return "ID"
}
