package replay

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/judge"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// Limits on what one attempt records. A scene takes a few dozen actions.
const (
	maxActions = 5000
	// maxSaved bounds the contents of its files, so that it fits in a submission.
	maxSaved = 2 << 20
)

// Recorder writes down a learner's actions so that a replay can repeat them. It is
// not safe for concurrent use.
type Recorder struct {
	id      string
	refs    *References
	secrets secrets
	notices notices
	// start is the world as set up, and last as it was at the last event.
	start, last world.Snapshot
	actions     []*recorded
	// saved is the size of the files in them.
	saved int
	// running holds, for each terminal, the line that has not yet returned to the prompt.
	running map[string]*recorded
	// passed holds, for each step, how many actions there were when it passed.
	passed map[string]int
}

// recorded is an action, with what is needed to finish the record later.
type recorded struct {
	labs.Action
	// typed is the length of its text as typed, before references were put in.
	typed int
	// needed, if set, says whether it is kept.
	needed func() bool
	// dropped is set once another action has taken its place.
	dropped bool
}

func (a *recorded) kept() bool { return !a.dropped && (a.needed == nil || a.needed()) }

// NewRecorder begins a record of the world as set-up left it. labText returns
// what LabText does.
func NewRecorder(refs *References, labText func() string, start world.Snapshot) *Recorder {
	return &Recorder{
		id: rand.Text()[:12], refs: refs, secrets: secrets{labText: labText}, start: start, last: start,
		running: map[string]*recorded{}, passed: map[string]int{},
	}
}

// RecordEffects records the effects that came to light with an event, such as saved files.
// They happened before the event itself.
func (r *Recorder) RecordEffects(e world.Event, snap world.Snapshot) {
	for _, effect := range e.Effects {
		r.addEffect(effect, snap)
	}
	for _, gap := range e.Gaps {
		r.notices.add(gap.Code, gap.Subject)
	}
	r.last = snap
}

// RecordAction records the event itself. Call it after the snapshot has been
// judged, since the snapshot shows the world before the action.
func (r *Recorder) RecordAction(e world.Event, snap world.Snapshot) {
	switch {
	case !IsLearners(e.Terminal):
	case e.Kind == world.Prompted:
		r.retract(e.Terminal, e.Unread)
		if line := r.running[e.Terminal]; line != nil {
			line.Exit = new(snap.Terminals[e.Terminal].Status)
			delete(r.running, e.Terminal)
		}
	case e.Kind != world.Acted:
	case e.Secret != "":
		r.add(labs.Action{In: e.Terminal, Type: r.hideTyped(e.Secret, snap)}, snap).typed = len(e.Secret)
	case e.Action.Run != "":
		// In a sandbox, a line sees what its replay will, and a notice would give away which paths the machine has.
		if !r.refs.world.Sandboxed() {
			r.notices.checkPaths(e.Action.Run, r.refs.fixed["home"])
		}
		r.running[e.Terminal] = r.add(e.Action, snap)
	default:
		r.add(e.Action, snap)
	}
}

// RecordAnswer records an answer, with the place from 1 of the option that it chose.
func (r *Recorder) RecordAnswer(id, text string, place int, snap world.Snapshot) {
	r.add(labs.Action{Answer: id, Text: text, Option: place}, snap)
}

// Notices returns what could not be recorded, oldest first. It must not be changed.
func (r *Recorder) Notices() []Notice { return r.notices.all }

// HideSecrets replaces the passwords that have been typed, wherever a text has them.
func (r *Recorder) HideSecrets(text string) string { return r.secrets.hide(text) }

// hideTyped returns what to record for a line that was typed at a password prompt. One of the
// run's own values is kept, since it will be recorded as a reference.
func (r *Recorder) hideTyped(line string, snap world.Snapshot) string {
	if wholeReference.MatchString(r.refs.toReferences(line, snap.Facts, false)) {
		return line
	}
	return r.secrets.learn(line, nil)
}

func (r *Recorder) addEffect(e world.Effect, snap world.Snapshot) {
	a := e.Action
	if e.Secret {
		a.Type = r.hideTyped(a.Type, snap)
	}
	for _, value := range e.Unseen {
		if len(value) >= minHidden && r.refs.toReferences(value, snap.Facts, false) == value {
			r.secrets.learn(value, e.Needed)
		}
	}
	switch size := len(a.Text) + len(a.Data); {
	case len(a.StandIns) > 0:
		r.noteStandIns(a.In, a.StandIns)
	case a.OnlyWaits():
	case len(a.Data) > 0 && r.secrets.anyTyped():
		r.notices.add(secretInFile, a.Write)
	case r.saved+size > maxSaved:
		r.notices.add(tooMuchSaved, a.Write)
	default:
		r.supersede(a)
		r.saved += size
		if e.New {
			r.refs.noteWritten(a.Write)
		}
		// The replay waits for the world as it was before the effect.
		r.add(a, world.Snapshot{Facts: snap.Facts, Terminals: r.last.Terminals, Expiring: r.last.Expiring}).needed = e.Needed
	}
}

