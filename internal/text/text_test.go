package text

import (
	"slices"
	"testing"
)

func TestUnsafeCharactersAreDroppedOrShown(t *testing.T) {
	const given = "a\x1b[2J\u009b\u202e\u2028\uffff\tb\r\n日本"
	for _, c := range []struct{ got, want string }{
		{DropUnsafe(given), "a[2J\tb\n日本"},
		{ShowUnsafe(given), "a␛[2J\ufffd\ufffd\ufffd\ufffd\tb\n日本"},
		{OneLine(given), "a[2J b 日本"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestWrap(t *testing.T) {
	for given, want := range map[string][]string{
		"":                         {""},
		"run -lock=false\n\n  now": {"run", "-lock=false", "", "  now"},
		"abcdefghijklmn":           {"abcdefghijkl", "mn"},
		"状態のロックです":                 {"状態のロック", "です"},
		"\x1b[1mbold words go on":  {"\x1b[1mbold words\x1b[0m", "\x1b[1mgo on\x1b[0m"},
	} {
		if got := Wrap(given, 12); !slices.Equal(got, want) {
			t.Errorf("%q became %q", given, got)
		}
	}
}

func TestPlural(t *testing.T) {
	for n, want := range []string{"0 points", "1 point", "2 points"} {
		if got := Plural(n, "point"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
