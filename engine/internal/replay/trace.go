package replay

import (
	"strings"
	"sync"

	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// maxOutput is how much of the end of an action's output a Difference quotes.
const maxOutput = 2000

// trace is what came of one action in a replay.
type trace struct {
	output string
	// exit is nil unless the action is a line that came back to the prompt.
	exit *int
}

// tracer gathers what each action of a replay prints, and how each line ends.
type tracer struct {
	world *world.World

	mu sync.Mutex
	// all has one element for each action that has been started.
	all []trace
	// For each terminal, open holds the actions whose output has not been collected yet, and
	// line the index of the line whose exit status is still to come.
	open map[string][]openAction
	line map[string]int
}

type openAction struct{ index, mark int }

func newTracer(w *world.World) *tracer {
	return &tracer{world: w, open: map[string][]openAction{}, line: map[string]int{}}
}

// begin is called as an action is about to be done.
func (t *tracer) begin(a labs.Action) {
	t.mu.Lock()
	defer t.mu.Unlock()
	index := len(t.all)
	t.all = append(t.all, trace{})
	// The output of a long dialogue with one program is collected in parts, so that no
	// action's text is read many times.
	if a.Run != "" || len(t.open[a.In]) >= 8 {
		t.collect(a.In)
	}
	if a.Run != "" {
		t.line[a.In] = index
	}
	t.open[a.In] = append(t.open[a.In], openAction{index, t.world.Printed(a.In)})
}

func (t *tracer) observe(e world.Event, snap world.Snapshot) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if index, waiting := t.line[e.Terminal]; waiting && e.Kind == world.Prompted {
		t.all[index].exit = new(snap.Terminals[e.Terminal].Status)
		delete(t.line, e.Terminal)
	}
}

// collect takes the output of a terminal's open actions. The caller holds t.mu.
func (t *tracer) collect(terminal string) {
	for _, a := range t.open[terminal] {
		text := []rune(strings.TrimSpace(t.world.TranscriptFrom(terminal, a.mark)))
		t.all[a.index].output = string(text[max(0, len(text)-maxOutput):])
	}
	delete(t.open, terminal)
}

func (t *tracer) finish() []trace {
	t.mu.Lock()
	defer t.mu.Unlock()
	for terminal := range t.open {
		t.collect(terminal)
	}
	return t.all
}
