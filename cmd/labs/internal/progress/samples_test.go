package progress

import (
	"testing"

	"github.com/statelabs/statelabs/internal/saved/savedtest"
)

func TestTheSamplesUseEveryField(t *testing.T) {
	savedtest.Samples[begunDocument](t, begunSample)
	savedtest.Samples[trustDocument](t, trustSample)
	drawn := savedtest.Samples[document](t, "testdata/format-1.json", "testdata/format-1-drawn.json", "testdata/format-1-seen.json", "testdata/format-1-effects.json",
		"testdata/format-1-revealed.json", "testdata/format-1-locks.json")[1]
	if drawn.Seed != 4821 || drawn.Scenes["one"].Points() != 2 {
		t.Errorf("got %+v", drawn)
	}
}
