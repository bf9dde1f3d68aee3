package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/judge"
	"github.com/statelabs/statelabs/engine/internal/replay"
	"github.com/statelabs/statelabs/labs"
)

// cuePlayer plays a scene's cues: what others do in answer to the learner.
type cuePlayer struct {
	ctx    context.Context
	cancel context.CancelFunc
	// left holds the cues whose conditions have not held yet.
	left []labs.Cue
	// pending counts the cues that are due and not finished. The world is not
	// settled meanwhile, so a solution and a replay wait for them.
	pending atomic.Int32
	playing sync.WaitGroup
	turn    sync.Mutex
}

// startCues starts each cue whose conditions now hold. The caller holds s.mu.
func (s *Scene) startCues(f checks.Facts) {
	p := &s.cues
	p.left = slices.DeleteFunc(p.left, func(cue labs.Cue) bool {
		due := p.ctx.Err() == nil && judge.Holds(cue.If, f, 0)
		if due {
			p.pending.Add(1)
			p.playing.Go(func() { s.playCue(cue) })
		}
		return due
	})
}

func (s *Scene) playCue(cue labs.Cue) {
	p := &s.cues
	defer s.world.Look()
	defer p.pending.Add(-1)
	p.turn.Lock()
	defer p.turn.Unlock()
	for _, a := range cue.Do {
		a.In = cmp.Or(a.In, setupTerminal)
		a, err := replay.Bind(a, s.value)
		// The learner may have done away with what the cue acts on.
		if err != nil || s.driver.Perform(p.ctx, a) != nil {
			return
		}
	}
}

// stopCues returns once no cue is using the world.
func (s *Scene) stopCues() {
	s.mu.Lock()
	s.cues.cancel()
	s.mu.Unlock()
	s.cues.playing.Wait()
}
