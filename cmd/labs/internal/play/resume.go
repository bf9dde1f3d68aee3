package play

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// MaxSeed keeps a seed short enough to read out to a room.
const MaxSeed = 999_999

// Request is how a learner asks to begin. The zero value goes on from where they left off.
type Request struct {
	Scene string
	// Seed chooses the draw, in a lab that draws its scenes.
	Seed int
	// Restart sets the saved progress aside.
	Restart bool
}

// sitting goes on with the saved draw, unless the request is for another.
func (r Request) sitting(lab *labs.Lab, saved labs.Sitting, seen []string) labs.Sitting {
	if r.Restart {
		saved = labs.Sitting{}
	}
	if lab.Draw == 0 {
		return labs.Sitting{Offered: saved.Offered}
	}
	s := labs.Sitting{Seed: cmp.Or(r.Seed, saved.Seed), Offered: lab.SceneIDs()}
	if s.Seed == 0 {
		s.Seed = freshSeed(lab, seen)
	}
	if s.Seed == saved.Seed {
		added := lab.AddedSince(saved.Offered)
		s.Offered = slices.DeleteFunc(s.Offered, func(id string) bool { return slices.Contains(added, id) })
	}
	if _, drawn := lab.In(s).Scene(r.Scene); !drawn {
		s.Picked = r.Scene
	}
	return s
}

// freshSeed looks for a seed whose draw has as few scenes already seen as it can.
// The seed alone must decide a draw, so that it can be shared and graded.
func freshSeed(lab *labs.Lab, seen []string) (best int) {
	const tries = 10_000
	unseen := func(ids []string) int {
		return len(slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(seen, id) }))
	}
	offered := lab.SceneIDs()
	possible, most := min(lab.Draw, unseen(lab.SceneIDs())), -1
	for try := 0; try < tries && most < possible; try++ {
		seed := 1 + rand.IntN(MaxSeed)
		if n := unseen(lab.In(labs.Sitting{Seed: seed, Offered: offered}).SceneIDs()); n > most {
			best, most = seed, n
		}
	}
	return best
}

// resume loads the progress and chooses the first scene. It comes after the
// runner has opened, so that a lab that cannot start keeps its progress.
func (p *Play) resume() error {
	o := p.options
	for _, left := range p.runner.LeftOut() {
		if left.Scene == o.Scene {
			return left
		}
	}
	if _, ok := p.lab.Scene(o.Scene); !ok && o.Scene != "" {
		return fmt.Errorf("%w: %s has no scene %q", engine.ErrSetting, p.lab.ID, o.Scene)
	}
	if o.Store != nil {
		if o.Restart {
			if err := o.Store.Restart(); err != nil {
				return err
			}
		}
		if err := o.Store.Sit(p.runner.Sitting()); err != nil {
			return err
		}
		p.card = o.Store.Card(o.Engine.Lab)
		if notice := o.Store.Notice(); notice != "" {
			p.notify(ProgressFile, notice)
		}
	}
	if p.first = o.Scene; p.first == "" {
		p.first, _ = p.card.Next("")
	}
	return nil
}
