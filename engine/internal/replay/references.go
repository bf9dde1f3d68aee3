package replay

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

// References translates between the values that differ from run to run, such as
// lock IDs, pids and paths, and the {{references}} that stand for them.
type References struct {
	world *world.World
	// fixed holds the values that last as long as the scene.
	fixed map[string]string
	// who is the user and host, as Terraform last wrote them in a lock.
	who string
	// written holds the files with a number in their name that edits have made.
	written []string
}

// NewReferences is given the values that last as long as the scene, by name.
func NewReferences(w *world.World, fixed map[string]string) *References {
	return &References{world: w, fixed: fixed}
}

// Learn remembers the lock's Who, which the facts show only while a lock is held.
func (r *References) Learn(f checks.Facts) {
	if lock := f.Lock(); lock.Holder.Command != "" && lock.Info.Who != "" {
		r.who = lock.Info.Who
	}
}

// Value returns what a reference stands for when the facts are f.
func (r *References) Value(name string, f checks.Facts) (string, bool) {
	if value, ok := r.fixed[name]; ok {
		return value, true
	}
	if name == "who" {
		return r.who, r.who != ""
	}
	if m := processName.FindStringSubmatch(name); m != nil {
		pids := r.world.Processes()[m[1]]
		if i, _ := strconv.Atoi(m[2]); i >= 1 && i <= len(pids) {
			return strconv.Itoa(pids[i-1]), true
		}
		return "", false
	}
	if nth, ok := strings.CutPrefix(name, "minted."); ok {
		minted := r.world.Minted()
		if i, _ := strconv.Atoi(nth); i >= 1 && i <= len(minted) {
			return minted[i-1], true
		}
	}
	if value, ok := r.generatedValue(name); ok {
		return value, true
	}
	return f.Value(name)
}

// processName is the pid of the nth oldest process with a name: pid.sleep.1.
var processName = regexp.MustCompile(`^pid\.([\w.-]+)\.(\d+)$`)

// recordable matches the references that a recorded action may hold. With the others, such as
// an exit code, a submission could answer a question by referring to the answer.
var recordable = regexp.MustCompile(`^(workspace|home|tmp|who|file\..+|commit\.\d+\.\d+|backend\.\w+|service\.[\w-]+\.port|pid\..+|minted\.\d+|lock\.([\w-]+\.)?ID|state\.([\w-]+\.)?lineage|\w+\.(pid|lock|shown))$`)

var wholeReference = regexp.MustCompile(`^\{\{[\w.-]+\}\}$`)

// minUnique is the length below which a value could be in a text by coincidence.
const minUnique = 8

// minLockID is the length of the shortest real ID, which is a generation on gcs.
const minLockID = 16

var number = regexp.MustCompile(`\b\d{4,}\b`)

// toReferences replaces this run's own values in text with references. With
// anyCase it finds them in either letter case, as an answer is judged.
func (r *References) toReferences(text string, f checks.Facts, anyCase bool) string {
	if text == "" {
		return ""
	}
	// Earlier names win, so "the lock" is preferred to the command that has it.
	refs := map[string]string{}
	offer := func(name string) {
		if value, ok := r.Value(name, f); ok && refs[value] == "" && recordable.MatchString(name) {
			refs[value] = name
		}
	}
	if len(f.Lock().Info.ID) >= minLockID {
		offer("lock.ID")
	}
	offer("lock.pid")
	for _, c := range slices.Backward(f.Commands) {
		offer(c.ID + ".lock")
		offer(c.ID + ".shown")
		offer(c.ID + ".pid")
	}
	for _, name := range append(slices.Sorted(maps.Keys(r.fixed)), "who", "state.lineage") {
		offer(name)
	}
	if r.world.IsAlias(r.who) {
		// An alias is the same in a replay, so it stays as typed. By then, {{who}} may be from
		// another lock.
		delete(refs, r.who)
	}
	for _, lock := range f.Locks {
		if len(lock.Info.ID) >= minLockID {
			offer("lock." + lock.State + ".ID")
		}
		offer("state." + lock.State + ".lineage")
	}
	for i := range r.world.Minted() {
		offer("minted." + strconv.Itoa(i+1))
	}
	if number.MatchString(text) {
		for name, pids := range r.world.Processes() {
			for i, pid := range pids {
				if ref := "pid." + name + "." + strconv.Itoa(i+1); processName.MatchString(ref) {
					refs[strconv.Itoa(pid)] = cmp.Or(refs[strconv.Itoa(pid)], ref)
				}
			}
		}
	}
	r.offerGenerated(text, refs)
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
		case len(value) >= minUnique || refs[value] == "who":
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

// Bind fills in an action's references. On an error, those without a value
// are left as they are.
func Bind(a labs.Action, value func(string) (string, bool)) (labs.Action, error) {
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

// ForShowing fills in an action's references for a person to read. A value that
// does not exist yet becomes PID or ID.
func (r *References) ForShowing(a labs.Action, f checks.Facts) labs.Action {
	a, _ = Bind(a, func(name string) (string, bool) {
		if value, _ := r.Value(name, f); value != "" {
			return value, true
		}
		if strings.Contains(name, "pid") {
			return "PID", true
		}
		return "ID", true
	})
	return a
}
