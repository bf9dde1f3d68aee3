package checks

import (
	"maps"
	"slices"
)

// Objects holds the practice cloud's objects by TYPE.NAME, each with its settings.
type Objects map[string]map[string]string

// Match is one object, as the cloud and the states have it.
type Match struct {
	Name             string
	InCloud, InState bool
	// Drifted names the settings on which the two disagree.
	Drifted []string
}

// Compare compares the cloud with the states that have these IDs, or with all
// of them. The result is sorted by name.
func (f Facts) Compare(ids ...string) []Match {
	found := map[string]Match{}
	for name := range f.Cloud {
		found[name] = Match{Name: name, InCloud: true}
	}
	for _, state := range f.States {
		if len(ids) > 0 && !slices.Contains(ids, state.ID) {
			continue
		}
		for name, recorded := range state.Objects {
			m := found[name]
			m.Name, m.InState = name, true
			for _, setting := range slices.Sorted(maps.Keys(recorded)) {
				if m.InCloud && recorded[setting] != f.Cloud[name][setting] && !slices.Contains(m.Drifted, setting) {
					m.Drifted = append(m.Drifted, setting)
				}
			}
			found[name] = m
		}
	}
	var all []Match
	for _, name := range slices.Sorted(maps.Keys(found)) {
		all = append(all, found[name])
	}
	return all
}

// agreement passes if the cloud and the state agree about the object.
func (m Match) agreement() Verdict {
	switch {
	case !m.InState:
		return fail(onlyInCloud, Values{Subject: m.Name})
	case !m.InCloud:
		return fail(onlyInState, Values{Subject: m.Name})
	case len(m.Drifted) > 0:
		return fail(cloudDrifted, Values{Subject: m.Name, Part: m.Drifted[0]})
	}
	return pass()
}

// CloudIs describes the practice cloud.
type CloudIs struct {
	Of        []string          `yaml:"of" doc:"The states to compare it with. The default is all of the scene's."`
	Has       []string          `yaml:"has" doc:"Objects, as TYPE.NAME, that all exist."`
	Lacks     []string          `yaml:"lacks" doc:"Objects that do not exist."`
	Values    map[string]string `yaml:"values" doc:"Settings, as TYPE.NAME.SETTING, and their values."`
	Untracked []string          `yaml:"untracked" doc:"Objects that exist and are in no state."`
	InSync    *bool             `yaml:"in_sync" doc:"Whether the states hold the same objects with the same settings."`
}

const (
	cloudLacks   Code = "cloud.lacks"
	cloudHas     Code = "cloud.has"
	cloudValue   Code = "cloud.value"
	cloudTracked Code = "cloud.tracked"
	cloudInSync  Code = "cloud.in_sync"
	onlyInCloud  Code = "cloud.only_in_cloud"
	onlyInState  Code = "cloud.only_in_state"
	cloudDrifted Code = "cloud.drifted"
)

func (w *CloudIs) test(f Facts, _ int) Verdict {
	for _, name := range slices.Concat(w.Has, w.Untracked) {
		if f.Cloud[name] == nil {
			return fail(cloudLacks, Values{Subject: name})
		}
	}
	for _, name := range w.Lacks {
		if f.Cloud[name] != nil {
			return fail(cloudHas, Values{Subject: name})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(w.Values)) {
		name, setting := cutLast(path)
		switch got := f.Cloud[name][setting]; {
		case f.Cloud[name] == nil:
			return fail(cloudLacks, Values{Subject: name})
		case got != w.Values[path]:
			return fail(cloudValue, Values{Subject: name, Part: setting, Want: w.Values[path], Got: got})
		}
	}
	inSync := pass()
	for _, m := range f.Compare(w.Of...) {
		if m.InState && slices.Contains(w.Untracked, m.Name) {
			return fail(cloudTracked, Values{Subject: m.Name})
		}
		if inSync.Passed {
			inSync = m.agreement()
		}
	}
	switch {
	case isTrue(w.InSync):
		return inSync
	case isFalse(w.InSync) && inSync.Passed:
		return fail(cloudInSync, Values{})
	}
	return pass()
}
