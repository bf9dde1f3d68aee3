package report

import (
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/internal/text"
)

// line makes text safe, and one line. Like the rest of a report it shows unsafe
// characters instead of dropping them, since they are evidence.
func line(s string) string { return strings.Join(strings.Fields(text.ShowUnsafe(s)), " ") }

// fileName keeps white space, which may be all that tells two files apart.
func fileName(name string) string {
	return strings.NewReplacer("\n", "␊", "\t", "␉").Replace(text.ShowUnsafe(name))
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// withCode escapes text, and puts what is between backticks in a code element.
// A backtick that has no partner stays as it is.
func withCode(text string, escape func(string) string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "`")
		code, after, closed := strings.Cut(rest, "`")
		if !closed {
			return out.String() + escape(text)
		}
		out.WriteString(escape(before) + "<code>" + escape(code) + "</code>")
		text = after
	}
}

// clean makes all of a result's text printable, and blames a broken rule on one
// step. Each format does its own escaping.
func clean(r *grade.Result) {
	apply := func(f func(string) string, texts ...*string) {
		for _, text := range texts {
			*text = f(*text)
		}
	}
	apply(fileName, &r.File)
	apply(line, &r.Learner, &r.Lab, &r.Backend, &r.Tool, &r.ToolVersion, &r.Sandbox, &r.Picked)
	apply(text.ShowUnsafe, &r.Problem)
	for i := range r.Twins {
		apply(fileName, &r.Twins[i])
	}
	for i := range r.Partners {
		apply(line, &r.Partners[i])
	}
	for i := range r.LeftOut {
		apply(line, &r.LeftOut[i])
	}
	for i := range r.Added {
		apply(line, &r.Added[i])
	}
	for i := range r.Differs {
		d := &r.Differs[i]
		apply(line, &d.Scene, &d.Text, &d.Why)
		apply(text.ShowUnsafe, &d.Output)
	}
	for i := range r.Flags {
		apply(line, (*string)(&r.Flags[i]))
	}
	for i := range r.Scenes {
		scene := &r.Scenes[i]
		apply(line, &scene.ID, &scene.Title, &scene.Diverged)
		blameOneStep(scene)
		for j := range scene.Steps {
			step := &scene.Steps[j]
			apply(line, &step.ID, &step.Title)
			if step.Adjusted != nil {
				apply(line, &step.Adjusted.Reason)
			}
			for k := range step.Tries {
				apply(line, &step.Tries[k].ID, &step.Tries[k].Ask)
			}
			for k := range step.Cautions {
				apply(line, &step.Cautions[k])
			}
			for k := range step.Losses {
				apply(text.ShowUnsafe, &step.Losses[k].Ask, &step.Losses[k].Expected, &step.Losses[k].Seen, &step.Losses[k].Told)
			}
		}
		for j := range scene.Timeline {
			e := &scene.Timeline[j]
			apply(text.ShowUnsafe, &e.Kind, &e.Terminal, &e.Command, &e.Text)
		}
		if d := scene.Diagram; d != nil {
			for j := range d.Lanes {
				apply(line, &d.Lanes[j])
			}
			for j := range d.States {
				apply(line, &d.States[j])
			}
			for j := range d.Bars {
				bar := &d.Bars[j]
				apply(line, &bar.Lane, &bar.Label, &bar.Line, &bar.Outcome)
				for k := range bar.Pauses {
					apply(line, (*string)(&bar.Pauses[k].Activity))
				}
			}
			for j := range d.Holds {
				apply(line, &d.Holds[j].State, &d.Holds[j].Lane, &d.Holds[j].Kind)
			}
			for j := range d.Marks {
				apply(line, &d.Marks[j].Lane, &d.Marks[j].Kind, &d.Marks[j].Label)
			}
		}
		transcripts := map[string]string{}
		for name, transcript := range scene.Transcripts {
			if transcript = strings.TrimSpace(text.ShowUnsafe(transcript)); transcript != "" {
				transcripts[line(name)] = transcript
			}
		}
		scene.Transcripts = transcripts
	}
}
