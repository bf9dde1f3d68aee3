// Package submission reads and writes the file that a learner hands in. It
// holds what they did and the points that they saw. Marks come only from replaying it.
package submission

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

const (
	kind   = "labs submission"
	format = 1
)

// Limits on a submission. A whole lab takes about 20 KiB and 100 actions.
const (
	MaxSize    = 8 << 20
	maxValues  = 250_000
	maxScenes  = 200
	maxActions = 10_000
	maxName    = 200
	maxHints   = 1000
	maxClaims  = 1000
	maxPoints  = 1000
	maxID      = 64
)

// Submission is one learner's work in one lab on one target.
type Submission struct {
	Learner string `json:"learner"`
	Lab     string `json:"lab"`
	labs.Target
	labs.Sitting
	// Retries is for the scenes that took more than one attempt. It is self-reported.
	Retries map[string]Retries `json:"retries,omitempty"`
	Scenes  []engine.Attempt   `json:"scenes,omitempty"`
}

// Retries says what a scene's best attempt leaves out.
type Retries struct {
	Attempts int `json:"attempts"`
	// Shown lists the steps whose solution was shown in any of them.
	Shown []string `json:"shown,omitempty"`
}

// header comes first in the file, and is the same in every format.
type header struct {
	Kind   string `json:"kind"`
	Format int    `json:"format"`
}

// FromProgress takes the best attempt at each scene that was played, with the
// hints that were taken in any attempt.
func FromProgress(lab *labs.Lab, store *progress.Store, learner string) Submission {
	s := Submission{Learner: learner, Lab: lab.ID, Target: store.Target(), Sitting: store.Sitting()}
	for _, scene := range store.Lab(lab).Scenes {
		if saved, _ := store.Scene(scene.ID); Attempted(saved.Attempt) {
			past := saved.Past()
			if saved.Attempt.Hints = past.Hints; past.Attempts > 1 {
				if s.Retries == nil {
					s.Retries = map[string]Retries{}
				}
				s.Retries[scene.ID] = Retries{past.Attempts, past.Shown}
			}
			s.Scenes = append(s.Scenes, saved.Attempt)
		}
	}
	return s
}

// Added returns the scenes of a lab that are newer than the work. One that was
// played or picked never is.
func (s Submission) Added(lab *labs.Lab) []string {
	return slices.DeleteFunc(lab.AddedSince(s.Offered), func(id string) bool {
		return id == s.Picked || slices.ContainsFunc(s.Scenes, func(a engine.Attempt) bool { return a.Scene == id && Attempted(a) })
	})
}

// Attempted reports whether an attempt does more than wait.
func Attempted(a engine.Attempt) bool {
	return slices.ContainsFunc(a.Actions, func(action labs.Action) bool { return !action.OnlyWaits() })
}

// CheckLearner returns an error if a name cannot go in a submission.
func CheckLearner(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("the learner's name is empty")
	case utf8.RuneCountInString(name) > maxName:
		return fmt.Errorf("the learner's name is over %d characters", maxName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("the learner's name must be one line of plain text")
	}
	return nil
}

func (s Submission) check() error {
	if err := CheckLearner(s.Learner); err != nil {
		return err
	}
	if s.Lab == "" || s.Backend == "" || s.Tool == "" {
		return errors.New("it does not name its lab, backend and tool")
	}
	if len(s.Scenes) > maxScenes {
		return fmt.Errorf("it has %d scenes, and the limit is %d", len(s.Scenes), maxScenes)
	}
	if len(s.Offered) > maxScenes {
		return fmt.Errorf("it lists %d scenes as offered, and the limit is %d", len(s.Offered), maxScenes)
	}
	for i, a := range s.Scenes {
		if err := checkClaims(a); err != nil {
			return fmt.Errorf("the scene %.40q %w", a.Scene, err)
		}
		if slices.ContainsFunc(s.Scenes[:i], func(b engine.Attempt) bool { return b.Scene == a.Scene }) {
			return fmt.Errorf("it has the scene %.40q twice", a.Scene)
		}
		if len(a.Actions) > maxActions {
			return fmt.Errorf("the scene %.40q has %d actions, and the limit is %d", a.Scene, len(a.Actions), maxActions)
		}
		for step, n := range a.Hints {
			if n < 0 || n > maxHints {
				return fmt.Errorf("the step %.40q cannot have taken %d hints", step, n)
			}
		}
	}
	return nil
}

