package grade

import (
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// sit returns the lab with only the scenes that a submission is marked on, and
// notes in the result why any others are missing.
func (r *Result) sit(lab *labs.Lab, sub submission.Submission) *labs.Lab {
	// Only a scene that some machine could lack can be said to be left out.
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
