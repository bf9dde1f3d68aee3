package screen

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestASnapshotTakenAnywhereLeadsToTheSameScreen(t *testing.T) {
	for name, output := range map[string]string{
		"history":   strings.Repeat("a row\r\n", 9) + "\x1b[1;31mred and long enough to wrap\x1b[m\r\n$ \x1b[?2004h",
		"the edge":  "0123456789next 状態の鍵だ状態",
		"an editor": "$ vim\r\n\x1b[?1049h\x1b[?1h\x1b[?25l\x1b[2;4rone\x1b[4;1Htwo\n\nthree\x1b[r\x1b[?1049l$ ",
		"a query":   "\x1b[6n\x1b[cdone",
	} {
		for at := range len(output) {
			answered := make(chan []byte, 1)
			first, late := New(10, 5, func([]byte) {}), New(10, 5, func(p []byte) { answered <- p })
			_, _ = first.Write([]byte(output[:at]))
			_, _ = late.Write(first.Snapshot())
			late.Send([]byte("key"))
			if got := <-answered; string(got) != "key" {
				t.Errorf("%s, at %d: the snapshot was answered with %q", name, at, got)
			}
			late.out.close()
			for _, s := range []*Screen{first, late} {
				_, _ = s.Write([]byte(output[at:]))
				s.Close()
			}
			if diff := cmp.Diff(append(first.Lines(), first.Text()), append(late.Lines(), late.Text())); diff != "" || first.modes.paste != late.modes.paste {
				t.Fatalf("%s, at %d (-first +late):\n%s", name, at, diff)
			}
		}
	}
}
