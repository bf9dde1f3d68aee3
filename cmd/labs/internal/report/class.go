package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/internal/text"
)

const mostMissed = 8

// class holds the totals from one pass over the results. Results reads them again.
type class struct {
	grade.Summary
	Labs []*lab
	// Noted counts the results that have notes, and Unconfined those that were
	// replayed without a sandbox.
	Noted, Unconfined int

	spool     *grade.Spool
	sandboxes []string
	percents  float64
	witnessed int
	// flagged holds each flag that any result has.
	flagged map[grade.Flag]bool
	// err is why a pass ended early, if one did.
	err error
}

// lab has a column for every step in any of its results, since steps differ between backends.
type lab struct {
	ID      string
	Columns []*column
}

type column struct {
	Lab, Scene, SceneTitle, Step, Title string
	// Reached counts those who got as far as the step, and Missed those of them
	// who lost it. Otherwise last steps would always look the hardest.
	Reached, Missed int
}

// summarize makes the first pass over the results.
func summarize(spool *grade.Spool) *class {
	c := &class{Summary: spool.Summary(), spool: spool, flagged: map[grade.Flag]bool{}}
	for r := range c.Results() {
		if r.Sandbox != "" && !slices.Contains(c.sandboxes, r.Sandbox) {
			c.sandboxes = append(c.sandboxes, r.Sandbox)
		}
		if r.Sandbox == grade.SandboxNone {
			c.Unconfined++
		}
		if r.Witnessed {
			c.witnessed++
		}
		if len(r.Notes()) > 0 {
			c.Noted++
		}
		for _, flag := range r.Flags {
			c.flagged[flag] = true
		}
		if r.Marked() {
			c.percents += r.Percent()
		}
		if len(r.Scenes) > 0 {
			c.lab(r.Lab).add(r)
		}
	}
	return c
}

// Results makes a pass over the class.
func (c *class) Results() iter.Seq[result] {
	return func(yield func(result) bool) {
		number := 0
		for r, err := range c.spool.All() {
			if err != nil {
				c.err = err
				return
			}
			clean(&r)
			if number++; !yield(result{Result: r, Number: number, severalLabs: len(c.Labs) > 1}) {
				return
			}
		}
	}
}

func (c *class) lab(id string) *lab {
	if i := slices.IndexFunc(c.Labs, func(l *lab) bool { return l.ID == id }); i >= 0 {
		return c.Labs[i]
	}
	c.Labs = append(c.Labs, &lab{ID: id})
	return c.Labs[len(c.Labs)-1]
}

func (l *lab) add(r result) {
	next := 0
	for _, scene := range r.Scenes {
		for _, step := range scene.Steps {
			at := slices.IndexFunc(l.Columns, func(c *column) bool { return c.Scene == scene.ID && c.Step == step.ID })
			if at < 0 {
				at = l.place(next, scene.ID)
				l.Columns = slices.Insert(l.Columns, at, &column{Lab: l.ID, Scene: scene.ID, SceneTitle: cmp.Or(scene.Title, scene.ID), Step: step.ID, Title: step.Title})
			}
			next = at + 1
			if scene.Marks(step) && reached(step) {
				l.Columns[at].Reached++
				if lost(scene, step) {
					l.Columns[at].Missed++
				}
			}
		}
	}
}

// place returns where to insert a column: at next, or later if that would split
// another scene's columns.
func (l *lab) place(next int, scene string) int {
	for next > 0 && next < len(l.Columns) && l.Columns[next].Scene != scene && l.Columns[next].Scene == l.Columns[next-1].Scene {
		next++
	}
	return next
}

// find returns a result's step in this column, if it has one.
func (c *column) find(r result) (grade.Scene, grade.Step, bool) {
	for _, scene := range r.Scenes {
		for _, step := range scene.Steps {
			if r.Lab == c.Lab && scene.ID == c.Scene && step.ID == c.Step {
				return scene, step, true
			}
		}
	}
	return grade.Scene{}, grade.Step{}, false
}

// Path names the step among all labs.
func (c *column) Path() string { return c.Lab + "/" + c.Scene + "/" + c.Step }

// Share is the percentage who missed it.
func (c *column) Share() int { return 100 * c.Missed / max(c.Reached, 1) }

func (c *class) columns() []*column {
	var all []*column
	for _, l := range c.Labs {
		all = append(all, l.Columns...)
	}
	return all
}

// Missed returns the steps most often missed, worst first.
func (c *class) Missed() []*column {
	missed := slices.DeleteFunc(c.columns(), func(c *column) bool { return c.Missed == 0 })
	slices.SortStableFunc(missed, func(a, b *column) int {
		return cmp.Or(cmp.Compare(b.Missed, a.Missed), cmp.Compare(a.Reached, b.Reached))
	})
	return missed[:min(len(missed), mostMissed)]
}

// Mean averages the marks. Work that could not be marked is left out, not counted as zero.
func (c *class) Mean() string {
	if c.Passed+c.Failed == 0 {
		return "–"
	}
	return fmt.Sprintf("%.0f%%", c.percents/float64(c.Passed+c.Failed))
}

// Conditions gives the pass mark, the sandbox, how much was witnessed, and the shard.
func (c *class) Conditions() string {
	sentence := fmt.Sprintf("Pass mark: %g%%. Sandbox: %s.", c.MinScore, cmp.Or(strings.Join(c.sandboxes, " and "), "not used, as nothing was replayed"))
	if c.witnessed > 0 {
		sentence += fmt.Sprintf(" By the class's records, its host witnessed %d of %d.", c.witnessed, c.Submissions)
	}
	if s := c.Shard; s.Count > 0 {
		sentence += fmt.Sprintf(" This is shard %d/%d of a class of %d.", s.Index, s.Count, s.ClassSize)
	}
	return sentence
}

func (c *class) tally() string {
	sentence := fmt.Sprintf("%s: %d passed", text.Plural(c.Submissions, "submission"), c.Passed)
	for _, count := range []struct {
		n    int
		what string
	}{{c.Failed, "not passed"}, {c.Outdated, "outdated"}, {c.Invalid, "invalid"}, {c.Unchecked, "could not be checked"}} {
		if count.n > 0 {
			sentence += fmt.Sprintf(", %d %s", count.n, count.what)
		}
	}
	return sentence + "."
}
