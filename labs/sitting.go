package labs

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
)

// Sitting says which of a lab's scenes one learner plays. The zero value is all
// of them.
type Sitting struct {
	// LeftOut names the scenes that the learner's machine could not run.
	LeftOut []string `json:"left_out,omitempty"`
	// Seed decides the draw, in a lab that has one.
	Seed int `json:"seed,omitempty"`
	// Picked is a scene that was chosen in place of the draw.
	Picked string `json:"picked,omitempty"`
	// Offered names all the scenes that the lab had on the learner's target: when
	// they last played it or, in a lab that draws, when the draw was made. Work
	// from older releases has no such list.
	Offered []string `json:"offered,omitempty"`
}

// AddedSince returns the scenes that are newer than a Sitting's Offered list.
// That list is self-reported, so in a built-in lab, or one that has the key
// added, only the scenes named there can be new. With no list, all of those are.
func (l *Lab) AddedSince(offered []string) []string {
	strict := l.builtin || l.Added != nil || len(offered) == 0
	return slices.DeleteFunc(l.SceneIDs(), func(id string) bool {
		return slices.Contains(offered, id) || strict && !slices.Contains(l.Added, id)
	})
}

// In returns the lab with only a sitting's scenes. A draw passes over the scenes
// that have been added since it was made.
func (l *Lab) In(s Sitting) *Lab {
	out := *l
	out.Scenes = slices.DeleteFunc(slices.Clone(l.Scenes), func(scene Scene) bool {
		return slices.Contains(s.LeftOut, scene.ID) || l.Draw > 0 && s.Picked != "" && scene.ID != s.Picked
	})
	if l.Draw > 0 && s.Seed != 0 && s.Picked == "" {
		added := l.AddedSince(s.Offered)
		out.Scenes = slices.DeleteFunc(out.Scenes, func(scene Scene) bool { return slices.Contains(added, scene.ID) })
		// Stored seeds depend on this order. It is the same on every machine, and
		// leaving a scene out does not move the others.
		rank := func(scene Scene) []byte {
			sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", s.Seed, scene.ID))
			return sum[:]
		}
		slices.SortFunc(out.Scenes, func(a, b Scene) int { return bytes.Compare(rank(a), rank(b)) })
		out.Scenes = out.Scenes[:min(l.Draw, len(out.Scenes))]
	}
	return &out
}
