package helper

import "testing"

func TestFold(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{"one two three", 0, "one two three"},
		{"one two three", 7, "one two\nthree"},
		{"one two three", 6, "one\ntwo\nthree"},
		{"unbreakable word", 4, "unbreakable\nword"},
		{"één twee\none two", 8, "één twee\none two"},
	} {
		if got := fold(c.text, c.width); got != c.want {
			t.Errorf("fold(%q, %d) = %q, want %q", c.text, c.width, got, c.want)
		}
	}
}
