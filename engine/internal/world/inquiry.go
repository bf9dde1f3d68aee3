package world

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// shortName is a colleague's name, or a CI run's.
var shortName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,19}$`)

// inquired reports a question to CI or a colleague as a request, so that a lab's
// conditions can match it. A repeat says so, which lets a cue end slow work for a
// learner who waits and looks again.
// What set-up asks does not count. The caller holds w.mu.
func (w *World) inquired(terminal, request, outcome string) {
	if isHidden(terminal) {
		return
	}
	repeat := w.inquiries[request]
	w.inquiries[request] = true
	if repeat {
		request += " again"
	}
	w.inbox.add(backend.Event{Kind: backend.Served, Request: request, Outcome: outcome})
}

// isHidden reports whether a terminal is out of the learner's sight. Theirs are named in capitals.
func isHidden(terminal string) bool { return terminal == strings.ToLower(terminal) }

// hiddenOnly refuses a command of a lab's author in a learner's terminal.
func hiddenOnly(terminal, command string) error {
	if !isHidden(terminal) {
		return fmt.Errorf("%s is for a scene's set-up and cues; run it in a hidden terminal", command)
	}
	return nil
}
