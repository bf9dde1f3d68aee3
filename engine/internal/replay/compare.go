package replay

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/statelabs/statelabs/engine/internal/judge"
	"github.com/statelabs/statelabs/engine/internal/world"
)

// compare returns nil unless a replay earned less than the learner saw. failed
// is the number of the action that the replay could not do, or 0.
func compare(attempt Attempt, replayed []judge.StepStatus, got []trace, failed int) *Difference {
	d := &Difference{}
	var lost *Claim
	earned := 0
	for _, step := range replayed {
		earned += step.Points
		if i := slices.IndexFunc(attempt.Seen, func(c Claim) bool { return c.Step == step.ID }); i >= 0 {
			seen := min(max(attempt.Seen[i].Points, 0), step.Max)
			if d.Seen += seen; seen > step.Points {
				lost = cmp.Or(lost, &attempt.Seen[i])
			}
		}
	}
	if d.Seen <= earned {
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

// HiddenProgram returns an error if a replay lacked a program that this machine
// has, but not where a sandbox can see it. That is no fault of the learner's.
func HiddenProgram(output string) error {
	for _, match := range notFound.FindAllStringSubmatch(output, -1) {
		if name := match[1]; world.Finds(name, false) && !world.Finds(name, true) {
			return fmt.Errorf("the replay needs %s, which this machine keeps where the sandbox cannot see it; install it from the system's packages", name)
		}
	}
	return nil
}
