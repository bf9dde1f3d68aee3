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
func (r Request) sitting(lab *labs.Lab, saved labs.Sitting) labs.Sitting {
	if r.Restart {
		saved = labs.Sitting{}
	}
	if lab.Draw == 0 {
		return labs.Sitting{Offered: saved.Offered}
	}
	s := labs.Sitting{Seed: cmp.Or(r.Seed, saved.Seed, 1+rand.IntN(MaxSeed)), Offered: lab.SceneIDs()}
	if s.Seed == saved.Seed {
		added := lab.AddedSince(saved.Offered)
		s.Offered = slices.DeleteFunc(s.Offered, func(id string) bool { return slices.Contains(added, id) })
	}
	if _, drawn := lab.In(s).Scene(r.Scene); !drawn {
		s.Picked = r.Scene
	}
	return s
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
