package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/statelabs/statelabs/labs"
)

// maxAnswer is many times the longest value that a question can ask for.
const maxAnswer = 2000

// question is a question or a prediction, with the answer that was given.
type question struct {
	labs.Question
	given string
	// tries counts the answers that were taken.
	tries int
	// accepted holds the right answers, once they have been measured.
	accepted []string
	measured bool
	// closed is set when a question that takes one answer takes no more.
	closed bool
}

func newQuestions(specs []labs.Question) []*question {
	all := make([]*question, len(specs))
	for i, spec := range specs {
		all[i] = &question{Question: spec}
	}
	return all
}

// measure fixes the right answers, by filling in their references.
func (q *question) measure(value func(string) (string, bool)) {
	q.measured = true
	for _, template := range q.Answer {
		if answer, err := labs.Expand(template, value); err == nil && answer != "" {
			q.accepted = append(q.accepted, answer)
		}
	}
}

func (q *question) give(text string) error {
	if err := q.take(text); err != nil {
		return err
	}
	q.tries++
	q.closed = q.Once
	return nil
}

func (q *question) take(text string) error {
	chosen := q.option(text)
	switch {
	case q.closed:
		return fmt.Errorf("%s takes one answer, before the next step is done", q.ID)
	case utf8.RuneCountInString(text) > maxAnswer:
		return fmt.Errorf("an answer can be %d characters long; give just the value", maxAnswer)
	case chosen >= 0:
		q.given = q.Options[chosen].Text
	case plainAnswer(text) == "":
		return errors.New("the answer is empty")
	case len(q.Options) == 0:
		q.given = strings.TrimSpace(text)
	default:
		return fmt.Errorf("%q is not one of the options of %s", text, q.ID)
	}
	return nil
}

// option returns the index of the option that has or had this text, or -1.
func (q *question) option(text string) int {
	// An exact match comes first, since two options may differ only in what plainAnswer ignores.
	if i := slices.IndexFunc(q.Options, func(o labs.Option) bool { return slices.Contains(o.Wordings(), text) }); i >= 0 {
		return i
	}
	plain := plainAnswer(text)
	return slices.IndexFunc(q.Options, func(o labs.Option) bool {
		return plain != "" && slices.ContainsFunc(o.Wordings(), func(w string) bool { return plainAnswer(w) == plain })
	})
}

// recordedText returns the text to give for a recorded answer. If no option has that text any
// longer, it uses the option numbered place, from 1.
func (q *question) recordedText(text string, place int) string {
	if q.option(text) < 0 && place >= 1 && place <= len(q.Options) {
		return q.Options[place-1].Text
	}
	return text
}

// plainAnswer returns the form in which answers are compared. It ignores letter case,
// full-width characters, spacing, the quotes and comma that come along when a value is copied
// out of JSON, and what a word processor or a chat does to quotes and dashes.
func plainAnswer(text string) string {
	text = norm.NFC.String(cases.Fold().String(width.Fold.String(text)))
	// Turkish pairs I with ı and İ with i. The language is not known, so all four match.
	text = strings.NewReplacer("ı", "i", "i\u0307", "i").Replace(text)
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Dash, r):
			return '-'
		case strings.ContainsRune("‘’‚", r):
			return '\''
		case strings.ContainsRune("“”„«»", r):
			return '"'
		}
		return r
	}, text)
	return strings.Trim(strings.Join(strings.Fields(text), " "), " \"'`,")
}

func (q *question) accepts(value string) bool {
	return slices.ContainsFunc(q.accepted, func(a string) bool { return plainAnswer(a) == plainAnswer(value) })
}

// rightAnswer returns "" while the answer is not known.
func (q *question) rightAnswer() string {
	for _, o := range q.Options {
		if slices.ContainsFunc(o.Values(), func(v string) bool { return slices.Contains(q.accepted, v) }) {
			return o.Text
		}
	}
	for _, o := range q.Options {
		if o.Right || slices.ContainsFunc(o.Values(), q.accepts) {
			return o.Text
		}
	}
	if len(q.accepted) > 0 {
		return q.accepted[0]
	}
	return ""
}

func (q *question) status() QuestionStatus {
	s := QuestionStatus{ID: q.ID, Given: q.given, Closed: q.closed, Tries: q.tries}
	if !q.measured {
		return s
	}
	s.Measured = q.rightAnswer()
	s.Right = q.given != "" && (q.given == s.Measured || len(q.Options) == 0 && q.accepts(q.given))
	if i := slices.IndexFunc(q.Options, func(o labs.Option) bool { return o.Text == q.given }); i >= 0 {
		s.Why = q.Options[i].Why
	}
	if s.Right {
		s.Why = strings.TrimSpace(s.Why + " " + q.Why)
	}
	return s
}

// predictionStatus is status for a prediction, which gets its explanation even if it was wrong.
func (q *question) predictionStatus() QuestionStatus {
	s := q.status()
	if q.measured && !s.Right {
		s.Why = strings.TrimSpace(s.Why + " " + q.Why)
	}
	return s
}
