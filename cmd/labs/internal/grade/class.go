package grade

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// Options say how a class is graded.
type Options struct {
	// Labs are the grader's own copies. A submission chooses among them by ID,
	// and among the targets that they declare.
	Labs []*labs.Lab
	// Only narrows that choice, where its fields are set.
	Only labs.Target
	// Seed, if set, is the one draw to accept in a lab that draws its scenes.
	Seed int
	// Named holds the paths that the instructor gave, in which the files were found.
	Named []string
	// Found is what was found there.
	Found *submission.Found
	// Config says how to run a lab on a target.
	Config func(*labs.Lab, labs.Target) engine.Config
	// Cache, if set, supplies the marks of scenes that have been graded before.
	Cache *Cache
	// Jobs is how many scenes are replayed at once.
	Jobs int
	// Done, if set, is called as each submission is finished, from its goroutine.
	Done func(done, total int)
}

type grader struct {
	Options
	minScore float64
	slots    chan struct{}
	named    namedPaths

	mu        sync.Mutex
	replayers map[replayerKey]*replayer
}

// Class grades each file into the spool. A problem with one file or one backend
// goes in that file's result. Only one that affects every file is returned as an error.
func Class(ctx context.Context, files []string, o Options, into *Spool) error {
	o.Jobs = max(o.Jobs, 1)
	g := &grader{Options: o, minScore: into.Summary().MinScore, slots: make(chan struct{}, o.Jobs), named: newNamedPaths(o.Named), replayers: map[replayerKey]*replayer{}}
	defer func() {
		for _, rp := range g.replayers {
			if rp.runner != nil {
				_ = rp.runner.Close() // A server that fails to stop does not affect the marks.
			}
		}
	}()
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(o.Jobs)
	for _, file := range files {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			result, err := g.grade(running, file)
			if err == nil {
				err = into.Add(result)
			}
			if err == nil && o.Done != nil {
				o.Done(into.Len(), len(files))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (g *grader) grade(ctx context.Context, file string) (Result, error) {
	sub, hosting, err := g.named.read(g.Found, file)
	result := Result{File: file, Learner: sub.Learner, Person: g.named.person(file)}
	var lab *labs.Lab
	if err == nil {
		lab, err = g.choose(sub)
	}
	if err != nil {
		result.Outcome, result.Problem = Invalid, err.Error()
		return result, nil //nolint:nilerr // A bad file is a result, and the class goes on.
	}
	played := result.selectScenes(lab.For(sub.Target), sub)
	result.Lab, result.Backend, result.Tool = lab.ID, sub.Backend, sub.Tool
	result.Digest, result.Origin = sub.Digest(), sub.Origin()
	result.Witnessed, result.Partners = hosting.Witnessed, hosting.Partners

	rp := g.replayer(ctx, lab, sub.Target)
	if err = rp.err; err == nil {
		err = g.replay(ctx, rp, played, sub, &result)
	}
	switch {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case endsGrading(err):
		return result, err
	case err != nil:
		result.Outcome, result.Problem, result.Scenes = Unchecked, err.Error(), nil
	default:
		result.total(g.minScore)
	}
	result.flag()
	return result, nil
}

// choose returns the grader's own copy of a submission's lab. It looks the name
// up as an ID, and never opens it as a path.
func (g *grader) choose(sub submission.Submission) (*labs.Lab, error) {
	i := slices.IndexFunc(g.Labs, func(lab *labs.Lab) bool { return lab.ID == sub.Lab })
	if i < 0 {
		return nil, fmt.Errorf("it is for the lab %.40q, which is not being graded; if it should be, name its folder with --lab", sub.Lab)
	}
	lab := g.Labs[i]
	for _, c := range []struct {
		what, chosen, only string
		offered            []string
	}{{"backend", sub.Backend, g.Only.Backend, lab.Backends}, {"tool", sub.Tool, g.Only.Tool, lab.Tools}} {
		if c.only != "" && slices.Contains(c.offered, c.chosen) {
			c.offered = []string{c.only}
		}
		if !slices.Contains(c.offered, c.chosen) {
			return nil, fmt.Errorf("it was played with the %s %.40q, and %s is graded with %s", c.what, c.chosen, lab.ID, strings.Join(c.offered, ", "))
		}
	}
	if !slices.Contains(lab.Targets(), sub.Target) {
		return nil, fmt.Errorf("it names the backend %s, which %s does not have; submit again", sub.Backend, sub.Tool)
	}
	played := lab.For(sub.Target)
	if len(played.Scenes) == 0 {
		return nil, fmt.Errorf("%s has no scenes on %s with %s", lab.ID, sub.Backend, sub.Tool)
	}
	if g.Seed != 0 && lab.Draw > 0 && (sub.Seed != g.Seed || sub.Picked != "") {
		return nil, fmt.Errorf("it is not the draw that is being graded; play labs run %s --seed %d, and submit again", lab.ID, g.Seed)
	}
	if _, ok := played.Scene(sub.Picked); !ok && sub.Picked != "" {
		return nil, fmt.Errorf("%s has no scene %.40q to pick", lab.ID, sub.Picked)
	}
	for _, attempt := range sub.Scenes {
		if _, ok := played.Scene(attempt.Scene); !ok {
			return nil, fmt.Errorf("%s has no scene %.40q on %s; submit again with the same version of the lab as the grader's", lab.ID, attempt.Scene, sub.Backend)
		}
	}
	return lab, nil
}

// replay fills in the result's Scenes, Differs and Seconds. The seconds leave
// out the waits for a free job.
func (g *grader) replay(ctx context.Context, rp *replayer, lab *labs.Lab, sub submission.Submission, result *Result) error {
	differs := make([]*Difference, len(lab.Scenes))
	marks := make([]timedScene, len(lab.Scenes))
	attempts := map[int]engine.Attempt{} // those to replay, by the scene's place
	for i, spec := range lab.Scenes {
		marks[i].Scene = unattempted(spec, rp.lesson)
		at := slices.IndexFunc(sub.Scenes, func(a engine.Attempt) bool { return a.Scene == spec.ID })
		if at < 0 || !submission.Attempted(sub.Scenes[at]) {
			continue
		}
		if kept, ok := rp.cached.get(sub.Scenes[at]); ok {
			marks[i] = kept
		} else {
			attempts[i] = sub.Scenes[at]
		}
	}
	var runner *engine.Runner
	if len(attempts) == 0 && rp.cached != nil {
		result.ToolVersion = rp.cached.toolVersion
	} else {
		var err error
		if runner, err = rp.open(); err != nil {
			return err
		}
		result.ToolVersion = runner.ToolVersion()
	}
	result.Sandbox = SandboxNone
	if rp.config.Sandbox {
		result.Sandbox = SandboxBubblewrap
	}

	group, ctx := errgroup.WithContext(ctx)
	for i, spec := range lab.Scenes {
		attempt, ok := attempts[i]
		if !ok {
			continue
		}
		group.Go(func() error {
			g.slots <- struct{}{}
			defer func() { <-g.slots }()
			if !runner.Isolated() {
				rp.serial.Lock()
				defer rp.serial.Unlock()
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			start := time.Now()
			replay, err := runner.Replay(ctx, attempt)
			marks[i].Took = time.Since(start)
			if replay.Differs != nil {
				differs[i] = &Difference{spec.ID, replay.Status.Points(), *replay.Differs}
			}
			if err != nil {
				return fmt.Errorf("scene %s: %w", spec.ID, err)
			}
			marks[i].Scene.mark(spec, replay, !lab.Unchanged(spec.ID, attempt.Version, attempt.Edition))
			rp.cached.put(attempt, replay, marks[i], runner.ToolVersion())
			return nil
		})
	}
	err := group.Wait()
	var total time.Duration
	for i, mark := range marks {
		result.Scenes = append(result.Scenes, mark.Scene)
		total += mark.Took
		if differs[i] != nil {
			result.Differs = append(result.Differs, *differs[i])
		}
	}
	result.Seconds = float64(total.Milliseconds()) / 1000
	return err
}
