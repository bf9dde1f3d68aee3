package report

import (
	"strings"
	"unicode"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
)

// unsafe reports whether a character can drive a terminal, reorder the text
// around it or make XML invalid.
func unsafe(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' ||
		unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
}

// block shows unsafe characters instead of dropping them, since they are evidence.
func block(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !unsafe(r):
			return r
		case r < ' ':
			return '␀' + r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func line(text string) string { return strings.Join(strings.Fields(block(text)), " ") }

// fileName keeps white space, which may be all that tells two files apart.
func fileName(text string) string {
	return strings.NewReplacer("\n", "␊", "\t", "␉").Replace(block(text))
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// clean makes all of a result's text printable. Markup is each format's concern.
func clean(r *grade.Result) {
	apply := func(f func(string) string, texts ...*string) {
		for _, text := range texts {
			*text = f(*text)
		}
	}
	apply(fileName, &r.File)
	apply(line, &r.Learner, &r.Lab, &r.Backend, &r.Tool, &r.ToolVersion, &r.Sandbox, &r.Picked)
	apply(block, &r.Problem)
	for i := range r.Twins {
		apply(fileName, &r.Twins[i])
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
		apply(block, &d.Output)
	}
	for i := range r.Flags {
		apply(line, (*string)(&r.Flags[i]))
	}
	for i := range r.Scenes {
		scene := &r.Scenes[i]
		apply(line, &scene.ID, &scene.Title, &scene.Diverged)
		for j := range scene.Steps {
			step := &scene.Steps[j]
			apply(line, &step.ID, &step.Title)
			if step.Adjusted != nil {
				apply(line, &step.Adjusted.Reason)
			}
			for k := range step.Losses {
				apply(block, &step.Losses[k].Expected, &step.Losses[k].Seen)
			}
		}
		for j := range scene.Timeline {
			e := &scene.Timeline[j]
			apply(block, &e.Kind, &e.Terminal, &e.Command, &e.Text)
		}
		transcripts := map[string]string{}
		for name, text := range scene.Transcripts {
			if text = strings.TrimSpace(block(text)); text != "" {
				transcripts[line(name)] = text
			}
		}
		scene.Transcripts = transcripts
	}
}
