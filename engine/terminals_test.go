package engine

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

func TestKeysAndSizesReachOnlyTheLearnersTerminals(t *testing.T) {
	p := startScene(t, openScene(t, `
    setup: [{in: alice, run: "true"}]
    steps: `+neverDone, nil, onLocal))
	for _, terminal := range []string{"A", "alice"} {
		size := p.output(terminal, "stty size")
		p.Resize(terminal, 77, 11)
		p.Input(terminal, []byte("typed=yes\r"))
		p.keys(terminal, "", at(world.AtShell))
		want := "yes 11 77"
		if terminal == "alice" {
			want = "no " + size
		}
		if got := p.output(terminal, "echo ${typed-no} $(stty size)"); got != want {
			t.Errorf("%s says %q, want %q", terminal, got, want)
		}
		if got := p.AtShell(terminal); got != (terminal == "A") {
			t.Errorf("AtShell(%q) is %v", terminal, got)
		}
	}
}

func TestMakeWayLeavesAHiddenTerminalsInputAlone(t *testing.T) {
	p := startScene(t, openScene(t, `
    setup: [{in: alice, run: "gate go; wc -l > count", until: gate}]
    steps: `+neverDone, nil, onLocal))
	// A terminal cannot hold all this, so the paste lasts until the gate opens.
	var paste sync.WaitGroup
	paste.Go(func() { p.world.Input("alice", []byte(strings.Repeat(strings.Repeat("x", 2000)+"\n", 60))) })
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if _, err := p.world.Await(ctx, func(world.Snapshot) bool {
		return strings.Contains(p.world.Transcript("alice"), "xxxx")
	}); err != nil {
		t.Fatal(err)
	}
	p.MakeWay("alice")
	p.sh("A", "gate open go")
	paste.Wait()
	p.do(labs.Action{In: "alice", Press: "ctrl-d", Until: "done"})
	p.says("A", "cat count", "60")
}
