package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
)

func TestTimelineShowsTheBackOff(t *testing.T) {
	in := func(command string, seconds float64, kind, text string, alarming bool) engine.Event {
		e := engine.Event{Seconds: seconds, Kind: kind, Terminal: command[:1], Command: command, Text: text, Alarming: alarming}
		switch kind {
		case "request":
			e.Code, e.Request = engine.EventRequest, "PUT"
		case "start":
			e.Code, e.Line = engine.EventStart, text
		}
		return e
	}
	d := newDocument(newLook(content.Dark), 40)
	d.timeline([]engine.Event{
		in("A1", -0.5, "lock", "takes the lease", false),
		{Seconds: 0.9, Kind: "input", Terminal: "B", Text: "$ tofu plan", Code: engine.EventLine, Line: "tofu plan"},
		in("B1", 1, "start", "tofu plan", false),
		in("B1", 1.5, "request", "PUT → 412", true),
		in("B1", 1.5, "request", "PUT → 412", true),
		in("B1", 2.5, "request", "PUT → 412", true),
		in("B1", 4.5, "request", "PUT → 200", false),
		in("A1", 3, "signal", "is stopped", false),
		in("B1", 5, "request", "PUT → 200", false),
		{Seconds: 6, Kind: "request", Text: "GET \a`x` → 200"},
		in("B1", 7, "end", "exits 0", false),
	})
	const want = `
  -0.5s A1  ◆ takes the lease
┄┄┄┄┄┄┄┄┄┄┄┄ the scene begins ┄┄┄┄┄┄┄┄┄┄
   0.9s B1  $ tofu plan
   1.5s B1  ✗ PUT → 412
   1.5s B1  ✗ PUT → 412
            ↻ try 2, 1.0s later
   2.5s B1  ✗ PUT → 412
   3.0s A1  ! is stopped
            ↻ try 3, 2.0s later
   4.5s B1  · PUT → 200
   5.0s B1  · PUT → 200
   6.0s -   · GET ` + "`x`" + ` → 200
   7.0s B1  ✓ exits 0`
	if got := "\n" + ansi.Strip(strings.Join(d.lines, "\n")); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
