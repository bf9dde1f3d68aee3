package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/diagram"
	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/internal/text"
)

// feedback is one person's page. The template is given these types and never a
// result, so a new field of a result cannot reach a learner by accident. They
// leave out right answers, and any text that could name someone else: files,
// twins, partners, the typed name, problems and the reasons for corrections.
type feedback struct {
	Name, Detail, Total string
	PassMark            float64
	Absent              bool
	Invalid             int
	Labs                []labFeedback
}

type labFeedback struct {
	Title, Score, Verdict string
	Mark                  markCell
	Notes                 []string
	Scenes                []sceneFeedback
}

type sceneFeedback struct {
	Title, Score string
	Notes        []string
	Steps        []stepFeedback
	Diagram      *diagram.Diagram
}

type stepFeedback struct {
	Title, Score, Class, Remark string
	Losses                      []grade.Loss
	Cautions                    []string
}

// text is the step's feedback for a format that has no markup.
func (f stepFeedback) text() string {
	var lines []string
	if f.Remark != "" {
		lines = append(lines, f.Remark)
	}
	lines = append(lines, lossLines(f.Losses)...)
	for _, caution := range f.Cautions {
		lines = append(lines, "A risk that you took: "+caution)
	}
	return strings.Join(lines, "\n")
}

func feedbackFor(p *grade.Person, labs []grade.Lab, results *grade.Spool, passMark float64) (feedback, error) {
	f := feedback{Name: personName(p), Total: totalOf(p), PassMark: passMark, Absent: p.Absent(), Invalid: len(p.Invalid)}
	if p.Name != "" {
		f.Detail = line(cmp.Or(p.Email, p.ID))
	}
	for i, mark := range p.Marks {
		lab := labFeedback{Title: line(cmp.Or(labs[i].Title, labs[i].ID)), Mark: describeMark(mark)}
		switch {
		case mark.Pending != "":
			lab.Notes = []string{"Your instructor has something to settle before this lab has a mark."}
		case len(mark.SetAside) > 0:
			lab.Notes = []string{"No work of yours counts for this lab. If you handed some in, ask your instructor."}
		case mark.Final():
			r, err := results.Result(mark.Best.File)
			if err != nil {
				return f, err
			}
			clean(&r)
			lab.fill(result{Result: r}, len(mark.HandIns))
		}
		f.Labs = append(f.Labs, lab)
	}
	return f, nil
}

func (l *labFeedback) fill(r result, handIns int) {
	l.Score, l.Verdict = r.Score(), r.Verdict()
	if handIns > 1 {
		l.Notes = append(l.Notes, fmt.Sprintf("This is the best of %d hand-ins.", handIns))
	}
	if n := len(r.LeftOut); n > 0 {
		l.Notes = append(l.Notes, "The total leaves out "+text.Plural(n, "scene")+" that your machine could not run.")
	}
	if n := len(r.Added); n > 0 {
		l.Notes = append(l.Notes, "The total leaves out "+text.Plural(n, "scene")+" that the lab did not have when you played it.")
	}
	for _, scene := range r.Scenes {
		l.Scenes = append(l.Scenes, sceneFeedbackFor(scene, r.Differs))
	}
}

func sceneFeedbackFor(scene grade.Scene, differs []grade.Difference) sceneFeedback {
	f := sceneFeedback{Title: cmp.Or(scene.Title, scene.ID), Score: fmt.Sprintf("%d/%d", scene.Points, scene.Max)}
	if notAttempted(scene) {
		f.Score += ", not attempted"
		return f
	}
	note := func(applies bool, sentence string) {
		if applies {
			f.Notes = append(f.Notes, sentence)
		}
	}
	note(scene.Excluded, "This scene has changed since you played it. Only the steps that still pass are marked.")
	note(slices.ContainsFunc(scene.Steps, func(s grade.Step) bool { return s.Adjusted != nil }), "Your instructor adjusted the points for this scene.")
	note(scene.Diverged != "", "The replay could not follow your work to its end. The points earned until then are kept.")
	if i := slices.IndexFunc(differs, func(d grade.Difference) bool { return d.Scene == scene.ID }); i >= 0 {
		note(true, fmt.Sprintf("The replay gave fewer points than you saw, and first went another way at action %d. Ask your instructor if that seems wrong.", differs[i].Action))
	}
	if !scene.Revealed {
		note(scene.Attempted && scene.Points < scene.Max, "The steps are not listed, as that could give the scene away. Play it to its end to see them.")
		return f
	}
	f.Diagram = scene.Diagram
	for _, step := range scene.Steps {
		f.Steps = append(f.Steps, stepFeedbackFor(scene, step))
	}
	return f
}

func stepFeedbackFor(scene grade.Scene, step grade.Step) stepFeedback {
	f := stepFeedback{Title: step.Title, Score: fmt.Sprintf("%d/%d", step.Points, step.Max), Class: "none", Cautions: step.Cautions}
	switch {
	case !scene.Marks(step):
		f.Class, f.Score, f.Remark = "unchecked", "?", "not marked"
	case step.Adjusted != nil:
		f.Class, f.Remark = "part", "adjusted"
	case !lost(scene, step):
		f.Class = "full"
	case step.Shown:
		f.Class, f.Remark = "part", "the solution was shown"
	case !reached(step):
		f.Class, f.Remark = "plain", "not reached"
	default:
		for _, loss := range step.Losses {
			switch loss.Kind {
			case "check", "rule":
				// Seen quotes the Lock Info, which questions ask for.
				f.Losses = append(f.Losses, grade.Loss{Expected: loss.Expected, Seen: cmp.Or(loss.Told, "it did not happen")})
			case "question":
				f.Losses = append(f.Losses, grade.Loss{Ask: loss.Ask, Seen: loss.Seen})
			}
		}
	}
	return f
}
