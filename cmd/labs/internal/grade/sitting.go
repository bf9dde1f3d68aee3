package grade

import (
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// selectScenes returns the lab with only the scenes that a submission is marked on, and
// notes in the result why any others are missing.
func (r *Result) selectScenes(lab *labs.Lab, sub submission.Submission) *labs.Lab {
	// Accept the claim that a scene was left out only if it needs something that a machine may lack.
	for _, scene := range lab.Scenes {
		if slices.Contains(sub.LeftOut, scene.ID) && engine.Optional(scene, sub.Target) {
			r.LeftOut = append(r.LeftOut, scene.ID)
		}
	}
	if lab.Draw > 0 {
		r.Seed, r.Picked = sub.Seed, sub.Picked
	}
	added := sub.Added(lab)
	sitting := labs.Sitting{LeftOut: r.LeftOut, Seed: r.Seed, Picked: r.Picked, Offered: lab.SceneIDs()}
	// A new scene that the draw would pass over anyway makes no difference.
	for _, id := range lab.In(sitting).SceneIDs() {
		if slices.Contains(added, id) {
			r.Added = append(r.Added, id)
		}
	}
	sitting.LeftOut = slices.Concat(r.LeftOut, added)
	return lab.In(sitting)
}
