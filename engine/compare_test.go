package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAProgramThatTheSandboxCannotSeeIsNotTheLearnersFault(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "mine"), []byte("#!/bin/sh\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	p := newPlayer(t, `[{id: plan, checks: [{label: ran, ran: {command: plan}}]}]`)
	p.sh("A", "mine() { :; }")
	p.sh("A", "mine && terraform plan")
	attempt := p.Attempt()
	attempt.Actions = attempt.Actions[1:]
	t.Setenv("PATH", os.Getenv("PATH")+":"+home)
	replay, err := p.inSandbox().runner.Replay(t.Context(), attempt)
	if err == nil || !strings.Contains(err.Error(), "needs mine") || replay.Differs == nil {
		t.Errorf("got %+v, %v", replay.Differs, err)
	}
}
