package engine

import (
	"github.com/statelabs/statelabs/engine/internal/replay"
)

// Input sends keys to terminal A or B, and ignores any other name. It blocks
// while the program there is not reading and the terminal's buffer is full.
func (s *Scene) Input(terminal string, p []byte) {
	if replay.IsLearners(terminal) {
		s.world.Input(terminal, p)
	}
}

// MakeWay is called before a Ctrl-C is sent to A or B. It ends an Input that is
// blocked, or is a long paste, and drops the rest of it.
func (s *Scene) MakeWay(terminal string) {
	if replay.IsLearners(terminal) {
		s.world.MakeWay(terminal)
	}
}

// Resize changes the size of terminal A or B, and ignores any other name.
func (s *Scene) Resize(terminal string, cols, rows int) {
	if replay.IsLearners(terminal) {
		s.world.Resize(terminal, cols, rows)
	}
}

// AtShell reports whether the bash in A or B is at its prompt. It is false for
// any other name.
func (s *Scene) AtShell(terminal string) bool {
	return replay.IsLearners(terminal) && s.world.AtShell(terminal)
}