// supersede drops the last action if it only wrote an earlier draft of the same
// file, as an editor that saves by itself does, and no step passed on that draft.
func (r *Recorder) supersede(a labs.Action) {
	n := len(r.actions)
	if n == 0 || a.Write == "" || slices.Contains(slices.Collect(maps.Values(r.passed)), n) {
		return
	}
	if last := r.actions[n-1]; last.Write == a.Write && last.Under == a.Under && slices.Equal(last.After, r.moments(r.last)) {
		r.saved -= last.typed
		r.actions = r.actions[:n-1]
	}
}

// noteStandIns adds programs to the line that started them.
func (r *Recorder) noteStandIns(terminal string, programs []string) {
	for _, a := range slices.Backward(r.actions) {
		if a.In == terminal && a.To == "" && (a.Run != "" || a.Type != "" || a.Press == "enter") {
			a.StandIns = slices.Concat(a.StandIns, programs)
			return
		}
	}
}

// add records an action that was taken when the world was as in snap.
func (r *Recorder) add(a labs.Action, snap world.Snapshot) *recorded {
	added := &recorded{typed: len(a.Type) + len(a.Text) + len(a.Data)}
	if len(r.actions) >= maxActions {
		r.notices.add(tooManyActions, "")
		return added
	}
	added.Action = rewrite(a, func(text string) string {
		return r.refs.toReferences(r.secrets.hide(strings.ToValidUTF8(text, "\uFFFD")), snap.Facts, a.Answer != "")
	})
	added.After, added.Locks = r.moments(snap), lockMoments(snap)
	for i, m := range added.After {
		// The terminal only looks busy because bash is running the hook that reports this
		// line. It was at its prompt.
		if a.Run != "" && m.In == a.In && (m.At == world.AtBusy || m.At == world.AtInput) {
			added.After[i].At = world.AtShell
		}
	}
	r.actions = append(r.actions, added)
	return added
}

// moments says where each terminal is. It leaves out a hidden one that has
// been idle since set-up.
func (r *Recorder) moments(snap world.Snapshot) []labs.Moment {
	var all []labs.Moment
	for _, name := range slices.Sorted(maps.Keys(snap.Terminals)) {
		t := snap.Terminals[name]
		if IsLearners(name) || t != r.start.Terminals[name] {
			all = append(all, labs.Moment{In: name, At: t.At, Started: t.Started, Ended: t.Ended})
		}
	}
	return all
}

// retract drops the last lines that were typed for a program, if it ended without reading
// them. unread is their size in bytes. The shell reads them next, and they are then recorded
// as its own lines.
func (r *Recorder) retract(terminal string, unread int) {
	for _, a := range slices.Backward(r.actions) {
		switch {
		case a.In != terminal || !a.kept():
		case unread <= 0 || a.Type == "" && a.Press != "enter":
			return
		default:
			unread, a.dropped = unread-a.typed-1, true
		}
	}
}

// NotePassed remembers how far the record had got when each step passed.
func (r *Recorder) NotePassed(steps []judge.StepStatus) {
	for _, step := range steps {
		if _, known := r.passed[step.ID]; step.Passed && !known {
			r.passed[step.ID] = len(r.actions)
		}
	}
}

// Fill completes an attempt. Its actions end with a wait, so that a replay gets
// as far as the learner did.
func (r *Recorder) Fill(attempt *Attempt, steps []judge.StepStatus, snap world.Snapshot) {
	attempt.ID = r.id
	// keptBefore[n] is how many of the first n actions are kept.
	keptBefore := []int{0}
	for _, a := range r.actions {
		if a.kept() {
			// A secret may have been typed openly before it was known to be one.
			attempt.Actions = append(attempt.Actions, rewrite(a.Action, r.secrets.hide))
		}
		keptBefore = append(keptBefore, len(attempt.Actions))
	}
	attempt.Actions = append(attempt.Actions, labs.Action{After: r.moments(snap), Locks: lockMoments(snap)})
	for _, step := range steps {
		if step.Points > 0 {
			attempt.Seen = append(attempt.Seen, Claim{step.ID, step.Points, keptBefore[r.passed[step.ID]]})
		}
	}
}
