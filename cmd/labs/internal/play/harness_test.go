package play

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// learner plays with no screen.
type learner struct {
	*Play
	t *testing.T
	// saw, if set, is given each view that the learner waits for.
	saw func(*View)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openLab(t *testing.T, name string) *labs.Lab {
	lab, err := labs.Open(name)
	must(t, err)
	return lab
}

// open opens a lab on its default target, with the progress in XDG_STATE_HOME if keep is set.
func open(t *testing.T, lab *labs.Lab, keep bool, r Request) *learner {
	t.Helper()
	target, err := lab.Target("", "")
	must(t, err)
	o := Options{Engine: engine.Config{Lab: lab, Target: target}, Request: r}
	o.Lesson, err = content.Open(lab, target)
	must(t, err)
	if keep {
		o.Store, err = progress.NoCourse.Open(lab, target)
		must(t, err)
	}
	p, err := Open(t.Context(), o)
	must(t, err)
	t.Cleanup(func() { must(t, p.Close()) })
	return &learner{Play: p, t: t}
}

func (l *learner) begin() *View {
	l.t.Helper()
	l.Begin(100, 30)
	return l.ready()
}

func (l *learner) until(what string, ok func(*View) bool) *View {
	l.t.Helper()
	ctx, cancel := context.WithTimeout(l.t.Context(), time.Minute)
	defer cancel()
	for views, output := l.Subscribe(ctx), l.SubscribeOutput(ctx); ; {
		v := l.View()
		if l.saw != nil {
			l.saw(v)
		}
		if ok(v) {
			return v
		}
		select {
		case <-views:
		case <-output:
		case <-ctx.Done():
			l.t.Fatalf("wanted %s, and saw %+v in %+v", what, v.Scene.Step, v.Scene)
		}
	}
}

func (l *learner) ready() *View {
	l.t.Helper()
	return l.until("the scene to be set up", func(v *View) bool { return v.Scene == nil || v.Scene.Phase != SettingUp })
}

// engine is the running scene, from which a test takes what a learner would work out.
func (l *learner) engine() *engine.Scene {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.attempt.scene
}

// do has the engine do an action, and returns once the view shows what came of it.
func (l *learner) do(a labs.Action) {
	l.t.Helper()
	must(l.t, l.engine().Do(l.t.Context(), a))
	l.changeAttempt(func(*attempt) {})
	l.ready()
}

// press does an action with keys.
func (l *learner) press(a labs.Action) {
	l.t.Helper()
	keys := map[string]string{"ctrl-c": "\x03", "ctrl-z": "\x1a", "enter": "\r"}[a.Press]
	if line := a.Run + a.Type; line != "" {
		var err error
		keys, err = labs.Expand(line+"\r", l.engine().Facts().Value)
		must(l.t, err)
	}
	if keys == "" {
		l.do(a)
		return
	}
	if a.Run != "" {
		l.do(labs.Action{In: a.In, Until: "done"})
	}
	before := len(l.engine().Attempt().Actions)
	l.Terminal(l.View().Scene.Attempt, a.In).Input([]byte(keys))
	l.until("the keys to be taken", func(*View) bool { return len(l.engine().Attempt().Actions) > before })
	l.do(labs.Action{In: a.In, Until: a.Until})
}

// solve plays a scene's solution, with a guess at each prediction, and goes on.
func (l *learner) solve(scene labs.Scene, act func(labs.Action)) {
	l.t.Helper()
	for i, step := range scene.Steps {
		for q := l.ready().Scene.Open(); q != nil && q.Prediction; q = l.ready().Scene.Open() {
			must(l.t, l.Answer(q.ID, slices.Concat(q.Options, []string{"a guess"})[0]))
		}
		for _, a := range step.Solution {
			if a.Answer == "" {
				act(a)
			}
		}
		for {
			s := l.until("step "+step.ID+" to be done", func(v *View) bool { return v.Scene.At > i || v.Scene.Step != nil && v.Scene.Step.Observed }).Scene
			if s.At > i {
				break
			}
			if q := s.Open(); q != nil {
				must(l.t, l.Answer(q.ID, l.engine().Status().Steps[i].Questions[q.Index].Measured))
			} else {
				l.Next()
			}
		}
	}
	if s := l.ready().Scene; s.Phase != Complete {
		l.t.Fatalf("%s ended as %+v", scene.ID, s)
	}
	l.Next()
}
