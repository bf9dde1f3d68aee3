package grade

import (
	"context"
	"errors"
	"sync"

	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

type replayerKey struct {
	lab    string
	target labs.Target
}

// replayer holds the runner and lesson of a lab on one target, for all its submissions.
type replayer struct {
	prepare sync.Once
	lesson  *content.Lesson
	config  engine.Config
	cached  *labCache
	err     error
	// open starts the runner when a scene first needs it, so a class that is all in
	// the cache installs and starts nothing.
	open   func() (*engine.Runner, error)
	runner *engine.Runner
	// serial makes scenes replay one at a time if they could see each other's processes.
	serial sync.Mutex
}

// replayer returns the one for a lab and target, and prepares it on first use.
func (g *grader) replayer(ctx context.Context, lab *labs.Lab, target labs.Target) *replayer {
	key := replayerKey{lab.ID, target}
	g.mu.Lock()
	if g.replayers[key] == nil {
		g.replayers[key] = &replayer{}
	}
	rp := g.replayers[key]
	g.mu.Unlock()
	rp.prepare.Do(func() {
		var err error
		if rp.lesson, err = content.Open(lab, target); err != nil {
			rp.err = openError{err}
			return
		}
		rp.config = g.Config(lab, target)
		rp.cached = g.Cache.forLab(ctx, rp.config, rp.lesson)
		rp.open = sync.OnceValues(func() (_ *engine.Runner, err error) {
			rp.runner, err = engine.Open(ctx, rp.config)
			if err != nil {
				return nil, openError{err}
			}
			return rp.runner, nil
		})
	})
	return rp
}

// openError is a failure to open the lesson or the runner, which no submission can have caused.
type openError struct{ error }

func (e openError) Unwrap() error { return e.error }

// endsGrading reports whether an error is one for the instructor to mend before anything is graded.
func endsGrading(err error) bool {
	return errors.As(err, new(openError)) &&
		(errors.Is(err, engine.ErrNoSandbox) || errors.Is(err, engine.ErrSetting) || errors.As(err, new(labs.Problems)))
}
