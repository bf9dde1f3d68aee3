package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// patience bounds every wait. Nothing that a lab does takes a tenth of it.
const patience = 2 * time.Minute

// stuckError says that an action could not be carried out, although the
// machine and the backend are well.
type stuckError struct{ error }

func isStuck(err error) bool { return errors.As(err, new(stuckError)) }

// Do carries out an action as a person at the keyboard would. It returns once
// the action's terminal has reached Until and the world has settled.
func (s *Scene) Do(ctx context.Context, a labs.Action) error {
	a, err := bind(a, s.value)
	if err != nil {
		return stuckError{fmt.Errorf("%s: %w", a, err)}
	}
	if a.Type != "" {
		if err := s.reach(ctx, a.In, "a program that reads a line", string(checks.AtPrompt), world.AtInput); err != nil {
			return fmt.Errorf("%s: %w", a, err)
		}
	}
	err = s.perform(ctx, a)
	switch {
	case err != nil:
	case a.Until == "done":
		err = s.reach(ctx, a.In, "its shell", world.AtShell)
	case a.Until == string(checks.AtPrompt) && s.runner.tool.Path == "":
		err = s.reach(ctx, a.In, a.Until, world.AtInput, world.AtEditor)
	case a.Until != "":
		err = s.reach(ctx, a.In, a.Until, a.Until)
	default:
		_, err = s.await(ctx, "the world to settle", world.Snapshot.Calm)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a, err)
	}
	return nil
}

// perform does the action, without waiting for what comes of it.
func (s *Scene) perform(ctx context.Context, a labs.Action) error {
	var err error
	switch {
	case a.Run != "":
		return s.run(ctx, a.In, a.Run)
	case a.Signal != "":
		err = s.world.Signal(a.To, a.Signal)
	case a.To != "":
		s.world.Reply(a.To, a.Type)
	case len(a.Start) > 0:
		return s.launch(ctx, a)
	case a.Leave != nil:
		return s.leaveEditor(ctx, a.In, *a.Leave)
	case a.Type != "":
		s.world.Input(a.In, []byte(a.Type+"\n"))
	case a.Keys != "":
		s.world.Input(a.In, []byte(a.Keys))
	case a.Press != "":
		key, ok := world.Key(a.Press)
		if !ok {
			return stuckError{fmt.Errorf("there is no key %q", a.Press)}
		}
		s.world.Input(a.In, []byte{key})
	case a.Write != "" || a.Remove != "":
		err = s.world.Edit(a)
	case a.Answer != "":
		err = s.Answer(a.Answer, a.Text)
	}
	if err != nil {
		return stuckError{err}
	}
	return nil
}

// run pastes a line, so that tabs and newlines in it are text, and waits for
// bash to take it.
func (s *Scene) run(ctx context.Context, terminal, line string) error {
	if err := s.world.Open(terminal); err != nil {
		return err
	}
	before, err := s.await(ctx, terminal+" to be at its shell", func(snap world.Snapshot) bool {
		return snap.Terminals[terminal].Prompting
	})
	if err != nil {
		return err
	}
	s.world.Input(terminal, []byte("\x1b[200~"+strings.TrimRight(line, "\n")+"\x1b[201~\r"))
	_, err = s.await(ctx, "bash to take the line (is a quote left open?)", func(snap world.Snapshot) bool {
		return snap.Terminals[terminal].Hooks > before.Terminals[terminal].Hooks
	})
	return err
}

// launch starts a command by itself, and waits until it has been seen or has ended.
func (s *Scene) launch(ctx context.Context, a labs.Action) error {
	before := s.snapshot().Terminals[a.In].Started
	done, err := s.world.Launch(a)
	if err != nil {
		return stuckError{err}
	}
	if a.Start[0] == s.runner.tool.Name {
		_, err = s.await(ctx, "the command to start", func(snap world.Snapshot) bool { return snap.Terminals[a.In].Started > before })
		return err
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// leaveEditor waits until the editor has gone, since its caller may open another.
func (s *Scene) leaveEditor(ctx context.Context, terminal string, status int) error {
	open := s.world.Editors(terminal)
	_, err := s.await(ctx, "the editor to close", func(world.Snapshot) bool {
		left := !slices.ContainsFunc(s.world.Editors(terminal), func(pid int) bool { return slices.Contains(open, pid) })
		if !left {
			s.world.LeaveEditor(terminal, status, open)
		}
		return left
	})
	return err
}

func (s *Scene) reach(ctx context.Context, terminal, what string, at ...string) error {
	_, err := s.await(ctx, terminal+" to be at "+what, func(snap world.Snapshot) bool {
		return slices.Contains(at, snap.Terminals[terminal].At) && snap.Calm()
	})
	return err
}

// await waits for a fact. It gives up at once if nothing can change any more,
// and otherwise at the deadline, saying what it wanted and what it last saw.
func (s *Scene) await(ctx context.Context, wanted string, reached func(world.Snapshot) bool) (world.Snapshot, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	inert := false
	snap, err := s.world.Await(limited, func(snap world.Snapshot) bool {
		if reached(snap) {
			return true
		}
		inert = s.world.Undisturbed(snap.Inert)
		return inert
	})
	switch {
	case inert:
		return snap, stuckError{fmt.Errorf("wanted %s, but all is still: %s", wanted, describe(snap))}
	case err != nil && snap.Err == nil && ctx.Err() == nil:
		return snap, stuckError{fmt.Errorf("waited %s for %s, and last saw: %s", patience, wanted, describe(snap))}
	}
	return snap, err
}

func describe(snap world.Snapshot) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(snap.Terminals)) {
		if at := snap.Terminals[name].At; at != world.AtShell || slices.Contains(learnerTerminals, name) {
			parts = append(parts, name+" at "+at)
		}
	}
	return strings.Join(parts, ", ") + ", the lock " + snap.Facts.Lock().String()
}
