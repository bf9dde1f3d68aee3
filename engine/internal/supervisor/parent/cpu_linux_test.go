package parent

import (
	"testing"
	"time"
)

func TestABudgetIsEarnedBackUpToItsBurst(t *testing.T) {
	const s = time.Second
	start := time.Now()
	b := budget{CPU: CPU{Burst: 10 * s, Share: 0.5}, left: 10 * s, at: start}
	for _, c := range []struct{ ran, at, left time.Duration }{
		{4 * s, 0, 6 * s},
		{16 * s, 4 * s, -4 * s},
		{1 * s, 6 * s, -3 * s}, // A process has gone, with its time.
		{2 * s, 100 * s, 9 * s},
	} {
		if left := b.spend(c.ran, start.Add(c.at)); left != c.left {
			t.Errorf("%+v: %s is left", c, left)
		}
	}
}
