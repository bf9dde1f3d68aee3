package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
)

const (
	notice = "A mark proves that the actions work, not who typed them. " +
		"Hints taken, solutions shown and pasted lock IDs are self-reported."
	changedScene = "The scene has changed since it was played, so it is not marked."
)

// result is a cleaned grade.Result, with the wording that the formats share.
type result struct {
	grade.Result
	// Number is its place in the class, from 1.
	Number int
	// severalLabs is set if the class has work in other labs too.
	severalLabs bool
}

// Name is the learner's, or the file's if it gives none.
func (r result) Name() string { return cmp.Or(r.Learner, r.File) }

// Who is the name with the file, which tells apart learners of the same name.
func (r result) Who() string {
	if r.Learner == "" {
		return r.File
	}
	return r.Learner + " (" + r.File + ")"
}

// entry is Who, with the lab if the class has several.
func (r result) entry() string {
	if r.severalLabs && r.Lab != "" {
		return r.Who() + " in " + r.Lab
	}
	return r.Who()
}

// Marked reports whether the points are a mark.
func (r result) Marked() bool { return r.Outcome == grade.Passed || r.Outcome == grade.Failed }

// Verdict is the outcome in words.
func (r result) Verdict() string {
	return cmp.Or(map[grade.Outcome]string{
		grade.Failed: "not passed", grade.Invalid: "invalid file", grade.Unchecked: "could not check",
	}[r.Outcome], string(r.Outcome))
}

// percent rounds down, so that a near miss never reads as the pass mark.
func (r result) percent() float64 { return math.Floor(r.Percent()*10+1e-9) / 10 }

// Score gives the points only if the work was marked.
func (r result) Score() string {
	if !r.Marked() {
		return "no mark"
	}
	return fmt.Sprintf("%d/%d (%g%%)", r.Points, r.Max+r.Excluded, r.percent())
}

// Setting says what was replayed, with what, and how it was hosted.
func (r result) Setting() string {
	parts := []string{r.Lab, r.Backend, strings.TrimSpace(r.Tool + " " + r.ToolVersion)}
	if r.Seed != 0 && r.Picked == "" {
		parts = append(parts, fmt.Sprint("seed ", r.Seed))
	}
	if r.Sandbox != "" {
		parts = append(parts, "sandbox: "+r.Sandbox)
	}
	parts = append(parts, r.hosting()...)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// Tags are a word for each thing to look at.
func (r result) Tags() []string {
	var tags []string
	for _, flag := range r.Flags {
		tags = append(tags, string(flag))
	}
	if len(r.Twins) > 0 {
		tags = append(tags, "twin")
	}
	return tags
}

// Notes are a sentence for each thing to look at.
func (r result) Notes() []string {
	var notes []string
	if r.Problem != "" {
		notes = append(notes, r.Problem)
	}
	notes = slices.Concat(notes, r.differences(), r.adjustments())
	for _, scene := range r.Scenes {
		switch {
		case scene.Excluded && slices.ContainsFunc(scene.Steps, scene.Marks):
			notes = append(notes, scene.ID+": The scene has changed since it was played, so only the steps that still pass, or were adjusted, are marked.")
		case scene.Excluded:
			notes = append(notes, scene.ID+": "+changedScene)
		case scene.Diverged != "":
			notes = append(notes, scene.ID+": The replay diverged "+strings.TrimSuffix(scene.Diverged, ".")+". The points proved until then are kept.")
		case scene.Changed:
			notes = append(notes, scene.ID+": The scene has changed since it was played, and the work still passes.")
		}
	}
	if r.Picked != "" {
		notes = append(notes, "The scene "+r.Picked+" was picked with --scene, not drawn.")
	}
	if len(r.LeftOut) > 0 {
		notes = append(notes, "Left out of the total, as the learner's machine is said to lack what they need: "+strings.Join(r.LeftOut, ", ")+".")
	}
	notes = append(notes, r.additions()...)
	if n := len(r.Twins); n > 0 {
		const named = 3
		twins := strings.Join(r.Twins[:min(n, named)], ", ")
		if n > named {
			twins += " and others"
		}
		notes = append(notes, "The same work as "+twins+", but for the name. No points were taken for that.")
	}
	return notes
}

func (r result) hints() (taken, shown int) {
	for _, scene := range r.Scenes {
		for _, step := range scene.Steps {
			taken += step.Hints
			if step.Shown {
				shown++
			}
		}
	}
	return taken, shown
}
