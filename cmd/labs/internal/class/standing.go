package class

import (
	"strings"
	"unicode/utf8"

	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

const (
	maxText = 300
	maxList = 200
	// MaxCommands is how many of a learner's latest commands a board shows.
	MaxCommands = 3
	maxMissing  = 10
)

// Course is a lab on one target.
type Course struct {
	Lab string `json:"lab"`
	labs.Target
}

// Standing is where a learner is, as their own machine or the class's host reports it.
type Standing struct {
	// Scene and Step are IDs. Both are empty in the debrief, and Step is at the
	// end of a scene.
	Scene string `json:"scene,omitempty"`
	Step  string `json:"step,omitempty"`

	Points int `json:"points"`
	Max    int `json:"max"`
	// Complete counts the finished scenes, of Scenes.
	Complete int `json:"complete"`
	Scenes   int `json:"scenes"`
	// Drawn lists the learner's scenes, in a lab that draws them.
	Drawn []string `json:"drawn,omitempty"`

	// Missing holds what the step still needs.
	Missing []Need `json:"missing,omitempty"`
	// Passed is set while the learner reads about a step that needs nothing more.
	Passed bool `json:"passed,omitempty"`
	// Failed is why the attempt cannot go on.
	Failed string `json:"failed,omitempty"`
	Hints  int    `json:"hints,omitempty"`
	Shown  bool   `json:"shown,omitempty"`

	Commands    []Command    `json:"commands,omitempty"`
	Predictions []Prediction `json:"predictions,omitempty"`
}

// Need is a check that is not ticked, or a question that is not answered.
type Need struct {
	Label  string `json:"label"`
	Detail string `json:"detail,omitempty"`
}

// Command is a Terraform command, and how it stands or ended.
type Command struct {
	Terminal string `json:"terminal"`
	Line     string `json:"line"`
	Outcome  string `json:"outcome"`
}

// Prediction is one that the learner made.
type Prediction struct {
	Scene    string `json:"scene"`
	ID       string `json:"id"`
	Given    string `json:"given"`
	Measured string `json:"measured,omitempty"`
}

// Finished reports whether every scene is complete.
func (s Standing) Finished() bool { return s.Scenes > 0 && s.Complete >= s.Scenes }

// Tidy returns a copy that is within the limits, and whose texts are Lines.
func (s Standing) Tidy() Standing {
	s.Scene, s.Step, s.Failed = Line(s.Scene), Line(s.Step), Line(s.Failed)
	s.Max, s.Scenes, s.Hints = max(s.Max, 0), max(s.Scenes, 0), max(s.Hints, 0)
	s.Points, s.Complete = min(max(s.Points, 0), s.Max), min(max(s.Complete, 0), s.Scenes)
	s.Drawn = tidy(s.Drawn, maxList, Line)
	s.Missing = tidy(s.Missing, maxMissing, func(n Need) Need { return Need{Line(n.Label), Line(n.Detail)} })
	s.Commands = tidy(s.Commands, MaxCommands, func(c Command) Command {
		return Command{Line(c.Terminal), Line(c.Line), Line(c.Outcome)}
	})
	s.Predictions = tidy(s.Predictions, maxList, func(p Prediction) Prediction {
		return Prediction{Line(p.Scene), Line(p.ID), Line(p.Given), Line(p.Measured)}
	})
	return s
}

func tidy[T any](list []T, most int, each func(T) T) []T {
	var out []T
	for _, item := range list[:min(len(list), most)] {
		out = append(out, each(item))
	}
	return out
}

// Line makes anyone's text one short line, which can neither drive a terminal
// nor reorder the text around it.
func Line(s string) string {
	runes := []rune(strings.Join(strings.Fields(s), " "))
	if len(runes) > maxText {
		runes = append(runes[:maxText-1], '…')
	}
	for i, r := range runes {
		if text.Unsafe(r) {
			runes[i] = utf8.RuneError
		}
	}
	return string(runes)
}
