package checks

import "strings"

// Verdict is the outcome of testing a condition. When it has not passed, Code
// and Values say why. Missing says the same in English: show it, and never parse it.
type Verdict struct {
	Passed bool
	// Missing says what was wanted and what was seen, when not passed.
	Missing string
	// Command is the ID of the command that met the condition, if one did.
	Command string

	Code   Code
	Values Values
}

// Untried reports whether the condition failed only because the command or
// request that it looks for has not been attempted yet.
func (v Verdict) Untried() bool {
	return v.Code == noneRan || v.Code == noneRunning || v.Code == noRequest
}

// Code names one way to fail a condition, such as "lock.status".
type Code string

// Values are the details of a failure. Each Code uses only some of them. They
// may quote a learner's files and commands, and so may hold secrets.
type Values struct {
	// Subject is what was examined: a command's arguments, a file, an object.
	Subject string
	// Part narrows the subject, as to an object's setting.
	Part string
	// Want and Got are what the condition asks for and what was found. Where it
	// accepts any of several values, Want has one on each line.
	Want, Got string
	// State is the ID of a state, and Terminal the name of a terminal, if the
	// condition names one.
	State, Terminal string

	// Lock is the lock that was found. When is "start" or "end" if that was at
	// the start or end of the Subject command, and empty if it is so now.
	Lock Lock
	When string

	// Exit, Signal and Stderr say how the Subject command ended.
	Exit           int
	Signal, Stderr string
}

const (
	atStart = "start"
	atEnd   = "end"
)

func pass() Verdict { return Verdict{Passed: true} }

// fail leaves Missing empty, for Condition.Test to fill in.
func fail(code Code, v Values) Verdict { return Verdict{Code: code, Values: v} }

// lines packs alternatives into one string, so that verdicts can be compared with ==.
func lines[T ~string](options []T) string {
	all := make([]string, len(options))
	for i, option := range options {
		all[i] = string(option)
	}
	return strings.Join(all, "\n")
}
