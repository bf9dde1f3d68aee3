package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/provision"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

// Patience bounds every wait. Nothing that a lab does takes a tenth of it.
const Patience = 2 * time.Minute

// stuckError says that an action could not be carried out, although neither the machine nor
// the backend has failed.
type stuckError struct{ error }

// IsStuck reports whether an error is the action's fault, and not the machine's.
func IsStuck(err error) bool { return errors.As(err, new(stuckError)) }

// Driver performs actions in a world.
type Driver struct {
	World *world.World
	Tool  provision.Tool
	// Latest returns the last snapshot that was observed.
	Latest func() world.Snapshot
	// Value returns what a reference stands for now.
	Value func(name string) (string, bool)
	// Answer answers a question. place is where a recorded option stood, from 1, or 0.
	Answer func(id, text string, place int) error
}

// Do carries out an action as a person at the keyboard would. It returns once
// the action's terminal has reached Until and the world has settled.
func (d *Driver) Do(ctx context.Context, a labs.Action) error {
	a, err := Bind(a, d.Value)
	if err != nil {
		return stuckError{fmt.Errorf("%s: %w", a, err)}
	}
	if a.Type != "" {
		if err := d.reach(ctx, a.In, "a program that reads a line", string(checks.AtPrompt), world.AtInput); err != nil {
			return fmt.Errorf("%s: %w", a, err)
		}
	}
	err = d.Perform(ctx, a)
	switch {
	case err != nil:
	case a.WaitsForLock():
		err = d.reachLock(ctx, a)
	case a.Until == "done":
		err = d.reach(ctx, a.In, "its shell", world.AtShell)
	case a.Until == string(checks.AtPrompt) && d.Tool.Path == "":
		err = d.reach(ctx, a.In, a.Until, world.AtInput, world.AtEditor)
	case a.Until != "":
		err = d.reach(ctx, a.In, a.Until, a.Until)
	default:
		_, err = d.Await(ctx, "the world to settle", Settled)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a, err)
	}
	return nil
}

// Perform does the action, without waiting for what comes of it.
func (d *Driver) Perform(ctx context.Context, a labs.Action) error {
	var err error
	switch {
	case a.Run != "":
		return d.run(ctx, a.In, a.Run)
	case a.Signal != "":
		err = d.World.Signal(a.To, a.Signal)
	case a.To != "":
		d.World.Reply(a.To, a.Type)
	case len(a.Start) > 0:
		return d.launch(ctx, a)
	case a.Leave != nil:
		return d.leaveEditor(ctx, a.In, *a.Leave)
	case a.Type != "":
		d.World.Input(a.In, []byte(a.Type+"\n"))
	case a.Keys != "":
		d.World.Input(a.In, []byte(a.Keys))
	case a.Press != "":
		key, ok := world.Key(a.Press)
		if !ok {
			return stuckError{fmt.Errorf("there is no key %q", a.Press)}
		}
		d.World.Input(a.In, []byte{key})
	case a.Write != "" || a.Remove != "":
		err = d.World.Edit(a)
	case a.Answer != "":
		err = d.Answer(a.Answer, a.Text, 0)
	}
	if err != nil {
		return stuckError{err}
	}
	return nil
}

// run pastes a line, so that tabs and newlines in it are text, and waits for
// bash to take it.
func (d *Driver) run(ctx context.Context, terminal, line string) error {
	if err := d.World.Open(terminal); err != nil {
		return err
	}
	before, err := d.Await(ctx, terminal+" to be at its shell", func(snap world.Snapshot) bool {
		return snap.Terminals[terminal].Prompting
	})
	if err != nil {
		return err
	}
	d.World.Input(terminal, []byte("\x1b[200~"+strings.TrimRight(line, "\n")+"\x1b[201~\r"))
	_, err = d.Await(ctx, "bash to take the line (is a quote left open?)", func(snap world.Snapshot) bool {
		return snap.Terminals[terminal].Hooks > before.Terminals[terminal].Hooks
	})
	return err
}

// launch starts a command without going through a shell. It waits until the tool has started
// or, for any other command, until that has ended.
func (d *Driver) launch(ctx context.Context, a labs.Action) error {
	before := d.Latest().Terminals[a.In].Started
	done, err := d.World.Launch(a)
	if err != nil {
		return stuckError{err}
	}
	if a.Start[0] == d.Tool.Name {
		_, err = d.Await(ctx, "the command to start", func(snap world.Snapshot) bool { return snap.Terminals[a.In].Started > before })
		return err
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// leaveEditor closes the editors that are open in a terminal, and waits until they have gone.
// Their caller may open another, which is left alone.
func (d *Driver) leaveEditor(ctx context.Context, terminal string, status int) error {
	open := d.World.Editors(terminal)
	// A stand-in that waits for the engine's answer looks idle, so only the deadline ends this wait.
	limited, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	snap, err := d.World.Await(limited, func(world.Snapshot) bool {
		left := !slices.ContainsFunc(d.World.Editors(terminal), func(pid int) bool { return slices.Contains(open, pid) })
		if !left {
			d.World.LeaveEditor(terminal, status, open)
		}
		return left
	})
	if err != nil && snap.Err == nil && ctx.Err() == nil {
		return stuckError{fmt.Errorf("waited %s for the editor to close", Patience)}
	}
	return err
}

func (d *Driver) reach(ctx context.Context, terminal, what string, at ...string) error {
	_, err := d.Await(ctx, terminal+" to be at "+what, func(snap world.Snapshot) bool {
		return slices.Contains(at, snap.Terminals[terminal].At) && snap.Is(world.Settled)
	})
	return err
}

// reachLock waits for the first state's lock to be as an action's Until says.
func (d *Driver) reachLock(ctx context.Context, a labs.Action) error {
	if !a.OnlyWaits() {
		// Until the action has had its effect, the lock is still as it was before.
		if _, err := d.Await(ctx, "the world to settle", Settled); err != nil {
			return err
		}
	}
	_, err := d.Await(ctx, "the lock to be "+strings.TrimPrefix(a.Until, "lock_"), func(snap world.Snapshot) bool {
		switch locks := snap.Facts.Locks; {
		case len(locks) == 0:
			return false
		case a.Until == labs.UntilLockFree:
			return !locks[0].Refuses() && snap.Consistent()
		default:
			return locks[0].Status == checks.Held && snap.Is(world.Settled)
		}
	})
	return err
}

// Settled is a condition for Await.
func Settled(snap world.Snapshot) bool { return snap.Is(world.Settled) }

// Await waits for a fact. It gives up at once if nothing can change any more,
// and otherwise at the deadline, saying what it wanted and what it last saw.
func (d *Driver) Await(ctx context.Context, wanted string, reached func(world.Snapshot) bool) (world.Snapshot, error) {
	limited, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	idle := false
	snap, err := d.World.Await(limited, func(snap world.Snapshot) bool {
		if reached(snap) {
			return true
		}
		idle = snap.Is(world.Idle)
		return idle
	})
	switch {
	case idle:
		return snap, stuckError{fmt.Errorf("wanted %s, but all is still: %s", wanted, describe(snap))}
	case err != nil && snap.Err == nil && ctx.Err() == nil:
		return snap, stuckError{fmt.Errorf("waited %s for %s, and last saw: %s", Patience, wanted, describe(snap))}
	}
	return snap, err
}

func describe(snap world.Snapshot) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(snap.Terminals)) {
		if at := snap.Terminals[name].At; at != world.AtShell || IsLearners(name) {
			parts = append(parts, name+" at "+at)
		}
	}
	return strings.Join(parts, ", ") + ", the lock " + snap.Facts.Lock().String()
}
