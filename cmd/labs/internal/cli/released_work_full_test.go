//go:build full

package cli

import "testing"

func TestReleasedWorkKeepsItsMarksInTheOtherLabs(t *testing.T) {
	gradesAsReleased(t, "azure-lease", "lost-update", "on-call", "opt-in-locks", "pipeline", "postgres", "stale-plan", "state-surgery")
}
