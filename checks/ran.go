package checks

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Invocation picks out commands by where and how they were started.
type Invocation struct {
	In      string   `yaml:"in" doc:"The terminal that it was started in."`
	Command []string `yaml:"command" doc:"The subcommand, such as plan or state rm: any of these."`
	Flags   []string `yaml:"flags" doc:"Flags, such as -lock=false, that are all in effect, in any order or spelling."`
	Without []string `yaml:"without" doc:"Flags that are not in effect."`
}

// Ran describes a command that has ended.
type Ran struct {
	Invocation  `yaml:",inline"`
	Exit        *int    `yaml:"exit" doc:"The exit code; 128+n after signal n."`
	Signal      string  `yaml:"signal" enum:"KILL,TERM,HUP,INT,PIPE,QUIT" doc:"The signal that ended it."`
	Interrupted *bool   `yaml:"interrupted" doc:"Whether it shut down by itself after Ctrl-C or SIGTERM."`
	Refused     *bool   `yaml:"refused" doc:"Whether it failed because of the lock."`
	Queued      *bool   `yaml:"queued" doc:"Whether it had a -lock-timeout and found the lock taken."`
	Held        *bool   `yaml:"held" doc:"Whether it was seen holding the lock. Certain only if it stood at a prompt or a gate."`
	Error       string  `yaml:"error" doc:"Text in the process's own error output."`
	LockID      string  `yaml:"lock_id" enum:"right,wrong" doc:"Whether its last argument is the ID that a refused command is shown."`
	SavedPlan   *bool   `yaml:"saved_plan" doc:"Whether it is an apply that was given a plan file."`
	Before      *LockIs `yaml:"before" doc:"The lock when it started."`
	After       *LockIs `yaml:"after" doc:"The lock when it ended."`
	While       *LockIs `yaml:"while" doc:"The lock both when it started and when it ended."`
	Identity    `yaml:",inline"`
}

// Alive describes a command that has not ended.
type Alive struct {
	Invocation `yaml:",inline"`
	Is         []Activity `yaml:"is" enum:"prompt,gate,waiting_for_lock,stopped" required:"true" doc:"What it is doing: any of these."`
	Background *bool      `yaml:"background" doc:"Whether it is stopped and its shell has taken the terminal back, as after Ctrl-Z."`
}

const (
	noneRan         Code = "command.none_ran"
	noneRunning     Code = "command.none_running"
	wrongTerminal   Code = "command.terminal"
	flagAbsent      Code = "command.flag_absent"
	flagPresent     Code = "command.flag_present"
	notEnded        Code = "command.not_ended"
	wrongActivity   Code = "command.activity"
	inBackground    Code = "command.background"
	notInBackground Code = "command.not_background"
	wrongLockID     Code = "command.wrong_lock_id"
	noLockID        Code = "command.no_lock_id"
	rightLockID     Code = "command.right_lock_id"
	wrongSignal     Code = "command.signal"
	interrupted     Code = "command.interrupted"
	notInterrupted  Code = "command.not_interrupted"
	queued          Code = "command.queued"
	notQueued       Code = "command.not_queued"
	refused         Code = "command.refused"
	notRefused      Code = "command.not_refused"
	wrongExit       Code = "command.exit"
	heldLock        Code = "command.held"
	neverHeldLock   Code = "command.not_held"
	savedPlan       Code = "command.saved_plan"
	noSavedPlan     Code = "command.no_saved_plan"
	wrongError      Code = "command.error"
)

func (w Invocation) matchesName(c Command) bool {
	return len(w.Command) == 0 || slices.ContainsFunc(w.Command, c.is)
}

// judgeStart checks a command's terminal and flags.
func (w Invocation) judgeStart(c Command) Verdict {
	if w.In != "" && c.Terminal != w.In {
		return fail(wrongTerminal, Values{Want: w.In, Got: c.Terminal})
	}
	for _, flag := range w.Flags {
		if !c.has(flag) {
			return fail(flagAbsent, Values{Want: flag})
		}
	}
	for _, flag := range w.Without {
		if c.has(flag) {
			return fail(flagPresent, Values{Got: flag})
		}
	}
	return pass()
}

// search passes if any command fits, and names the newest that does. Otherwise it explains the
// nearest miss: the newest command of the right name, preferring one in the right terminal.
// With no command of that name, it fails with the code none.
func (w Invocation) search(commands []Command, none Code, judge func(Command) Verdict) Verdict {
	var rightTerminalMiss, otherMiss Verdict
	for _, c := range slices.Backward(commands) {
		if !w.matchesName(c) {
			continue
		}
		v := w.judgeStart(c)
		if v.Passed {
			v = judge(c)
		}
		if v.Passed {
			return Verdict{Passed: true, Command: c.ID}
		}
		v.Values.Subject = c.String()
		switch {
		case rightTerminalMiss.Code == "" && (w.In == "" || w.In == c.Terminal):
			rightTerminalMiss = v
		case otherMiss.Code == "":
			otherMiss = v
		}
	}
	return cmp.Or(rightTerminalMiss, otherMiss, fail(none, Values{Want: lines(w.Command), Terminal: w.In}))
}

