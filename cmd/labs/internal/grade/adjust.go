package grade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/labs"
)

// CheckCorrections returns an error for the first correction that gives a step
// of these labs more than it is worth.
func CheckCorrections(all []Correction, graded []*labs.Lab) error {
	for _, c := range all {
		most := 0
		for _, lab := range graded {
			for _, scene := range lab.Scenes {
				for _, step := range scene.Steps {
					if lab.ID == c.Lab && c.isFor(scene.ID, step.ID) {
						most = max(most, step.Points)
					}
				}
			}
		}
		if most > 0 && c.Points > most {
			return c.rowError(tooManyPoints(c, most))
		}
	}
	return nil
}

func tooManyPoints(c Correction, most int) error {
	return fmt.Errorf("%s cannot earn %d points; give from 0 to %d", c.path(), c.Points, most)
}

// isFor reports whether the correction names this step.
func (c Correction) isFor(scene, step string) bool {
	return c.Step == step && (c.Scene == "" || c.Scene == scene)
}

func (c Correction) path() string { return strings.TrimPrefix(c.Scene+"/"+c.Step, "/") }

// Adjust applies corrections to the results, and returns a RowError for each
// one that it could not. Applying the same ones again changes nothing.
//
// In a shard, elsewhere lists the other shards' files. Their learners' names are read
// from found, so that every shard takes a correction to mean the same file.
func (s *Spool) Adjust(all []Correction, elsewhere []string, found *submission.Found) (unused []RowError, _ error) {
	entries := s.index()
	class := newFileIndex(entries, elsewhere, found)
	byFile := map[string][]Correction{}
	for _, c := range all {
		if file, err := class.find(c); err != nil {
			unused = append(unused, c.rowError(err))
		} else if _, here := entries[file]; here {
			byFile[file] = append(byFile[file], c)
		}
	}
	minScore := s.Summary().MinScore
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		r, err := s.read(file, entries[file])
		if err != nil {
			return nil, err
		}
		unused = append(unused, r.adjust(byFile[file], minScore)...)
		if err := s.put(r, true); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(unused, func(a, b RowError) int { return cmp.Compare(a.Line, b.Line) })
	return unused, nil
}

// adjust applies one result's corrections. Of two that disagree, it applies neither.
func (r *Result) adjust(all []Correction, minScore float64) (unused []RowError) {
	byStep := map[*Step][]Correction{}
	for _, c := range all {
		if step, err := r.stepFor(c); err != nil {
			unused = append(unused, c.rowError(err))
		} else {
			byStep[step] = append(byStep[step], c)
		}
	}
	adjusted := false
	for step, rows := range byStep {
		first := rows[0]
		if i := slices.IndexFunc(rows, func(c Correction) bool { return c.Points != first.Points }); i >= 0 {
			unused = append(unused, first.rowError(conflict(rows[i])), rows[i].rowError(conflict(first)))
			continue
		}
		if step.Adjusted == nil {
			step.Adjusted = &Adjustment{Replayed: step.Points}
		}
		step.Points, step.Adjusted.Reason, adjusted = first.Points, first.Reason, true
	}
	if adjusted {
		r.total(minScore)
		if !slices.Contains(r.Flags, Adjusted) {
			r.Flags = append(r.Flags, Adjusted)
		}
	}
	return unused
}

func (r *Result) stepFor(c Correction) (*Step, error) {
	if r.Outcome == Invalid || r.Outcome == Unchecked {
		return nil, fmt.Errorf("%s is %s, so it has no steps to correct; mend that, and grade it again", r.File, r.Outcome)
	}
	var found *Step
	var paths []string
	for _, scene := range r.Scenes {
		for i, step := range scene.Steps {
			if c.isFor(scene.ID, step.ID) {
				found, paths = &scene.Steps[i], append(paths, scene.ID+"/"+step.ID)
			}
		}
	}
	switch {
	case found == nil:
		return nil, fmt.Errorf("%s is not marked on a step %.100q; copy the step from the header of the csv report", r.File, c.path())
	case len(paths) > 1:
		return nil, fmt.Errorf("the step %s could be %s; give one of those", c.Step, strings.Join(paths, " or "))
	case c.Points > found.Max:
		return nil, tooManyPoints(c, found.Max)
	}
	return found, nil
}
