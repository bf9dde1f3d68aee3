package engine

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/labs"
)

// Files returns the paths of the workspace's files, in order, each with a value
// that changes whenever the file does.
func (s *Scene) Files() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		listing := s.world.Files.List()
		for _, path := range slices.Sorted(maps.Keys(listing)) {
			stamp := listing[path]
			if !strings.HasSuffix(path, "/") && stamp.Mode.IsRegular() && !yield(path, stamp.Modified+stamp.Size) {
				return
			}
		}
	}
}

// ReadFile returns up to limit bytes of a file in the workspace, and whether
// there is one. No path or link leads outside the workspace.
func (s *Scene) ReadFile(path string, limit int64) ([]byte, bool) {
	return s.world.Files.Read(path, limit)
}

// WriteFile saves a file in the workspace, as the learner's own action.
func (s *Scene) WriteFile(path, text string) error {
	return s.world.Edit(labs.Action{Write: path, Text: text})
}

// RemoveFile deletes a file in the workspace, as the learner's own action.
func (s *Scene) RemoveFile(path string) error { return s.world.Edit(labs.Action{Remove: path}) }
