package progress

import (
	"cmp"
	"maps"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/diagram"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// Scene is the best attempt at a scene, and what is remembered of the others.
// Complete and Skipped say whether any attempt was, so both may be set.
type Scene struct {
	Attempt  engine.Attempt      `json:"attempt"`
	Steps    []engine.StepStatus `json:"steps,omitempty"`
	Complete bool                `json:"complete,omitempty"`
	Skipped  bool                `json:"skipped,omitempty"`
	// Known is set while the best attempt is one whose verdicts are withheld. It
	// holds the points that the learner was last shown.
	Known   *int    `json:"known,omitempty"`
	History History `json:"history,omitzero"`
	// Diagram shows the best attempt, if the lab did not hide its timeline.
	Diagram *diagram.Diagram `json:"diagram,omitempty"`
}

// History sums up every attempt at a scene.
type History struct {
	// Attempts counts them, and Last is the latest one's ID.
	Attempts int    `json:"attempts"`
	Last     string `json:"last,omitempty"`
	// Hints holds the most hints that were taken in each step, and Shown the
	// steps whose solution was ever shown.
	Hints map[string]int `json:"hints,omitempty"`
	Shown []string       `json:"shown,omitempty"`
	// Predictions holds the first guess at each, with the latest measurement.
	Predictions []engine.QuestionStatus `json:"predictions,omitempty"`
}

// Withholds reports whether a scene must keep its verdicts from the learner,
// as a blind one does until the attempt is over.
func Withholds(scene labs.Scene, status engine.Status) bool {
	return scene.Blind && !completes(status) && status.Broken == nil
}

// Supersedes reports whether an attempt takes the place of an earlier one. One
// that is as good does, so that playing again mends a replay that differs.
func Supersedes(points, earlierPoints int) bool { return points >= earlierPoints }

func completes(status engine.Status) bool { return len(status.Steps) > 0 && status.Complete() }

// Points returns what the best attempt earned.
func (s Scene) Points() int { return engine.Status{Steps: s.Steps}.Points() }

// Past returns the history, which earlier releases kept only of the best attempt.
func (s Scene) Past() History {
	if s.History.Attempts > 0 || s.Attempt.Scene == "" {
		return s.History
	}
	return History{}.with(s.Attempt, s.Steps)
}

// with returns the scene after an attempt, or after more of the same attempt.
func (s Scene) with(lab *labs.Lab, attempt engine.Attempt, status engine.Status) Scene {
	spec, _ := lab.Scene(attempt.Scene)
	complete := completes(status) && status.Broken == nil
	s.History, s.Complete = s.Past().with(attempt, status.Steps), s.Complete || complete
	// Points from before the scene changed no longer compare.
	changed := s.Attempt.Version != attempt.Version && !lab.Unchanged(attempt.Scene, s.Attempt.Version, s.Attempt.Edition)
	withheld := Withholds(spec, status)
	if withheld && s.Known == nil {
		// This is set whether or not the attempt is kept, since that would tell too.
		s.Known = new(s.Points())
	} else if !withheld {
		s.Known = nil
	}
	if Supersedes(status.Points(), s.Points()) || complete && changed {
		s.Attempt, s.Steps, s.Diagram = attempt, status.Steps, nil
	}
	return s
}

func (s Scene) illustrated(attempt engine.Attempt, d *diagram.Diagram) Scene {
	if s.Attempt.ID == attempt.ID {
		s.Diagram = d
	}
	return s
}

func (h History) with(attempt engine.Attempt, steps []engine.StepStatus) History {
	if h.Attempts == 0 || attempt.ID != h.Last {
		h.Attempts, h.Last = h.Attempts+1, attempt.ID
	}
	hints := map[string]int{}
	maps.Copy(hints, h.Hints)
	for step, n := range attempt.Hints {
		hints[step] = max(hints[step], n)
	}
	if len(hints) > 0 {
		h.Hints = hints
	}
	h.Shown = slices.Compact(slices.Sorted(slices.Values(slices.Concat(h.Shown, attempt.Shown))))
	h.Predictions = slices.Clone(h.Predictions)
	for _, step := range steps {
		for _, now := range step.Predictions {
			h.notePrediction(now)
		}
	}
	return h
}

func (h *History) notePrediction(now engine.QuestionStatus) {
	if now.Given == "" && now.Measured == "" {
		return
	}
	i := slices.IndexFunc(h.Predictions, func(q engine.QuestionStatus) bool { return q.ID == now.ID })
	if i < 0 {
		i, h.Predictions = len(h.Predictions), append(h.Predictions, engine.QuestionStatus{ID: now.ID})
	}
	first := &h.Predictions[i]
	first.Given = cmp.Or(first.Given, now.Given)
	if now.Measured != "" {
		first.Measured, first.Right = now.Measured, first.Given == now.Measured || first.Given == now.Given && now.Right
	}
}
