package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// learnerTerminals are the terminals on the screen. Any other is the lab's own.
var learnerTerminals = []string{"A", "B"}

// Display is where a scene's terminals are shown. The zero value shows nothing.
type Display struct {
	Cols, Rows int
	// Output receives what A and B print, from the scene's own goroutines and
	// starting during set-up. It must not keep p.
	Output func(terminal string, p []byte)
}

// Scene is a running scene. Its methods may be called from any goroutine.
type Scene struct {
	runner   *Runner
	spec     labs.Scene
	version  string
	edition  string
	backends loan
	world    *world.World
	changed  chan struct{}
	prompter prompter
	closed   sync.Once

	mu sync.Mutex
	// judge and recorder are nil until set-up is done.
	judge    *judge
	recorder *recorder
	// tracer is nil except in a replay.
	tracer *tracer
	latest world.Snapshot
	names  names
	began  time.Time
	over   bool
}

// Start builds a scene's world, and returns once its set-up is done.
func (r *Runner) Start(ctx context.Context, sceneID string, d Display) (*Scene, error) {
	return r.start(ctx, sceneID, d, nil)
}

// start is given the attempt that will be replayed in the scene, if any.
func (r *Runner) start(ctx context.Context, sceneID string, d Display, replay *Attempt) (*Scene, error) {
	spec, ok := r.lab.Scene(sceneID)
	if !ok {
		return nil, r.noScene(sceneID)
	}
	s := &Scene{runner: r, spec: spec, version: r.lab.Version(sceneID), edition: r.lab.Edition(sceneID), changed: make(chan struct{}, 1)}
	s.prompter.left = slices.Clone(spec.Cues)
	s.prompter.ctx, s.prompter.cancel = context.WithCancel(context.WithoutCancel(ctx))
	config := world.Config{
		Tool: r.tool, Bash: r.bash, Folders: spec.Copies, Watch: watchedFiles(spec), Scripts: scripts(spec, r.Target()),
		Isolate: r.isolated(), Sandbox: r.config.Sandbox, Replay: replay != nil, StandIns: replay.standIns(), Cols: cmp.Or(d.Cols, 100), Rows: cmp.Or(d.Rows, 30),
		Observe: s.observe, Pending: func() bool { return s.prompter.pending.Load() > 0 },
		Output: func(terminal string, p []byte) {
			if d.Output != nil && slices.Contains(learnerTerminals, terminal) {
				d.Output(terminal, p)
			}
		},
	}
	for s.world == nil {
		var used bool
		var err error
		if s.backends, used, err = r.backends.lend(ctx, spec.States); err != nil {
			return nil, err
		}
		config.States = s.backends.states(spec.States)
		if s.world, err = world.Start(ctx, config); err != nil {
			s.backends.stop()
			// A server that died between two scenes is simply replaced.
			if !used || !errors.Is(err, world.ErrBackend) {
				return nil, err
			}
		}
	}
	if err := s.setUp(ctx); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("set up scene %s: %w", sceneID, err)
	}
	return s, nil
}

// observe is the one place where the world's events become log entries,
// verdicts and recorded actions.
func (s *Scene) observe(e world.Event, snap world.Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.latest
	if snap.Err != nil {
		s.latest.Err = snap.Err
		if before.Err == nil {
			s.notify()
		}
		return
	}
	s.latest = snap
	s.names.learn(snap.Facts)
	if s.judge == nil {
		return
	}
	gaps := len(s.recorder.gaps.notices)
	s.recorder.observe(e, snap)
	// A poll that lands in the middle of Terraform's work would land elsewhere
	// in a replay, so it is shown but not judged.
	judged := (e.Kind != world.Looked || !snap.Moving() && !snap.Stale) && s.judge.enter(snap.Facts)
	if judged {
		s.recorder.notePassed(s.judge.status())
		s.prompt(s.judge.facts)
	}
	if s.tracer != nil {
		s.tracer.observe(e, snap)
	} else {
		s.recorder.acted(e, snap)
	}
	if judged || len(s.recorder.gaps.notices) > gaps || !slices.Equal(before.Facts.Locks, snap.Facts.Locks) || len(before.Timeline) != len(snap.Timeline) {
		s.notify()
	}
}

