package checks

import (
	"maps"
	"slices"
	"strings"
)

// StateIs describes the stored state.
type StateIs struct {
	Of       string            `yaml:"of" doc:"The state's ID. The default is the first."`
	Exists   *bool             `yaml:"exists" doc:"Whether a readable state is stored."`
	Has      []string          `yaml:"has" doc:"Resource addresses that are all in it."`
	Lacks    []string          `yaml:"lacks" doc:"Resource addresses that are not in it."`
	Outputs  map[string]string `yaml:"outputs" doc:"Outputs and their values."`
	Readable *bool             `yaml:"readable" doc:"False for one that is stored, but encrypted or damaged."`
	Contains []string          `yaml:"contains" doc:"Texts that are all in what is stored."`
	Omits    []string          `yaml:"omits" doc:"Texts that are not in what is stored."`
}

const (
	stateStored        Code = "state.stored"
	stateReadable      Code = "state.readable"
	stateAbsent        Code = "state.absent"
	stateUnreadable    Code = "state.unreadable"
	stateLacksText     Code = "state.lacks_text"
	stateHasText       Code = "state.has_text"
	stateLacksResource Code = "state.lacks_resource"
	stateHasResource   Code = "state.has_resource"
	stateOutput        Code = "state.output"
)

func (w *StateIs) test(f Facts, _ int) Verdict {
	s, which := f.State(w.Of), Values{State: w.Of}
	switch wantUnreadable := isFalse(w.Readable); {
	case isFalse(w.Exists) && s.Exists:
		return fail(stateStored, which)
	case isFalse(w.Exists):
		return pass()
	case wantUnreadable && s.Exists:
		return fail(stateReadable, which)
	case wantUnreadable && s.Text == "":
		return fail(stateAbsent, which)
	case !wantUnreadable && !s.Exists:
		return fail(stateUnreadable, which)
	}
	if v := judgeText(s.Text, w.Contains, w.Omits, stateLacksText, stateHasText, which); !v.Passed {
		return v
	}
	for _, address := range w.Has {
		if !slices.Contains(s.Resources, address) {
			return fail(stateLacksResource, Values{State: w.Of, Subject: address})
		}
	}
	for _, address := range w.Lacks {
		if slices.Contains(s.Resources, address) {
			return fail(stateHasResource, Values{State: w.Of, Subject: address})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.Outputs)) {
		if got := s.Outputs[name]; got != w.Outputs[name] {
			return fail(stateOutput, Values{State: w.Of, Subject: name, Want: w.Outputs[name], Got: got})
		}
	}
	return pass()
}

// FileIs describes a file in the workspace.
type FileIs struct {
	Path     string   `yaml:"path" required:"true" doc:"The file, relative to the workspace."`
	Exists   *bool    `yaml:"exists" doc:"Whether it exists. The default is true."`
	Contains []string `yaml:"contains" doc:"Texts that are all in it."`
	Omits    []string `yaml:"omits" doc:"Texts that are not in it."`
}

const (
	fileExists    Code = "file.exists"
	fileAbsent    Code = "file.absent"
	fileLacksText Code = "file.lacks_text"
	fileHasText   Code = "file.has_text"
)

func (w *FileIs) test(f Facts, _ int) Verdict {
	text, exists := f.Files[w.Path]
	which := Values{Subject: w.Path}
	switch {
	case isFalse(w.Exists) && exists:
		return fail(fileExists, which)
	case isFalse(w.Exists):
		return pass()
	case !exists:
		return fail(fileAbsent, which)
	}
	return judgeText(text, w.Contains, w.Omits, fileLacksText, fileHasText, which)
}

// judgeText fails with the code lacks if a wanted part is not in the text, and
// with the code has if an unwanted one is. It adds that part to the values.
func judgeText(text string, wanted, unwanted []string, lacks, has Code, v Values) Verdict {
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			v.Want = part
			return fail(lacks, v)
		}
	}
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			v.Got = part
			return fail(has, v)
		}
	}
	return pass()
}