func checkClaims(a engine.Attempt) error {
	if len(a.ID) > maxID || len(a.Edition) > maxID {
		return fmt.Errorf("has an id or edition of over %d characters", maxID)
	}
	if len(a.Seen) > maxClaims {
		return fmt.Errorf("lists %d steps as seen, and the limit is %d", len(a.Seen), maxClaims)
	}
	for _, c := range a.Seen {
		if len(c.Step) > maxID || c.Points < 0 || c.Points > maxPoints || c.Action < 0 {
			return fmt.Errorf("cannot have seen the step %.40q earn %d points at action %d", c.Step, c.Points, c.Action)
		}
	}
	return nil
}

// Encode returns the file: JSON with one action on each line, so that it reads
// like a session. It refuses what Decode would.
func (s Submission) Encode() ([]byte, error) {
	var b bytes.Buffer
	fmt.Fprintf(&b, "{\n  \"kind\": %s,\n  \"format\": %d,\n", line(kind), format)
	fmt.Fprintf(&b, "  \"learner\": %s,\n  \"lab\": %s,\n", line(s.Learner), line(s.Lab))
	fmt.Fprintf(&b, "  \"backend\": %s,\n  \"tool\": %s,\n", line(s.Backend), line(s.Tool))
	if len(s.LeftOut) > 0 {
		fmt.Fprintf(&b, "  \"left_out\": %s,\n", line(s.LeftOut))
	}
	if s.Seed != 0 {
		fmt.Fprintf(&b, "  \"seed\": %d,\n", s.Seed)
	}
	if s.Picked != "" {
		fmt.Fprintf(&b, "  \"picked\": %s,\n", line(s.Picked))
	}
	if len(s.Offered) > 0 {
		fmt.Fprintf(&b, "  \"offered\": %s,\n", line(s.Offered))
	}
	if len(s.Retries) > 0 {
		fmt.Fprintf(&b, "  \"retries\": %s,\n", line(s.Retries))
	}
	b.WriteString(`  "scenes": [`)
	for i, a := range s.Scenes {
		fmt.Fprintf(&b, "%s\n    {\n      \"scene\": %s,\n      \"version\": %s,\n", comma(i), line(a.Scene), line(a.Version))
		if a.Edition != "" {
			fmt.Fprintf(&b, "      \"edition\": %s,\n", line(a.Edition))
		}
		if a.ID != "" {
			fmt.Fprintf(&b, "      \"id\": %s,\n", line(a.ID))
		}
		if len(a.Hints) > 0 {
			fmt.Fprintf(&b, "      \"hints\": %s,\n", line(a.Hints))
		}
		if len(a.Shown) > 0 {
			fmt.Fprintf(&b, "      \"shown\": %s,\n", line(a.Shown))
		}
		if len(a.Seen) > 0 {
			fmt.Fprintf(&b, "      \"seen\": %s,\n", line(a.Seen))
		}
		b.WriteString(`      "actions": [`)
		for j, action := range a.Actions {
			fmt.Fprintf(&b, "%s\n        %s", comma(j), line(action))
		}
		b.WriteString("\n      ]\n    }")
	}
	b.WriteString("\n  ]\n}\n")
	if _, err := Decode(b.Bytes()); err != nil {
		return nil, fmt.Errorf("this submission could not be graded: %w", err)
	}
	return b.Bytes(), nil
}

func comma(index int) string { return strings.Repeat(",", min(index, 1)) }

// line leaves > and & as they are, since shell commands are full of them.
func line(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Strings and numbers always encode.
	return strings.TrimSuffix(b.String(), "\n")
}
