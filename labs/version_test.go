package labs

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func asking(t *testing.T, question string) *Lab {
	t.Helper()
	lab := mustLoad(t, strings.Replace(sound, "hints: [Run it.]", "questions: [{id: q, ask: Which, "+question+"}]", 1))
	return lab.For(Target{"local", "tofu"})
}

func TestWhichChangesToAChoiceOutdateAScene(t *testing.T) {
	const (
		marked   = "options: [Red, {text: Run terraform now, right: true}]"
		named    = "answer: Red, options: [Red, Blue]"
		measured = `answer: "{{ran.exit}}", options: [{text: Fine, is: "0"}, {text: Refused, is: "1"}, Waits]`
	)
	for _, c := range []struct {
		before, after string
		// old is for an attempt that has no edition.
		unchanged, old bool
	}{
		{marked, "options: [Crimson, {text: Run it, right: true}]", true, false},
		{marked, "options: [{text: Crimson, was: Red}, {text: Run it, was: Run terraform now, right: true}]", true, true},
		{marked, "options: [{text: Crimson, was: [Pink, Red]}, {text: Run terraform now, right: true}]", true, true},
		{marked, "options: [{text: Red, right: true}, Run terraform now]", false, false},
		{marked, "options: [Red, {text: Run terraform now, right: true}, Blue]", false, false},
		{named, "answer: Crimson, options: [Crimson, Navy]", true, false},
		{named, "answer: Red, options: [{text: Crimson, was: Red}, Blue]", true, true},
		{named, "answer: Blue, options: [Red, Blue]", false, false},
		{measured, strings.NewReplacer("Fine", "Passes", "Waits", "Queues").Replace(measured), true, false},
		{measured, strings.NewReplacer(`"0"`, `"1"`, `"1"`, `"0"`).Replace(measured), false, false},
		{"answer: Red", "answer: Blue", false, false},
	} {
		before, after := asking(t, c.before), asking(t, c.after)
		version, edition := before.Version("one"), before.Edition("one")
		if now, old := after.Unchanged("one", version, edition), after.Unchanged("one", version, ""); now != c.unchanged || old != c.old {
			t.Errorf("from %s to %s: unchanged is %v, and %v with no edition", c.before, c.after, now, old)
		}
	}
	if asking(t, "answer: Red, options: [{text: Crimson, was: Red}, Blue]").Version("one") != asking(t, named).Version("one") {
		t.Error("was did not keep the version")
	}
}

func TestMistakesInAddedAndWas(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"title: Demo", "title: Demo\nadded: [on]", `:4: added names "on", which is no scene of this lab; did you mean "one"?`},
		{"hints: [Run it.]", "questions: [{id: q, ask: Which, options: [A, {text: B, was: A, right: true}]}]", `:12: "A" is also a wording of another option`},
	} {
		if _, err := load(strings.Replace(sound, c.from, c.to, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// testdata/first-scenes.txt lists the scenes that each built-in lab was first
// released with. Any other must be in its added, or earlier work would lose marks.
func TestBuiltinLabsDeclareTheirAddedScenes(t *testing.T) {
	data, err := os.ReadFile("testdata/first-scenes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		ids := strings.Fields(line)
		lab, err := Open(ids[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, id := range lab.SceneIDs() {
			if slices.Contains(ids[1:], id) == slices.Contains(lab.Added, id) {
				t.Errorf("%s: the scene %s must be in added if, and only if, it is new", lab.ID, id)
			}
		}
	}
}