func (w *Ran) test(f Facts, since int) Verdict {
	// A command that has not ended cannot pass, but may be the nearest miss.
	recent := slices.DeleteFunc(slices.Clone(f.Commands), func(c Command) bool {
		return c.Activity == Ended && c.EndedAt < since ||
			c.Activity != Ended && c.Terminal != w.In && (w.In != "" || c.Held)
	})
	return w.search(recent, noneRan, func(c Command) Verdict {
		if c.Activity != Ended {
			return fail(notEnded, Values{Got: string(c.Activity)})
		}
		if v := w.judgeLocks(c); !v.Passed {
			return v
		}
		if v := w.judgeIdentity(c.Identity); !v.Passed {
			return v
		}
		return w.judgeEnding(c, f)
	})
}

// judgeLocks checks the lock as it was when a command started and ended.
func (w *Ran) judgeLocks(c Command) Verdict {
	for _, at := range []struct {
		when string
		want *LockIs
		got  Locks
	}{
		{atStart, w.While, c.LocksAtStart}, {atStart, w.Before, c.LocksAtStart},
		{atEnd, w.While, c.LocksAtEnd}, {atEnd, w.After, c.LocksAtEnd},
	} {
		if v := at.want.judge(at.got); !v.Passed {
			v.Values.When = at.when
			return v
		}
	}
	return pass()
}

func (w *Ran) judgeEnding(c Command, f Facts) Verdict {
	wrong := func(code Code, want string) Verdict {
		return fail(code, Values{Want: want, Exit: c.Exit, Signal: c.Signal, Stderr: c.Stderr})
	}
	switch {
	case w.LockID == "right" && !givesLockID(c, f):
		return wrong(wrongLockID, "")
	case w.LockID == "wrong" && len(c.words()) < 2:
		return wrong(noLockID, "")
	case w.LockID == "wrong" && givesLockID(c, f):
		return wrong(rightLockID, "")
	case isTrue(w.SavedPlan) && !c.appliesFile():
		return wrong(noSavedPlan, "")
	case isFalse(w.SavedPlan) && c.appliesFile():
		return wrong(savedPlan, "")
	case w.Signal != "" && w.Signal != c.Signal:
		return wrong(wrongSignal, w.Signal)
	case isFalse(w.Interrupted) && c.Interrupted:
		return wrong(interrupted, "")
	case isTrue(w.Interrupted) && !c.Interrupted:
		return wrong(notInterrupted, "")
	case isFalse(w.Queued) && c.Queued():
		return wrong(queued, "")
	case isTrue(w.Queued) && !c.Queued():
		return wrong(notQueued, "")
	case isFalse(w.Refused) && c.Refused():
		return wrong(refused, "")
	case isTrue(w.Refused) && !c.Refused():
		return wrong(notRefused, "")
	case w.Exit != nil && *w.Exit != c.Exit && *w.Exit != c.plainExit():
		return wrong(wrongExit, strconv.Itoa(*w.Exit))
	case isFalse(w.Held) && c.Held:
		return wrong(heldLock, "")
	case isTrue(w.Held) && !c.Held:
		return wrong(neverHeldLock, "")
	case !strings.Contains(squeeze(c.Stderr), squeeze(w.Error)):
		return wrong(wrongError, w.Error)
	}
	return pass()
}

// squeeze drops all white space, because Terraform wraps its errors to the terminal's width.
func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

// plainExit is the exit code that the command would have had without
// -detailed-exitcode, where 2 is a plan that succeeded and found changes.
func (c Command) plainExit() int {
	if c.Exit == 2 && c.has("-detailed-exitcode") {
		return 0
	}
	return c.Exit
}

func (c Command) appliesFile() bool { return c.is("apply") && len(c.words()) > 1 }

// givesLockID reports whether a command's last word is the lock's ID. On a backend that stores
// no Lock Info, any ID that a refused command displayed counts.
func givesLockID(c Command, f Facts) bool {
	words := c.words()
	if len(words) < 2 {
		return false
	}
	id := words[len(words)-1]
	if stored := c.LocksAtStart.Of("").Info.ID; stored != "" {
		return id == stored
	}
	return id != "" && slices.ContainsFunc(f.Commands, func(o Command) bool { return o.ShownID() == id })
}

func (w *Alive) test(f Facts, _ int) Verdict {
	live := slices.DeleteFunc(slices.Clone(f.Commands), func(c Command) bool { return c.Activity == Ended })
	return w.search(live, noneRunning, func(c Command) Verdict {
		switch {
		case !slices.Contains(w.Is, c.Activity):
			return fail(wrongActivity, Values{Want: lines(w.Is), Got: string(c.Activity)})
		case isTrue(w.Background) && !c.Background:
			return fail(notInBackground, Values{})
		case isFalse(w.Background) && c.Background:
			return fail(inBackground, Values{})
		}
		return pass()
	})
}
