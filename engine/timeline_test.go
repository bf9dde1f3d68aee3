package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

func TestAnEventsSentenceIsMadeFromItsValues(t *testing.T) {
	for want, e := range map[string]world.Entry{
		"input: $ ls":                            {Code: EventLine, Line: "ls"},
		"input: types yes":                       {Code: EventReply, Line: "yes"},
		"signal: presses ctrl-c":                 {Code: EventKey, Key: "ctrl-c"},
		"start: terraform plan":                  {Code: EventStart, Line: "terraform plan"},
		"end: exits 1":                           {Code: EventExit, Exit: 1},
		"signal: is killed by SIGKILL":           {Code: EventKilled, Signal: "KILL"},
		"signal: is stopped":                     {Code: EventStopped},
		"signal: is resumed":                     {Code: EventResumed},
		"lock: takes the lease":                  {Code: EventLockTaken, Mechanism: "lease"},
		"lock: releases the lease":               {Code: EventLockReleased, Mechanism: "lease"},
		"lock: removes the lease of A1":          {Code: EventLockRemoved, Mechanism: "lease", Owner: "A1"},
		"lock: lost its lock while it was alive": {Code: EventLockLost},
		"request: GET key → 200":                 {Code: EventRequest, Request: "GET key", Outcome: "200"},
		"request: COMMIT":                        {Code: EventRequest, Request: "COMMIT"},
	} {
		if got := newEvent(e, time.Time{}); got.Kind+": "+got.Text != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestATimelineCanBeReadWithoutItsSentences(t *testing.T) {
	p := newPlayer(t, neverDone)
	p.hold()
	p.do(labs.Action{In: "A", Type: "no"})
	var got []Event
	for _, e := range p.Timeline() {
		if e.Kind != "lock" {
			got = append(got, Event{Code: e.Code, Command: e.Command, Line: e.Line, Exit: e.Exit})
		}
	}
	want := []Event{
		{Code: EventLine, Line: "terraform apply -var release=2"},
		{Code: EventStart, Command: "A1", Line: "terraform apply -var release=2"},
		{Code: EventReply, Line: "no"},
		{Code: EventExit, Command: "A1", Exit: 1},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
