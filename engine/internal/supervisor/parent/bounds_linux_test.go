package parent

import (
	"testing"
	"time"
)

func TestANewProcessCountsAsWorkHoweverLittleItHasRun(t *testing.T) {
	type clocks = map[int]time.Duration
	before := clocks{2: 10, 3: 20}
	for _, c := range []struct {
		after clocks
		want  time.Duration
	}{
		{clocks{2: 10, 3: 20}, 0},
		{clocks{2: 11, 3: 22}, 3},
		{clocks{2: 10}, littleWork},
		{clocks{2: 10, 4: 20}, littleWork},
	} {
		if got := workBetween(before, c.after); got != c.want {
			t.Errorf("%v: got %d, want %d", c.after, got, c.want)
		}
	}
}
