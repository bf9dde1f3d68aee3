package play

import (
	"cmp"
	"iter"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/diagram"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// Debrief is what the end of a lab shows, besides the View's Results.
type Debrief struct {
	// Predictions holds the first guess at each that was made and measured.
	Predictions []Prediction `json:"predictions,omitempty"`
	// Missed holds the questions that were not right at the first try.
	Missed []Miss `json:"missed,omitempty"`
	// Cautions explain the risky moves in the attempts that count.
	Cautions []Caution `json:"cautions,omitempty"`
	// Diagrams holds that of the best attempt at each scene, by its ID.
	Diagrams map[string]*diagram.Diagram `json:"diagrams"`
	// Comparison is nil unless the lab compares backends.
	Comparison *Comparison     `json:"comparison,omitempty"`
	Text       content.Section `json:"text"`
}

// Prediction is a guess beside what happened.
type Prediction struct {
	Ask string `json:"ask"`
	// Label is a short name for it, if it has one.
	Label    string `json:"label,omitempty"`
	Given    string `json:"given"`
	Measured string `json:"measured"`
	Right    bool   `json:"right,omitempty"`
}

// Miss is a question that was not right at the first try.
type Miss struct {
	// Scene is a title.
	Scene string `json:"scene"`
	Ask   string `json:"ask"`
	Tries int    `json:"tries"`
	// Answer and Why are empty while the question can still be answered.
	Answer string `json:"answer,omitempty"`
	Why    string `json:"why,omitempty"`
}

// Caution is a risky move that passed.
type Caution struct {
	// Scene is a title.
	Scene string `json:"scene"`
	Text  string `json:"text"`
}

// Comparison is what the learner has measured on each backend.
type Comparison struct {
	Backends []string        `json:"backends"`
	Rows     []ComparisonRow `json:"rows"`
}

// ComparisonRow has a cell for each backend, which is empty if it was not measured.
type ComparisonRow struct {
	Label string   `json:"label"`
	Cells []string `json:"cells"`
}

func (p *Play) openDebrief() {
	p.leave()
	var others []*progress.Store
	if p.options.Others != nil {
		var err error
		if others, err = p.options.Others(); err != nil {
			p.notify(OthersUnread, err.Error())
		}
	}
	p.debrief = &Debrief{Text: p.options.Lesson.Debrief, Comparison: Compare(p.card, p.runner.Target(), others)}
	p.debrief.Diagrams = map[string]*diagram.Diagram{}
	for _, scene := range p.lab.Scenes {
		if saved := p.card.Scene(scene.ID); saved.Known == nil {
			p.debrief.add(scene, p.options.Lesson.Scene(scene.ID).Title, saved)
		}
	}
	for q, result := range predictions(p.card) {
		if result.Given != "" && result.Measured != "" {
			p.debrief.Predictions = append(p.debrief.Predictions, Prediction{q.Ask, q.Compare, result.Given, result.Measured, result.Right})
		}
	}
}

// add takes in a scene whose verdicts the learner may know.
func (d *Debrief) add(scene labs.Scene, title string, saved progress.Scene) {
	if saved.Diagram != nil {
		d.Diagrams[scene.ID] = saved.Diagram
	}
	for _, step := range saved.Steps {
		for _, text := range step.Cautions {
			d.Cautions = append(d.Cautions, Caution{title, text})
		}
	}
	missed := saved.Past().Missed
	for _, step := range scene.Steps {
		for i, spec := range step.Questions {
			at := slices.IndexFunc(missed, func(q engine.QuestionStatus) bool { return q.ID == spec.ID })
			if at < 0 {
				continue
			}
			miss := Miss{Scene: title, Ask: spec.Ask, Tries: missed[at].Tries}
			if status := missed[at]; status.Right || status.Closed || saved.Complete {
				q := closeQuestion(describeForm(step.Questions, i, ""), spec, status)
				miss.Answer, miss.Why = q.Answer, q.AnswerWhy
			}
			d.Missed = append(d.Missed, miss)
		}
	}
}

// predictions yields each of a lab's predictions, with what the learner may know of its result.
func predictions(card *progress.Card) iter.Seq2[labs.Question, engine.QuestionStatus] {
	return func(yield func(labs.Question, engine.QuestionStatus) bool) {
		for _, scene := range card.Lab().Scenes {
			results := map[string]engine.QuestionStatus{}
			if saved := card.Scene(scene.ID); saved.Known == nil {
				for _, result := range saved.Past().Predictions {
					results[result.ID] = result
				}
			}
			for _, step := range scene.Steps {
				for _, q := range step.Predictions {
					if !yield(q, results[q.ID]) {
						return
					}
				}
			}
		}
	}
}

// Compare takes this run's measurements, then those of other runs with the same
// tool, then the rest. It returns nil if there is nothing to compare.
func Compare(current *progress.Card, target labs.Target, others []*progress.Store) *Comparison {
	c := &Comparison{Backends: current.Lab().Backends}
	take := func(backend string, card *progress.Card) {
		column := slices.Index(c.Backends, backend)
		for q, result := range predictions(card) {
			if q.Compare == "" || column < 0 {
				continue
			}
			row := slices.IndexFunc(c.Rows, func(r ComparisonRow) bool { return r.Label == q.Compare })
			if row < 0 {
				row, c.Rows = len(c.Rows), append(c.Rows, ComparisonRow{q.Compare, make([]string, len(c.Backends))})
			}
			c.Rows[row].Cells[column] = cmp.Or(c.Rows[row].Cells[column], result.Measured)
		}
	}
	take(target.Backend, current)
	for _, sameTool := range []bool{true, false} {
		for _, store := range others {
			if t := store.Target(); (t.Tool == target.Tool) == sameTool {
				take(t.Backend, store.CardIn(current.Lab()))
			}
		}
	}
	if len(c.Rows) == 0 || len(c.Backends) < 2 {
		return nil
	}
	return c
}
