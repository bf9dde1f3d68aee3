package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/statelabs/statelabs/internal/backends"
)

// every is the word that --backend, and sometimes --tool, takes for all of them.
const every = "all"

// fitting opens the labs, and calls fit to choose each one's targets. It fails if a
// lab that the user named does not fit. Others that do not, such as a course's, are left out.
func fitting(names []string, fit func(namedLab) ([]selection, error)) ([]selection, error) {
	opened, err := openLabs(names)
	if err != nil {
		return nil, err
	}
	var all []selection
	var misfit error
	for _, n := range opened {
		found, err := fit(n)
		if err != nil && slices.Contains(names, n.name) {
			return nil, err
		}
		if misfit == nil {
			misfit = err
		}
		all = append(all, found...)
	}
	if len(all) == 0 {
		return nil, misfit
	}
	return all, nil
}

// targetsOf returns the lab on each target that the flags name. Where a flag is
// "all", it skips a backend that a tool does not have.
func (f targetFlags) targetsOf(n namedLab) ([]selection, error) {
	expand := func(word string, all []string) []string {
		if word == every {
			return all
		}
		return []string{word}
	}
	var all []selection
	var unsupported error
	for _, tool := range expand(f.tool, n.lab.Tools) {
		for _, backend := range expand(f.backend, n.lab.Backends) {
			switch s, err := n.on(targetFlags{backend, tool}); {
			case err == nil:
				all = append(all, s)
			case backends.Lacks(tool, backend):
				unsupported = cmp.Or(unsupported, err)
			default:
				return nil, err
			}
		}
	}
	if len(all) == 0 {
		return nil, unsupported
	}
	return all, nil
}

// scope returns the labs and targets that doctor and install are asked about.
func scope(names []string, target targetFlags, machine machineFlags) ([]selection, error) {
	all, err := fitting(names, target.targetsOf)
	if err == nil && machine.pinsTool() && slices.ContainsFunc(all, func(s selection) bool { return s.target.Tool != all[0].target.Tool }) {
		return nil, badInput{errors.New("--tool-path and --tool-version are for one tool; name it with --tool")}
	}
	return all, err
}
