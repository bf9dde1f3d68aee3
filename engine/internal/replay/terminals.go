package replay

import "slices"

// LearnerTerminals returns the terminals on the screen. Any other is the lab's own.
func LearnerTerminals() []string { return []string{"A", "B"} }

// IsLearners reports whether a terminal is one of the learner's.
func IsLearners(terminal string) bool { return slices.Contains(LearnerTerminals(), terminal) }
