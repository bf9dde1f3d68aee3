package play

import (
	"slices"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/labs"
)

func TestASavedDrawOutlastsAnAddedScene(t *testing.T) {
	lab := &labs.Lab{Draw: 1, Scenes: []labs.Scene{{ID: "a"}, {ID: "b"}, {ID: "new"}}, Added: []string{"new"}}
	earlier, all := []string{"a", "b"}, lab.SceneIDs()
	for name, c := range map[string]struct {
		flags       Request
		saved, want []string
	}{
		"resumed":               {Request{}, earlier, earlier},
		"from an older release": {Request{}, nil, earlier},
		"the same seed":         {Request{Seed: 7}, earlier, earlier},
		"another seed":          {Request{Seed: 8}, earlier, all},
		"restarted":             {Request{Seed: 7, Restart: true}, earlier, all},
	} {
		if got := c.flags.sitting(lab, labs.Sitting{Seed: 7, Offered: c.saved}, nil); !slices.Equal(got.Offered, c.want) {
			t.Errorf("%s: draws from %v, want %v", name, got.Offered, c.want)
		}
	}
}

func TestANewDrawPrefersScenesNotYetSeen(t *testing.T) {
	lab := &labs.Lab{Draw: 3}
	for id := range strings.SplitSeq("a b c d e f g h i j k l", " ") {
		lab.Scenes = append(lab.Scenes, labs.Scene{ID: id})
	}
	var seen []string
	for range 4 {
		seen = append(seen, lab.In(Request{Restart: true}.sitting(lab, labs.Sitting{}, seen)).SceneIDs()...)
	}
	if slices.Sort(seen); !slices.Equal(seen, lab.SceneIDs()) {
		t.Errorf("four draws gave %v", seen)
	}
	if again := lab.In(Request{}.sitting(lab, labs.Sitting{}, seen)); len(again.Scenes) != 3 {
		t.Errorf("with all seen, it drew %v", again.SceneIDs())
	}
}
