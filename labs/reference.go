package labs

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/internal/backends"
)

// scope holds the {{references}} that can have a value in a scene: the
// properties of each subject. Those with no dot are under "".
type scope map[string][]string

var (
	// counted matches the references whose number only a run can check.
	counted = regexp.MustCompile(`^(pid\.[\w.-]+|minted)\.[1-9]\d*$`)
	// commandID is a terminal's name and a command's number in it.
	commandID = regexp.MustCompile(`^([AB]|[a-z]+)[1-9]\d*$`)
)

func commandValues() []string { return []string{"exit", "pid", "lock", "shown", "before", "after"} }

func newScope(s *Scene, t Target) scope {
	names := scope{"": {"workspace", "home", "tool"}}
	for _, service := range s.Services {
		if service.When.Applies(t) {
			names["service."+service.ID] = []string{"port"}
		}
	}
	if t.Tool == NoTool {
		return names
	}
	names[""] = append(names[""], "who")
	names["backend"] = []string{"block"}
	names["lock"] = []string{"ID", "Operation", "Info", "Who", "Version", "Created", "Path", "status", "pid", "terminal"}
	names["state"] = []string{"serial", "lineage", "resources"}
	for i, state := range (&Lab{}).states(*s, t) {
		values := backends.Named(state.Backend).References
		for _, value := range values {
			names["backend"] = append(names["backend"], state.Backend+"_"+value)
		}
		if i == 0 {
			names["backend"] = slices.Insert(names["backend"], 1, values...)
		}
		if state.ID != "" {
			names["block"] = append(names["block"], state.ID)
			names["lock."+state.ID], names["state."+state.ID] = names["lock"], names["state"]
		}
	}
	for terminal := range s.terminals() {
		if names[terminal] == nil {
			names[terminal] = commandValues()
		}
	}
	return names
}

func (s *Scene) terminals() map[string]bool {
	all := map[string]bool{"A": true, "B": true}
	for _, actions := range s.actionLists() {
		for i := range actions {
			all[cmp.Or(actions[i].In, "setup")] = true
		}
	}
	return all
}

// actionLists returns every list of actions in the scene, without copying any.
func (s *Scene) actionLists() [][]Action {
	all := [][]Action{s.Setup}
	for _, cue := range s.Cues {
		all = append(all, cue.Do)
	}
	for _, step := range s.Steps {
		all = append(all, step.Solution)
		for _, way := range step.Also {
			all = append(all, way.Do)
		}
		for _, trap := range step.Traps {
			all = append(all, trap.Do)
		}
	}
	return all
}

// with adds the references to a step's checks that its answers can use, such as {{ran.exit}}.
func (s scope) with(all []Check, t Target) scope {
	names := maps.Clone(s)
	for _, c := range slices.Backward(all) {
		switch {
		case !c.When.Applies(t) || c.ID == "" || c.ID == "lock" || c.ID == "state":
		case c.Shell != nil:
			names[c.ID] = []string{"output"}
		case c.Ran != nil || c.Running != nil || c.Lock != nil:
			names[c.ID] = commandValues()
		}
	}
	return names
}

// lacks says why a reference can have no value, or "" if it can have one.
func (s scope) lacks(name, where string) string {
	dot := strings.LastIndexByte(name, '.')
	subject, property := name[:max(dot, 0)], name[dot+1:]
	if m := commandID.FindStringSubmatch(subject); m != nil && s[subject] == nil && slices.Equal(s[m[1]], commandValues()) {
		subject = m[1]
	}
	switch known, ok := s[subject]; {
	case slices.Contains(known, property) || counted.MatchString(name):
		return ""
	case subject == "" && s[name] != nil:
		return fmt.Sprintf("is only half a reference; write one such as {{%s.%s}}", name, s[name][0])
	case subject == "" && nearest(name, known) == "":
		return "is no reference; if it is meant as text, write {{braces}} in place of its {{"
	case strings.HasPrefix(name, "pid.") || subject == "minted":
		return "needs a number from 1, as in {{pid.sleep.1}} or {{minted.1}}"
	case !ok && (subject == "service" || strings.HasPrefix(subject, "service.")):
		return "names no service of this scene; write {{service.ID.port}}, with an id from under services"
	case !ok && s["lock"] == nil:
		return "has no value in a lab whose tool is none; remove it"
	case !ok:
		return fmt.Sprintf("measures nothing in this %s; %s", where, suggest(subject, slices.Sorted(maps.Keys(s))[1:]))
	default:
		return "has no value; " + suggest(property, known)
	}
}

// references checks those in a text of a scene's action or a step's answer.
func (v validator) references(text *string, where string) {
	if v.names == nil || v.swamped() {
		return
	}
	_, _ = Expand(*text, func(name string) (string, bool) {
		if v.swamped() {
			return "", true
		}
		if why := v.names.lacks(name, where); why != "" {
			if strings.HasPrefix(name, "backend.") {
				why = strings.Replace(why, ";", " on "+v.target.Backend+";", 1)
			}
			v.problem(v.lines[text], "{{%.60s}} %s", name, why)
		}
		return "", true
	})
}
