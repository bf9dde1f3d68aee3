package play

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/internal/text"
)

// Notes returns the debrief as Markdown to keep, with what each finished scene
// said to remember and the files that the learner wrote.
func (p *Play) Notes() (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	d := p.debrief
	if d == nil {
		return "", errors.New("the debrief is not open")
	}
	var n notes
	score, target := p.card.Score(), p.runner.Target()
	n.say("# %s", p.lab.Title)
	n.say("%d of %s, on %s with %s.", score.Points, text.Plural(score.Max, "point"), target.Backend, target.Tool)
	if len(d.Text.Blocks) > 0 {
		n.say("## To take away\n\n%s", d.Text.Blocks)
	}
	n.mistakes(d)
	for _, scene := range p.lab.Scenes {
		saved, remember := p.card.Scene(scene.ID), p.options.Lesson.Remember(scene.ID).Blocks
		if !saved.Complete && !saved.Revealed {
			remember = nil
		}
		if len(remember)+len(saved.Files) == 0 {
			continue
		}
		n.say("## %s", p.options.Lesson.Scene(scene.ID).Title)
		if len(remember) > 0 {
			n.say("%s", remember)
		}
		for _, path := range slices.Sorted(maps.Keys(saved.Files)) {
			n.file(path, saved.Files[path])
		}
	}
	return strings.Join(n, "\n\n") + "\n", nil
}

// notes is a document's paragraphs.
type notes []string

func (n *notes) say(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

func (n *notes) mistakes(d *Debrief) {
	if len(d.Missed) > 0 {
		n.say("## Questions that you missed")
	}
	for _, q := range d.Missed {
		n.say("**%s** (%s): %s", q.Scene, q.Count(), q.Ask)
		if q.Answer != "" {
			n.say("> Right answer: %s", strings.TrimSpace(text.OneLine(strings.TrimSuffix(q.Answer, ".")+". "+q.Why)))
		}
	}
	if len(d.Cautions) > 0 {
		n.say("## Risks that you took")
	}
	for _, c := range d.Cautions {
		n.say("**%s**: %s", c.Scene, c.Text)
	}
	surprises := slices.DeleteFunc(slices.Clone(d.Predictions), func(q Prediction) bool { return q.Right })
	if len(surprises) > 0 {
		n.say("## What surprised you")
	}
	for _, q := range surprises {
		n.say("%s\n\n> Measured: %s", q.Ask, q.Measured)
	}
}

// file adds a file's name and text, in a fence that the text cannot close.
func (n *notes) file(path, content string) {
	fence := "```"
	for strings.Contains(content, fence) {
		fence += "`"
	}
	name := strings.ReplaceAll(text.OneLine(path), "`", "'")
	n.say("Your `%s`:\n\n%s\n%s\n%[2]s", name, fence, strings.TrimSuffix(text.DropUnsafe(content), "\n"))
}

// Count says how many tries a question took.
func (q Miss) Count() string {
	switch q.Tries {
	case 0:
		return "not answered in time"
	case 1:
		return "1 try"
	}
	return fmt.Sprintf("%d tries", q.Tries)
}
