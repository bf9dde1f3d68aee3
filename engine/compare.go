package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// maxOutput is how much of the end of an action's output a Difference quotes.
const maxOutput = 2000

// trace is what came of one action in a replay.
type trace struct {
	output string
	// exit is nil unless the action is a line that came back to the prompt.
	exit *int
}

// tracer gathers what each action of a replay prints, and how each line ends.
// The scene's mutex guards it.
type tracer struct {
	world *world.World
	// all has one element for each action that has been started.
	all []trace
	// open holds, for each terminal, the actions since its last line, and line
	// the one whose exit status is still to come.
	open map[string][]openAction
	line map[string]int
}

type openAction struct{ index, mark int }

func newTracer(w *world.World) *tracer {
	return &tracer{world: w, open: map[string][]openAction{}, line: map[string]int{}}
}

// begin is called as an action is about to be done.
func (t *tracer) begin(a labs.Action) {
	index := len(t.all)
	t.all = append(t.all, trace{})
	// A long dialogue with one program is closed in parts, to bound the work.
	if a.Run != "" || len(t.open[a.In]) >= 8 {
		t.collect(a.In)
	}
	if a.Run != "" {
		t.line[a.In] = index
	}
	t.open[a.In] = append(t.open[a.In], openAction{index, t.world.Printed(a.In)})
}

func (t *tracer) observe(e world.Event, snap world.Snapshot) {
	if index, waiting := t.line[e.Terminal]; waiting && e.Kind == world.Prompted {
		t.all[index].exit = new(snap.Terminals[e.Terminal].Status)
		delete(t.line, e.Terminal)
	}
}

func (t *tracer) collect(terminal string) {
	for _, a := range t.open[terminal] {
		text := []rune(strings.TrimSpace(t.world.TranscriptFrom(terminal, a.mark)))
		t.all[a.index].output = string(text[max(0, len(text)-maxOutput):])
	}
	delete(t.open, terminal)
}

func (t *tracer) finish() []trace {
	for terminal := range t.open {
		t.collect(terminal)
	}
	return t.all
}

// compare returns nil unless a replay earned less than the learner saw. failed
// is the number of the action that the replay could not do, or 0.
func compare(attempt Attempt, replayed Status, got []trace, failed int) *Difference {
	d := &Difference{}
	var lost *Claim
	for _, step := range replayed.Steps {
		if i := slices.IndexFunc(attempt.Seen, func(c Claim) bool { return c.Step == step.ID }); i >= 0 {
			seen := min(max(attempt.Seen[i].Points, 0), step.Max)
			if d.Seen += seen; seen > step.Points {
				lost = cmp.Or(lost, &attempt.Seen[i])
			}
		}
	}
	if d.Seen <= replayed.Points() {
		return nil
	}
	d.Action, d.Why = min(max(lost.Action, 1), len(attempt.Actions)), fmt.Sprintf("the step %s passed here for the learner, and not in the replay", lost.Step)
	if failed > 0 && failed <= d.Action {
		d.Action, d.Why = failed, "the replay could not do it"
	}
	for i, replayed := range got[:min(d.Action, len(got))] {
		if seen := attempt.Actions[i].Exit; seen != nil && replayed.exit != nil && *seen != *replayed.exit {
			d.Action, d.Why = i+1, fmt.Sprintf("it exited %d for the learner, and %d in the replay", *seen, *replayed.exit)
			break
		}
	}
	if d.Action > 0 {
		d.Text = fmt.Sprintf("%.500s", attempt.Actions[d.Action-1])
	}
	if d.Action > 0 && d.Action <= len(got) {
		d.Output = got[d.Action-1].output
	}
	return d
}

// notFound matches how bash and sh say that there is no such program.
var notFound = regexp.MustCompile(`(?m): (\w[\w.+-]*): (?:command )?not found$`)

// hiddenProgram returns an error if a replay lacked a program that this machine
// has, but not where a sandbox can see it. That is no fault of the learner's.
func hiddenProgram(output string) error {
	for _, match := range notFound.FindAllStringSubmatch(output, -1) {
		if name := match[1]; world.Finds(name, false) && !world.Finds(name, true) {
			return fmt.Errorf("the replay needs %s, which this machine keeps where the sandbox cannot see it; install it from the system's packages", name)
		}
	}
	return nil
}
