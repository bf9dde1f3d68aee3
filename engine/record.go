package engine

import (
	"bytes"
	"crypto/rand"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/statelabs/statelabs/engine/internal/workspace"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// Limits on what one attempt records. A scene takes a few dozen actions.
const (
	maxActions = 5000
	maxEdit    = 256 << 10
)

// recorder writes down a learner's actions so that a replay can repeat them.
type recorder struct {
	world   *world.World
	names   *names
	start   world.Snapshot
	actions []recorded
	// suspending holds the terminals whose editor has had a Ctrl-Z that may
	// yet turn out to have done nothing.
	suspending map[string]bool

	files workspace.Listing
	// editing and terraforming say what may have changed files since the last
	// listing.
	editing, terraforming bool
	// editors holds the terminals that have had an editor open since then.
	editors map[string]bool
	// commands counts the Terraform commands seen so far.
	commands int
	id       string
	passed   map[string]int
}

// recorded is an action, and the length of its line before that held references.
type recorded struct {
	labs.Action
	typed int
}

func newRecorder(w *world.World, n *names, start world.Snapshot) *recorder {
	return &recorder{
		world: w, names: n, start: start, files: w.Files.List(), commands: len(start.Facts.Commands),
		id: rand.Text()[:12], passed: map[string]int{}, suspending: map[string]bool{}, editors: map[string]bool{},
	}
}

func (r *recorder) observe(e world.Event, snap world.Snapshot) {
	// In `vim FILE && terraform plan`, the plan has touched nothing as it starts.
	followsEdit := len(snap.Facts.Commands) > r.commands && r.editors[e.Terminal]
	r.commands = len(snap.Facts.Commands)
	r.terraforming = r.terraforming || !followsEdit && (e.Kind == world.Recorded || snap.Moving())
	r.noteEditors(snap)
	switch e.Kind {
	case world.Looked:
		return
	case world.Prompted:
		r.retract(e.Terminal, e.Unread)
		for i, a := range slices.Backward(r.actions) {
			if a.In == e.Terminal && a.Run != "" {
				if a.Exit == nil {
					r.actions[i].Exit = new(snap.Terminals[a.In].Status)
				}
				break
			}
		}
	}
	r.confirmSuspension(e.Terminal)
	r.recordEdits(snap, e.Kind == world.Acted)
	if e.Kind == world.Acted && slices.Contains(learnerTerminals, e.Terminal) {
		r.add(e.Action, snap)
		r.suspending[e.Terminal] = e.Action.Press == "ctrl-z" && snap.Terminals[e.Terminal].At == world.AtEditor
	}
}

func (r *recorder) noteEditors(snap world.Snapshot) {
	for name, t := range snap.Terminals {
		if t.At == world.AtEditor {
			r.editors[name] = true
		}
	}
}

// confirmSuspension forgets a Ctrl-Z that did not stop the editor, as in nano
// or vim's insert mode. It would stop the editor's stand-in.
func (r *recorder) confirmSuspension(terminal string) {
	if !r.suspending[terminal] {
		return
	}
	delete(r.suspending, terminal)
	for i, a := range slices.Backward(r.actions) {
		if a.In == terminal {
			if a.Press == "ctrl-z" && !r.world.EditorStopped(terminal) {
				r.actions = slices.Delete(r.actions, i, i+1)
			}
			return
		}
	}
}

func (r *recorder) add(a labs.Action, snap world.Snapshot) {
	if len(r.actions) >= maxActions {
		return
	}
	typed := len(a.Type)
	for _, field := range []*string{&a.Run, &a.Type, &a.Keys, &a.Text} {
		*field = r.names.abstract(strings.ToValidUTF8(*field, "\uFFFD"), snap.Facts, a.Answer != "")
	}
	if a.Write == "" && a.Remove == "" {
		a.After = r.moments(snap)
	}
	for i, m := range a.After {
		// Bash is running the hook, on its way from its prompt to the line.
		if a.Run != "" && m.In == a.In && (m.At == world.AtBusy || m.At == world.AtInput) {
			a.After[i].At = world.AtShell
		}
	}
	r.actions = append(r.actions, recorded{a, typed})
}

// moments says where each terminal is. It leaves out a hidden one that has
// been idle since set-up.
func (r *recorder) moments(snap world.Snapshot) []labs.Moment {
	var all []labs.Moment
	for _, name := range slices.Sorted(maps.Keys(snap.Terminals)) {
		t := snap.Terminals[name]
		if slices.Contains(learnerTerminals, name) || t != r.start.Terminals[name] {
			all = append(all, labs.Moment{In: name, At: t.At, Started: t.Started, Ended: t.Ended})
		}
	}
	return all
}

// actionsUpTo ends with a wait, so that a replay gets as far as the learner did.
func (r *recorder) actionsUpTo(snap world.Snapshot) []labs.Action {
	all := make([]labs.Action, 0, len(r.actions)+1)
	for _, a := range r.actions {
		all = append(all, a.Action)
	}
	return append(all, labs.Action{After: r.moments(snap)})
}

// retract forgets lines that a program never read. The shell reads them next,
// and they are recorded again as its lines.
func (r *recorder) retract(terminal string, unread int) {
	for i := len(r.actions) - 1; i >= 0 && unread > 0; i-- {
		a := r.actions[i]
		if a.In != terminal {
			continue
		}
		if a.Type == "" && a.Press != "enter" {
			return
		}
		unread -= a.typed + 1
		r.actions = slices.Delete(r.actions, i, i+1)
	}
}

// recordEdits stores the files that an editor changed. What commands changed
// is left out, because the replay runs those commands and its files must be
// its own. Between commands, source files count too: an editor outside the lab
// may have saved them.
func (r *recorder) recordEdits(snap world.Snapshot, betweenCommands bool) {
	editing := r.world.TakeEdited() || r.editing
	files := r.world.Files.List()
	for _, name := range files.Changed(r.files) {
		if isScratch(name) || r.terraforming && isTerraforms(name) || !editing && (!betweenCommands || !isSource(name)) {
			continue
		}
		data, exists := r.world.Files.Read(name, maxEdit+1)
		switch {
		case !exists:
			r.add(labs.Action{Remove: name}, snap)
		case len(data) <= maxEdit && utf8.Valid(data) && !bytes.ContainsRune(data, 0):
			r.add(labs.Action{Write: name, Text: string(data)}, snap)
		}
	}
	r.files, r.terraforming, r.editors = files, snap.Moving(), map[string]bool{}
	r.noteEditors(snap)
	r.editing = len(r.editors) > 0
}

func isScratch(name string) bool {
	return strings.HasSuffix(name, "~") || strings.HasPrefix(path.Ext(name), ".sw") || !utf8.ValidString(name)
}

func isTerraforms(name string) bool {
	return strings.Contains(name, ".tfstate") || strings.Contains(name, ".lock.")
}

func isSource(name string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".tfvars", ".tfbackend", ".yml", ".yaml", ".sh", ".gitignore"}, path.Ext(name))
}

func (r *recorder) notePassed(status Status, acting bool) {
	for _, step := range status.Steps {
		if _, known := r.passed[step.ID]; step.Passed && !known {
			if r.passed[step.ID] = len(r.actions); acting {
				r.passed[step.ID]--
			}
		}
	}
}

func (r *recorder) fill(a *Attempt, status Status, snap world.Snapshot) {
	a.ID, a.Actions = r.id, r.actionsUpTo(snap)
	for _, step := range status.Steps {
		if step.Points > 0 {
			a.Seen = append(a.Seen, Claim{step.ID, step.Points, r.passed[step.ID]})
		}
	}
}
