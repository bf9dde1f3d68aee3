package board

import (
	"reflect"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// merge compares a learner's latest submission with the one that the board
// holds. It returns the held attempts that are better and belong in the graded
// file, and whether replacing the held file might still lose better work.
//
// sameRun says that one run of labs sent both. A run starts from nothing only
// once, and after that keeps each scene's best attempt itself.
func merge(lab *labs.Lab, held, latest submission.Submission, sameRun bool) (carried []engine.Attempt, mayLose bool) {
	played := lab.In(latest.Sitting)
	// Work in a scene that was picked must not pass as work in one that was drawn.
	hidesPick := held.Picked != "" && latest.Picked == ""
	current := func(a engine.Attempt) bool { return lab.Unchanged(a.Scene, a.Version, a.Edition) }
	for _, old := range held.Scenes {
		now, inBoth := attemptAt(latest, old.Scene)
		_, offered := played.Scene(old.Scene)
		// Points compare only between attempts at the same version of a scene.
		known := hasPoints(old)
		if inBoth {
			known = known && hasPoints(now) && (now.Version == old.Version || current(old) && current(now))
		} else {
			known = known && current(old)
		}
		switch {
		case known && inBoth && progress.Supersedes(seenPoints(now), seenPoints(old)):
			// The latest attempt is at least as good.
		case known && offered && !hidesPick:
			carried = append(carried, old)
		case !known && inBoth && (continues(now, old) || sameRun && !hasPoints(old)):
			// The latest attempt builds on the old one, or was chosen over it.
		default:
			mayLose = true
		}
	}
	return carried, mayLose
}

// hasPoints reports whether an attempt says what it earned. An older labs sends
// neither points nor an ID.
func hasPoints(a engine.Attempt) bool { return a.ID != "" || len(a.Seen) > 0 }

func seenPoints(a engine.Attempt) int {
	points := 0
	for _, claim := range a.Seen {
		points += claim.Points
	}
	return points
}

// continues reports whether an attempt starts with all of an earlier one.
func continues(a, earlier engine.Attempt) bool {
	n := len(earlier.Actions)
	return a.Version == earlier.Version && len(a.Actions) >= n && reflect.DeepEqual(a.Actions[:n], earlier.Actions)
}

func attemptAt(s submission.Submission, scene string) (engine.Attempt, bool) {
	if i := slices.IndexFunc(s.Scenes, func(a engine.Attempt) bool { return a.Scene == scene }); i >= 0 {
		return s.Scenes[i], true
	}
	return engine.Attempt{}, false
}

// withAttempts returns a submission with these attempts in place of its own at
// the same scenes, in the lab's order.
func withAttempts(lab *labs.Lab, s submission.Submission, attempts []engine.Attempt) submission.Submission {
	own := slices.DeleteFunc(slices.Clone(s.Scenes), func(a engine.Attempt) bool {
		return slices.ContainsFunc(attempts, func(b engine.Attempt) bool { return b.Scene == a.Scene })
	})
	s.Scenes = slices.Concat(own, attempts)
	order := lab.In(s.Sitting).SceneIDs()
	slices.SortStableFunc(s.Scenes, func(a, b engine.Attempt) int {
		return slices.Index(order, a.Scene) - slices.Index(order, b.Scene)
	})
	return s
}
