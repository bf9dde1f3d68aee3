//go:build full

package engine

import (
	"testing"

	"github.com/statelabs/statelabs/engine/internal/replay"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

func TestNoiseChangesNoMarkOnAnyBackend(t *testing.T) {
	for i, backend := range []string{"local", "s3", "pg", "azurerm"} {
		first := uint64(100 * (i + 1))
		t.Run(backend, func(t *testing.T) { playWithNoise(t, backend, first, first+35) })
	}
}

func TestAReplaySitsOutALongTimeout(t *testing.T) {
	t.Parallel()
	r := openRunner(t, `[{id: expire, checks: [{label: expired, ran: {queued: true, refused: true}}]}]`, onLocal)
	replay, err := r.Replay(t.Context(), Attempt{Scene: "test", Actions: []labs.Action{
		{In: "A", Run: "terraform apply -var release=2"},
		{In: "B", Run: "terraform plan -lock-timeout=" + (patience + replay.Grace).String()},
		{In: "A", Type: "no", After: []labs.Moment{{In: "B", At: world.AtShell, Started: 1, Ended: 1}}},
	}})
	if err != nil || !replay.Status.Complete() {
		t.Errorf("%v %s: %+v", err, replay.Diverged, replay.Status.Steps)
	}
}
