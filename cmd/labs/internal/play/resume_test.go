package play

import (
	"slices"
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
		if got := c.flags.sitting(lab, labs.Sitting{Seed: 7, Offered: c.saved}); !slices.Equal(got.Offered, c.want) {
			t.Errorf("%s: draws from %v, want %v", name, got.Offered, c.want)
		}
	}
}
