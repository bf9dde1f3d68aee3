package play

import (
	"context"
	"errors"
	"slices"

	"github.com/statelabs/statelabs/labs"
)

// MoveKind says what Advance would do in a demo.
type MoveKind string

// The kinds of move.
const (
	// MoveWait does nothing, since the last move is still under way.
	MoveWait MoveKind = "wait"
	MoveAct  MoveKind = "act"
	// MoveAnswer gives the right answer.
	MoveAnswer MoveKind = "answer"
	MoveNext   MoveKind = "next"
	MoveRetry  MoveKind = "retry"
	// MoveStuck does nothing, since the step did not pass.
	MoveStuck MoveKind = "stuck"
)

// Move is what Advance would do.
type Move struct {
	Kind MoveKind `json:"kind"`
	// Action is set for MoveAct.
	Action labs.Action `json:"action,omitzero"`
}

// demoPlace is how far a demo has got in one attempt.
type demoPlace struct {
	// step and action are the next action of the solution.
	step, action int
	// cancel stops the wait for the action under way, and is nil if there is none.
	cancel context.CancelFunc
	// handled is set once the presenter has typed in that step.
	handled bool
}

type plannedMove struct {
	Move
	run func()
}

// Advance makes a demo's next move.
func (p *Play) Advance() {
	p.change(func() {
		if a := p.attempt; a != nil && p.options.Demo {
			if move := p.nextMove(a); move.run != nil {
				move.run()
			}
		}
	})
}

// TakeOver says that a demo's presenter is typing. The demo stops waiting for
// its own action, and passes over the rest of the step if they complete it.
func (p *Play) TakeOver() {
	p.change(func() {
		if a := p.attempt; a != nil {
			if a.demo.handled = true; a.demo.cancel != nil {
				a.demo.cancel()
			}
		}
	})
}

// nextMove plays a step's actions, then gives its answers and turns the page.
func (p *Play) nextMove(a *attempt) plannedMove {
	switch {
	case a.failed():
		return plannedMove{Move{Kind: MoveRetry}, func() { p.start(a.spec.ID) }}
	case !a.live || a.demo.cancel != nil:
		return plannedMove{Move: Move{Kind: MoveWait}}
	}
	turn := plannedMove{Move{Kind: MoveNext}, func() { p.next(a); p.follow(a) }}
	for step, action := a.demo.step, a.demo.action; step < len(a.spec.Steps); step, action = step+1, 0 {
		left, status := a.spec.Steps[step].Solution[action:], a.status.Steps[step]
		if a.demo.handled && status.Observed {
			left = nil
		}
		q, asking := a.open()
		switch {
		case len(left) > 0 && (left[0].Answer == "" || !a.canGoOn()):
			return plannedMove{Move{MoveAct, left[0]}, func() { p.act(a, step, action, left) }}
		case a.at > step:
			continue
		case a.canGoOn():
			return turn
		case asking && a.status.Steps[a.at].Observed && a.status.Steps[a.at].Questions[a.question].Measured != "":
			return plannedMove{Move{Kind: MoveAnswer}, func() {
				if err := a.scene.Answer(q.ID, a.status.Steps[a.at].Questions[a.question].Measured); err != nil {
					p.notify(DemoFailed, err.Error())
				}
				p.follow(a)
			}}
		}
		return plannedMove{Move: Move{Kind: MoveStuck}}
	}
	return turn
}

// act starts the first of the actions, and the bare waits that follow it.
func (p *Play) act(a *attempt, step, action int, actions []labs.Action) {
	first := actions[0]
	if n := slices.IndexFunc(actions[1:], func(next labs.Action) bool { return !next.OnlyWaits() || a.terminals[next.In] == nil }); n >= 0 {
		actions = actions[:1+n]
	}
	ctx, cancel := context.WithCancel(p.ctx)
	a.demo = demoPlace{step: step, action: action + len(actions), cancel: cancel}
	go func() {
		defer cancel()
		if first.Run != "" && a.terminals[first.In] != nil && a.scene.AtShell(first.In) {
			// The presenter may have left something on the line.
			a.scene.Input(first.In, []byte(clearLine))
		}
		var err error
		for i := 0; i < len(actions) && err == nil; i++ {
			err = a.scene.Do(ctx, actions[i])
		}
		p.change(func() {
			a.demo.cancel = nil
			if p.follow(a); a == p.attempt && err != nil && !errors.Is(err, context.Canceled) {
				p.notify(DemoFailed, err.Error())
			}
		})
	}()
}
