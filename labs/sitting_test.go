package labs

import (
	"slices"
	"strings"
	"testing"
)

func TestADrawFollowsFromItsSeed(t *testing.T) {
	lab := &Lab{Draw: 3}
	for id := range strings.SplitSeq("abcdefgh", "") {
		lab.Scenes = append(lab.Scenes, Scene{ID: id})
	}
	drawn := func(s Sitting) (ids string) {
		for _, scene := range lab.In(s).Scenes {
			ids += scene.ID
		}
		return ids
	}
	for _, c := range []struct {
		sitting Sitting
		want    string
	}{
		{Sitting{}, "abcdefgh"},
		{Sitting{Seed: 1}, "gca"},
		{Sitting{Seed: 2}, "fad"},
		{Sitting{Seed: 1, LeftOut: []string{"g"}}, "cab"},
		{Sitting{Seed: 1, Picked: "h"}, "h"},
	} {
		if got := drawn(c.sitting); got != c.want {
			t.Errorf("%+v draws %s, want %s", c.sitting, got, c.want)
		}
	}
}

func TestWhichScenesCountAsAdded(t *testing.T) {
	scenes := []Scene{{ID: "a"}, {ID: "b"}, {ID: "c"}}
	for _, c := range []struct {
		name          string
		lab           Lab
		offered, want string
	}{
		{"the list is believed", Lab{}, "a", "bc"},
		{"no list and no key", Lab{}, "", ""},
		{"only those declared", Lab{Added: []string{"c"}}, "a", "c"},
		{"declared, but offered", Lab{Added: []string{"c"}}, "abc", ""},
		{"declared, with no list", Lab{Added: []string{"c"}}, "", "c"},
		{"none declared", Lab{Added: []string{}}, "a", ""},
		{"built in", Lab{builtin: true}, "a", ""},
	} {
		c.lab.Scenes = scenes
		if got := strings.Join(c.lab.AddedSince(strings.Split(c.offered, "")), ""); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAnAddedSceneChangesNoEarlierDraw(t *testing.T) {
	before := &Lab{Draw: 2, Scenes: []Scene{{ID: "a"}, {ID: "b"}, {ID: "c"}}}
	after := &Lab{Draw: 2, Scenes: append([]Scene{{ID: "new"}}, before.Scenes...)}
	declared := &Lab{Draw: 2, Scenes: after.Scenes, Added: []string{"new"}}
	drawn := false
	for seed := 1; seed <= 20; seed++ {
		want := before.In(Sitting{Seed: seed}).SceneIDs()
		listed, old := after.In(Sitting{Seed: seed, Offered: before.SceneIDs()}), declared.In(Sitting{Seed: seed})
		if !slices.Equal(listed.SceneIDs(), want) || !slices.Equal(old.SceneIDs(), want) {
			t.Errorf("seed %d drew %v, and now %v and %v", seed, want, listed.SceneIDs(), old.SceneIDs())
		}
		drawn = drawn || slices.Contains(declared.In(Sitting{Seed: seed, Offered: after.SceneIDs()}).SceneIDs(), "new")
	}
	if !drawn {
		t.Error("no new draw has the new scene")
	}
	if _, ok := declared.In(Sitting{Seed: 1, Picked: "new"}).Scene("new"); !ok {
		t.Error("the new scene cannot be picked")
	}
}
