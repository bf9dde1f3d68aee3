//go:build full

package engine

import (
	"slices"
	"testing"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/labs"
)

// A drill that one reflex can pass teaches that reflex.
func TestNoHabitPassesOnCall(t *testing.T) {
	lab, err := labs.Open("../labs/on-call")
	if err != nil {
		t.Fatal(err)
	}
	// Each tool lacks one incident.
	r, err := Open(t.Context(), Config{Lab: lab, Target: labs.Target{Backend: "s3", Tool: "tofu"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	scenes := r.Lab().Scenes
	if len(r.LeftOut()) > 0 {
		t.Fatalf("some incidents cannot be staged: %v", r.LeftOut())
	}
	for name, habit := range map[string]func(player){
		"always force-unlock": func(p player) {
			p.finish("terraform plan")
			id := p.Facts().Lock().Info.ID
			if id == "" {
				id = "1234"
			}
			p.finish("terraform force-unlock -force " + id)
		},
		"always wait": func(p player) { p.finish("terraform plan -lock-timeout=4s") },
		"always kill": func(p player) {
			// A dead holder's pid may be another process's by now.
			if lock := p.Facts().Lock(); lock.Status == checks.Held && lock.Holder.PID != 0 {
				p.finish("kill -9 {{lock.pid}}")
				p.do(labs.Action{In: lock.Holder.Terminal, Until: "done"})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			var repaired []string
			for _, scene := range scenes {
				t.Run(scene.ID, func(t *testing.T) {
					if repairs(t, r, scene.ID, habit) {
						repaired = append(repaired, scene.ID)
					}
				})
			}
			failed := len(scenes) - len(repaired)
			t.Logf("fails %d of %d incidents, and repairs %v", failed, len(scenes), repaired)
			if failed <= len(scenes)/2 {
				t.Error("the habit should fail most incidents")
			}
		})
	}
}

// repairs reports whether a habit and then an apply earn a scene's repair.
func repairs(t *testing.T, r *Runner, scene string, habit func(player)) bool {
	t.Helper()
	s, err := r.Start(t.Context(), scene, Display{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	}()
	p := player{s, t}
	habit(p)
	p.finish("terraform apply -auto-approve")
	steps := p.Status().Steps
	i := slices.IndexFunc(steps, func(step StepStatus) bool { return step.ID == "repair" })
	if i < 0 {
		t.Fatal("the scene has no step called repair")
	}
	return steps[i].Points > 0
}

// finish runs a line in A to its end, unless a rule has ended the attempt.
func (p player) finish(line string) {
	p.t.Helper()
	if p.Status().Broken == nil {
		p.do(labs.Action{In: "A", Run: line, Until: "done"})
	}
}
