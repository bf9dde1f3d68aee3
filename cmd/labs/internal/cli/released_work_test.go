package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// releasedMark is the part of a result that later versions must give again.
type releasedMark struct {
	Outcome     string
	Points, Max int
	Flags       []string
	Scenes      []releasedScene
}

type releasedScene struct {
	ID          string
	Points, Max int
}

// gradesAsReleased grades a file that release cabb5d0 wrote against today's
// built-in lab. marks.json has what that release gave it. Neither file is ever
// made again: learners hold ones like them.
func gradesAsReleased(t *testing.T, names ...string) {
	data, err := os.ReadFile("testdata/released/marks.json")
	var marks map[string]releasedMark
	if err == nil {
		err = json.Unmarshal(data, &marks)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			var out, said bytes.Buffer
			file := filepath.Join("testdata/released", name+".json")
			code := Main("", []string{"grade", file, "--min-score", "0", "--format", "json"}, Streams{Out: &out, Err: &said})
			var report struct {
				Results []struct {
					releasedMark
					Excluded int
				}
			}
			if err := json.Unmarshal(out.Bytes(), &report); err != nil || code != 0 || len(report.Results) != 1 {
				t.Fatalf("exit code %d, error %v:\n%s%.3000s", code, err, &said, &out)
			}
			// The steps of a changed scene that were never passed are now unmarked, not lost.
			got := report.Results[0].releasedMark
			got.Max += report.Results[0].Excluded
			// A scene that was added since may be listed, if it does not count.
			got.Scenes = slices.DeleteFunc(got.Scenes, func(s releasedScene) bool { return s.Max == 0 })
			// These two flags only say that the lab has moved on.
			if got.Flags = slices.DeleteFunc(got.Flags, func(f string) bool { return f == "added" || f == "changed" }); len(got.Flags) == 0 {
				got.Flags = nil
			}
			if diff := cmp.Diff(marks[name], got); diff != "" {
				t.Errorf("the mark has changed (-released +now):\n%s", diff)
			}
		})
	}
}

// A file named for a lab holds its solution. One that ends in -screen was played
// on the real screen: with vim, less and Ctrl-Z, or in on-call with a seed's draw.
func TestReleasedWorkKeepsItsMarks(t *testing.T) {
	gradesAsReleased(t, "locking", "secrets", "locking-screen", "secrets-screen", "on-call-screen")
}