func (s *Scene) notify() {
	if s.over {
		return
	}
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Changed receives when Status or Timeline may have changed, and is closed by Close.
func (s *Scene) Changed() <-chan struct{} { return s.changed }

// Status returns the scene as it stands.
func (s *Scene) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.judge.status()
	status.Lock, status.Commands = s.latest.Facts.Lock(), s.latest.Facts.Commands
	status.Err, status.Unrecorded = s.latest.Err, slices.Clone(s.recorder.gaps.notices)
	// A check may quote a password that it found, and a status is saved.
	for _, step := range status.Steps {
		for i := range step.Checks {
			step.Checks[i].Missing = s.recorder.secrets.hide(step.Checks[i].Missing)
		}
	}
	return status
}

// Facts returns what was last observed. It must not be changed.
func (s *Scene) Facts() checks.Facts { return s.snapshot().Facts }

// Attempt returns what has been done so far.
func (s *Scene) Attempt() Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := Attempt{Scene: s.spec.ID, Version: s.version, Edition: s.edition}
	s.recorder.fill(&a, s.judge.status(), s.latest)
	for _, step := range s.judge.status().Steps {
		if step.Hints > 0 {
			if a.Hints == nil {
				a.Hints = map[string]int{}
			}
			a.Hints[step.ID] = step.Hints
		}
		if step.Shown {
			a.Shown = append(a.Shown, step.ID)
		}
	}
	return a
}

// Input sends keys to terminal A or B. It blocks while the program there is
// not reading and the terminal's buffer is full.
func (s *Scene) Input(terminal string, p []byte) { s.world.Input(terminal, p) }

// MakeWay is called before a Ctrl-C is sent. It ends an Input that is blocked, or
// is a long paste, and drops the rest of it.
func (s *Scene) MakeWay(terminal string) { s.world.MakeWay(terminal) }

// Resize changes a terminal's size.
func (s *Scene) Resize(terminal string, cols, rows int) { s.world.Resize(terminal, cols, rows) }

// AtShell reports whether a terminal's bash is at its prompt.
func (s *Scene) AtShell(terminal string) bool { return s.world.AtShell(terminal) }

// Answer answers a question, once its step is observed, or a prediction, until
// then. For a choice, text is the option's text.
func (s *Scene) Answer(id, text string) error { return s.giveAnswer(id, text, 0) }

// giveAnswer also takes the place that a recorded answer's option had.
func (s *Scene) giveAnswer(id, text string, place int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	place, err := s.judge.answer(id, text, place)
	if err != nil {
		return err
	}
	s.recorder.add(labs.Action{Answer: id, Text: text, Option: place}, s.latest)
	s.notify()
	s.recorder.notePassed(s.judge.status())
	return nil
}

// Hint takes a step's next hint, if there is one left.
func (s *Scene) Hint(stepID string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	step := s.judge.step(stepID)
	if step == nil || step.hints == len(step.Hints) {
		return "", false
	}
	step.hints++
	s.notify()
	return step.Hints[step.hints-1].Text, true
}

// Show returns a step's solution, with what is known of its references and
// answers filled in. Unless already passed, the step then earns nothing in
// this attempt.
func (s *Scene) Show(stepID string) []labs.Action {
	s.mu.Lock()
	defer s.mu.Unlock()
	step := s.judge.step(stepID)
	if step == nil {
		return nil
	}
	step.shown = step.shown || !step.passed()
	s.notify()
	var shown []labs.Action
	for _, a := range step.Solution {
		if a.Answer == "" {
			a, _ = bind(a, func(name string) (string, bool) {
				value, _ := s.names.value(name, s.latest.Facts)
				return cmp.Or(value, placeholder(name)), true
			})
			shown = append(shown, a)
		}
	}
	return append(shown, step.rightAnswers()...)
}

// Close ends every process in the scene and removes its files.
func (s *Scene) Close() (err error) {
	s.closed.Do(func() {
		s.stopCues()
		err = s.world.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.latest.Err == nil {
			s.runner.backends.takeBack(s.backends)
		} else {
			// The next scene gets a backend that has not failed.
			s.backends.stop()
		}
		s.over = true
		close(s.changed)
	})
	return err
}
