// Package fault holds the ways in which a scene's backends can be made to misbehave, and
// decides which of them apply to a request.
package fault

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"
)

// maxFaults is far more than a scene needs.
const maxFaults = 100

// The kinds of fault, as the console names them.
const (
	fail      = "fail"
	delay     = "delay"
	lose      = "lose"
	ignore    = "ignore"
	requireID = "require-id"
)

// Fault is one way to misbehave. Parse makes one.
type Fault struct {
	kind string
	// text is the fault as it was given, for a listing.
	text    string
	pattern *regexp.Regexp

	status       int
	gate, header string
	// The first skip matching requests are let through. The fault then affects the next times
	// requests, or all of them if times is 0.
	skip, times int

	hidden bool
	// matched counts the requests that fit the fault, and affected those that it was applied to.
	matched, affected int
}

// Request is what a fault can choose a request by.
type Request struct {
	// Summary is its line in the timeline.
	Summary string
	// Recorded is set if it comes from one of the scene's Terraform commands.
	Recorded bool
	// LacksID is set for an unlock that does not say which lock it means.
	LacksID bool
}

// Effect is what happens to a request. With the zero value, it is served as usual.
type Effect struct {
	// Gates must each be open before it goes any further.
	Gates []string
	// Ignored are headers that the server does not see.
	Ignored []string
	// Status, if set, is the answer, with Message. The server does not see the request.
	Status  int
	Message string
	// Lost closes the connection in place of answering.
	Lost bool
}

// Set is the faults that are switched on in one scene. Its zero value has none.
type Set struct {
	mu     sync.Mutex
	faults []Fault
}

// Add switches a fault on. hidden is set if the caller is in a terminal that the learner
// cannot see, and only such a caller can then list or clear the fault.
func (s *Set) Add(f Fault, hidden bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.faults) >= maxFaults {
		return fmt.Errorf("a scene can have %d faults; run: cloud fault clear", maxFaults)
	}
	f.hidden = hidden
	s.faults = append(s.faults, f)
	return nil
}

// Clear switches off the faults that the caller can list.
func (s *Set) Clear(hidden bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = slices.DeleteFunc(s.faults, func(f Fault) bool { return hidden || !f.hidden })
}

// List describes each fault that the caller may know of.
func (s *Set) List(hidden bool) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var lines []string
	for _, f := range s.faults {
		if hidden || !f.hidden {
			lines = append(lines, fmt.Sprintf("%s (requests affected: %d)", f.text, f.affected))
		}
	}
	return lines
}

// Meet counts a request against every fault, and returns what happens to it.
func (s *Set) Meet(r Request) Effect {
	s.mu.Lock()
	defer s.mu.Unlock()
	var e Effect
	for i := range s.faults {
		f := &s.faults[i]
		if !f.fits(r) {
			continue
		}
		if f.matched++; f.matched <= f.skip || f.times > 0 && f.affected == f.times {
			continue
		}
		f.affected++
		switch f.kind {
		case fail:
			e.Status, e.Message = f.status, "The request was not carried out."
		case requireID:
			e.Status, e.Message = http.StatusBadRequest, `An unlock must name its lock, with a body such as {"ID": "..."}.`
		case delay:
			e.Gates = append(e.Gates, f.gate)
		case lose:
			e.Lost = true
		case ignore:
			e.Ignored = append(e.Ignored, f.header)
		}
	}
	return e
}

func (f *Fault) fits(r Request) bool {
	switch {
	case !r.Recorded && (f.kind == delay || f.skip > 0 || f.times > 0):
		// A lab's shell checks send requests at moments that differ in a replay, and they
		// cannot be told from a learner's curl. So only Terraform's requests are counted or
		// delayed.
		return false
	case f.kind == requireID:
		return r.LacksID
	}
	return r.Summary != "" && f.pattern.MatchString(r.Summary)
}
