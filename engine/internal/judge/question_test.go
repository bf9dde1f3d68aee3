package judge

import (
	"strings"
	"testing"

	"github.com/statelabs/statelabs/labs"
)

func answered(t *testing.T, spec labs.Question, text string) QuestionStatus {
	t.Helper()
	q := &question{Question: spec}
	q.measure(func(string) (string, bool) { return "", false })
	if err := q.give(text); err != nil {
		t.Errorf("%.40q: %v", text, err)
	}
	return q.status()
}

func TestAnswersAsTheyAreTypedAndPasted(t *testing.T) {
	id := labs.Question{Answer: []string{"0a1b-2c3d"}}
	for text, right := range map[string]bool{
		"0A1B-2C3D": true, " 0a1b-2c3d\r\n": true, `"0a1b-2c3d",`: true, "“0a1b-2c3d”": true, "`0a1b-2c3d`": true,
		"\u00a0\t' 0a1b-2c3d '\u3000": true, "\ufeff0a1b\u2011\u200b2c3d": true, "0a1b–2c3d": true,
		"0a1b2c3d": false, "0a1b-2c3": false, "0a1b-2c3d 0a1b-2c3e": false, strings.Repeat("é", maxAnswer): false,
	} {
		if got := answered(t, id, text); got.Right != right {
			t.Errorf("%.40q: right is %v", text, got.Right)
		}
	}
	if !answered(t, labs.Question{Options: []labs.Option{{Text: "Bob's"}, {Text: "Alice's plan", Right: true}}}, "alice’s\u00a0 plan").Right {
		t.Error("a curly apostrophe made an option wrong")
	}
}

func TestOptionsThatDifferOnlyInCaseStayApart(t *testing.T) {
	for _, spec := range []labs.Question{
		{Options: []labs.Option{{Text: "id"}, {Text: "ID", Right: true}}},
		{Options: []labs.Option{{Text: "id"}, {Text: "ID"}}, Answer: []string{"ID"}},
	} {
		if answered(t, spec, "id").Right || !answered(t, spec, "ID").Right {
			t.Errorf("%+v takes one for the other", spec)
		}
	}
}

func TestAnswersFromOtherKeyboards(t *testing.T) {
	for _, c := range []struct {
		want, typed string
		right       bool
	}{
		{"412", "４１２", true}, {"0a1b-2c", "０Ａ１ｂ－２ｃ", true}, {"412", "４１３", false},
		{"açık", "AÇIK", true}, {"AÇIK", "açık", true}, {"kilit", "KİLİT", true}, {"ID", "ıd", true},
		{"açık", "ac\u0327ık", true}, {"açık", "acık", false}, {"straße", "STRASSE", true},
	} {
		if got := answered(t, labs.Question{Answer: []string{c.want}}, c.typed); got.Right != c.right {
			t.Errorf("%q for %q: right is %v", c.typed, c.want, got.Right)
		}
	}
}

func TestARecordedChoiceIsFoundByItsTextAndThenItsPlace(t *testing.T) {
	spec := labs.Question{Answer: []string{"Red"}, Options: []labs.Option{{Text: "Blue"}, {Text: "Crimson", Was: []string{"Red"}}}}
	for _, c := range []struct {
		text  string
		place int
		right bool
	}{{"Crimson", 1, true}, {"Blue", 2, false}, {"Red", 0, true}, {"red", 1, true}, {"Scarlet", 2, true}, {"Navy", 1, false}} {
		text := (&question{Question: spec}).recordedText(c.text, c.place)
		if got := answered(t, spec, text); got.Right != c.right {
			t.Errorf("%+v was taken as %q", c, got.Given)
		}
	}
	for _, place := range []int{-1, 0, 3} {
		if q := (&question{Question: spec}); q.give(q.recordedText("Scarlet", place)) == nil {
			t.Errorf("place %d chose %q", place, q.given)
		}
	}
}
