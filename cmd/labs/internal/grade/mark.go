package grade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/cmd/labs/internal/diagram"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// unattempted returns the mark of a scene that has not been replayed: no points for any step.
func unattempted(spec labs.Scene, lesson *content.Lesson) Scene {
	scene := Scene{ID: spec.ID, Title: lesson.Scene(spec.ID).Title, Max: spec.Points()}
	for _, step := range spec.Steps {
		scene.Steps = append(scene.Steps, Step{
			ID: step.ID, Title: lesson.Step(spec.ID, step.ID).Title, Max: step.Points,
			Losses: []Loss{{Kind: "unattempted", Expected: "An attempt at this scene", Seen: "the submission has none"}},
		})
	}
	return scene
}

// mark fills in the scene's steps and evidence from a replay.
func (s *Scene) mark(spec labs.Scene, replay engine.Replay, changed bool) {
	s.Attempted, s.Changed, s.Diverged = true, changed, replay.Diverged
	s.Timeline, s.Transcripts = replay.Timeline, replay.Transcripts
	s.Diagram = diagram.OfReplay(replay)
	s.Revealed = !progress.Withholds(spec, replay.Status) && (spec.Blind || !spec.HideLock || replay.Status.Complete())
	s.Excluded = changed && replay.Status.Points() < s.Max
	for i, status := range replay.Status.Steps {
		step := &s.Steps[i]
		step.Hints, step.Shown, step.Losses = status.Hints, status.Shown, nil
		step.Cautions = status.Cautions
		for j, q := range status.Questions {
			if q.Tries > 1 {
				step.Tries = append(step.Tries, Tries{q.ID, spec.Steps[i].Questions[j].Ask, q.Tries})
			}
		}
		if step.Points = status.Points; step.Points < step.Max && !s.Excluded {
			step.Losses = s.losses(spec.Steps[i], replay.Status, i)
		}
	}
}

// losses says why the step at an index earned nothing.
func (s *Scene) losses(spec labs.Step, scene engine.Status, index int) []Loss {
	var all []Loss
	status := scene.Steps[index]
	if status.Shown {
		all = append(all, Loss{Kind: "shown", Expected: "The learner's own solution", Seen: "the solution was shown"})
	}
	open := slices.IndexFunc(scene.Steps, func(step engine.StepStatus) bool { return !step.Observed })
	switch {
	case status.Observed:
		for i, q := range status.Questions {
			if q.Right {
				continue
			}
			expected, seen := "the right answer", "no answer"
			if q.Measured != "" {
				expected = "the answer " + q.Measured
			}
			if q.Given != "" {
				seen = "the answer " + q.Given
			}
			all = append(all, Loss{Kind: "question", ID: q.ID, Ask: spec.Questions[i].Ask, Expected: expected, Seen: seen})
		}
	case scene.Broken != nil:
		all = append(all, Loss{
			Kind: "rule", ID: scene.Broken.ID, Expected: fmt.Sprintf("The rule %s is kept", scene.Broken.ID),
			Seen: strings.TrimSpace(scene.Broken.Why) + " " + ending(scene), Told: strings.TrimSpace(scene.Broken.Why),
		})
	case open < index:
		all = append(all, Loss{Kind: "unreached", Expected: fmt.Sprintf("The step %q comes first", s.Steps[open].Title), Seen: "it was not done"})
	default:
		for _, c := range status.Checks {
			if !c.Passed {
				seen := strings.TrimSuffix(cmp.Or(c.Missing, "It did not happen"), ".") + ". " + ending(scene)
				told := c.Missing
				if c.Untried {
					// The scene's last command would be that of an earlier step.
					seen, told = "The work stops before this is tried. "+finalLock(scene), ""
				}
				all = append(all, Loss{Kind: "check", ID: c.ID, Expected: c.Label, Seen: seen, Told: told, Untried: c.Untried})
			}
		}
	}
	return all
}

// ending describes the last command and the lock when the replay stopped.
func ending(scene engine.Status) string {
	command := "none"
	for _, c := range scene.Commands {
		// What set-up ran is no part of the work, and the lab does not show it.
		if c.Terminal != "setup" {
			command = describe(c)
		}
	}
	return fmt.Sprintf("Last command: %s. %s", command, finalLock(scene))
}

func finalLock(scene engine.Status) string {
	lock := scene.Lock.String()
	if info := scene.Lock.Info; info.ID != "" {
		lock += fmt.Sprintf(" (ID %.80s, Operation %.80s, Who %.80s)", info.ID, info.Operation, info.Who)
	}
	return "Lock at the end: " + lock + "."
}

func describe(c checks.Command) string {
	end := "had not ended"
	if c.Activity == checks.Ended {
		end = fmt.Sprintf("exited %d", c.Exit)
	}
	return fmt.Sprintf("`%.300s` in %s, which %s", c, c.Terminal, end)
}

// flag sets the flags that follow from the replay and from a class's records.
func (r *Result) flag() {
	for _, f := range []struct {
		flag    Flag
		applies bool
	}{
		{Diverged, slices.ContainsFunc(r.Scenes, func(s Scene) bool { return s.Diverged != "" })},
		{Changed, slices.ContainsFunc(r.Scenes, func(s Scene) bool { return s.Changed })},
		{Partial, r.Outcome != Unchecked && len(r.LeftOut) > 0},
		{Picked, r.Outcome != Unchecked && r.Picked != ""},
		{Added, len(r.Added) > 0},
		{Differs, len(r.Differs) > 0},
		{Witnessed, r.Witnessed},
		{Paired, len(r.Partners) > 0},
	} {
		if f.applies {
			r.Flags = append(r.Flags, f.flag)
		}
	}
}

// total adds up the steps and decides the outcome. Steps with no mark can
// neither pass a learner nor fail one.
func (r *Result) total(minScore float64) {
	r.Points, r.Max, r.Excluded, r.Problem = 0, 0, 0, ""
	var excluded []string
	for i := range r.Scenes {
		scene := &r.Scenes[i]
		scene.Points = 0
		for _, step := range scene.Steps {
			if scene.Marks(step) {
				scene.Points += step.Points
				r.Max += step.Max
			} else {
				r.Excluded += step.Max
				excluded = append(excluded, scene.ID)
			}
		}
		r.Points += scene.Points
	}
	reaches := func(points int) bool {
		return len(r.Scenes) > 0 && 100*float64(points) >= minScore*float64(r.Max+r.Excluded)
	}
	switch {
	case reaches(r.Points):
		r.Outcome = Passed
	case reaches(r.Points + r.Excluded):
		r.Outcome = Outdated
		r.Problem = fmt.Sprintf("the lab has changed since this was played (%s); grade it with the lab as it was, or have that played again", strings.Join(slices.Compact(excluded), ", "))
	default:
		r.Outcome = Failed
	}
}
