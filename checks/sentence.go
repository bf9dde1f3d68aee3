package checks

import (
	"fmt"
	"strings"
)

// sentence puts a failure into English. All of a verdict's wording is in this file.
func sentence(code Code, v Values) string {
	if wrong := lockSentence(code, v); wrong != "" {
		if v.State != "" {
			wrong = "on " + v.State + ", " + wrong
		}
		switch v.When {
		case atStart:
			return fmt.Sprintf("`%s` started at the wrong moment: %s", v.Subject, wrong)
		case atEnd:
			return fmt.Sprintf("`%s` ended at the wrong moment: %s", v.Subject, wrong)
		}
		return wrong
	}
	if wrong := commandPredicate(code, v); wrong != "" {
		return fmt.Sprintf("`%s` %s", v.Subject, wrong)
	}
	return otherSentence(code, v)
}

// lockSentence returns "" for a code that is not about the lock.
func lockSentence(code Code, v Values) string {
	is := "is"
	if v.When != "" {
		is = "was"
	}
	switch code {
	case lockStatus:
		return fmt.Sprintf("the lock should be %s, and %s %s", anyOf[LockStatus](v.Want), is, v.Lock)
	case lockHeldBy:
		return fmt.Sprintf("the lock should be held by %s, and %s %s", v.Want, is, v.Lock)
	case lockHolder:
		return fmt.Sprintf("the holder should be %s, and the lock %s %s", anyOf[Activity](v.Want), is, v.Lock)
	case lockLeftover:
		return fmt.Sprintf("Lock Info %s still left over", is)
	case lockNoLeftover:
		return fmt.Sprintf("no Lock Info %s left over", is)
	case lockHasInfo:
		return fmt.Sprintf("Lock Info %s still stored", is)
	case lockNoInfo:
		return fmt.Sprintf("no Lock Info %s stored", is)
	case lockBroken:
		return "a live holder has lost the lock"
	case lockNotBroken:
		return "no live holder has lost the lock"
	case lockExpired:
		return fmt.Sprintf("the lock %s free only because it expired", is)
	case lockNotExpired:
		return fmt.Sprintf("the lock should have expired, and %s %s", is, v.Lock)
	case lockInfoField:
		return fmt.Sprintf("Lock Info's %s should be %s, and %s %q", v.Part, v.Want, is, v.Got)
	}
	return ""
}

// commandPredicate returns the words that follow a command's name, or "" for a
// code that is not about one command.
func commandPredicate(code Code, v Values) string {
	switch code {
	case wrongTerminal:
		return fmt.Sprintf("ran in %s, not in %s", v.Got, v.Want)
	case flagAbsent:
		return "ran without " + v.Want
	case flagPresent:
		return "must run without " + v.Got
	case notEnded:
		return "is still " + Activity(v.Got).String()
	case wrongActivity:
		return fmt.Sprintf("should be %s, and is %s", anyOf[Activity](v.Want), Activity(v.Got))
	case inBackground:
		return "is stopped in the background"
	case notInBackground:
		return "is not stopped in the background"
	case savedPlan:
		return "applied a saved plan"
	case noSavedPlan:
		return "was given no saved plan"
	case wrongLockID:
		return "did not give the lock's ID"
	case noLockID:
		return "gave no ID"
	case rightLockID:
		return "gave the lock's real ID"
	case wrongSignal:
		return fmt.Sprintf("%s, and was not ended by SIG%s", ending(v), v.Want)
	case interrupted:
		return ending(v) + " after an interrupt"
	case notInterrupted:
		return ending(v) + ", and was not interrupted"
	case queued:
		return "queued for the lock"
	case notQueued:
		return "did not queue for the lock"
	case refused:
		return "was refused the lock"
	case notRefused:
		return "was not refused the lock: it " + endingAndError(v)
	case wrongExit:
		return fmt.Sprintf("should exit %s, and %s", v.Want, endingAndError(v))
	case heldLock:
		return "held the lock"
	case neverHeldLock:
		return "was not seen holding the lock"
	case wrongError:
		return fmt.Sprintf("should fail with %q, and %s", v.Want, endingAndError(v))
	}
	return ""
}

func otherSentence(code Code, v Values) string {
	// longest bounds what is quoted of a shell condition's command or output.
	const longest = 200
	state := strings.TrimSpace(v.State + " state")
	switch code {
	case notOneKind:
		return "the condition must have exactly one kind"

	case noneRan:
		return noCommand(v, "has run")
	case noneRunning:
		return noCommand(v, "is under way")

	case stateStored:
		return "a state is still stored"
	case stateReadable:
		return fmt.Sprintf("the %s can still be read", state)
	case stateAbsent:
		return fmt.Sprintf("no %s is stored", state)
	case stateUnreadable:
		return fmt.Sprintf("no readable %s is stored", state)
	case stateLacksText:
		return fmt.Sprintf("the %s does not contain `%s`", state, v.Want)
	case stateHasText:
		return fmt.Sprintf("the %s still contains `%s`", state, v.Got)
	case stateLacksResource:
		return fmt.Sprintf("the %s lacks %s", state, v.Subject)
	case stateHasResource:
		return fmt.Sprintf("the %s still has %s", state, v.Subject)
	case stateOutput:
		return fmt.Sprintf("output %s should be %q, and is %q", v.Subject, v.Want, v.Got)

	case fileExists:
		return v.Subject + " still exists"
	case fileAbsent:
		return v.Subject + " does not exist"
	case fileLacksText:
		return fmt.Sprintf("%s does not contain `%s`", v.Subject, v.Want)
	case fileHasText:
		return fmt.Sprintf("%s still contains `%s`", v.Subject, v.Got)

	case entraCan:
		return v.Subject + " can " + describeAbility(v.Part)
	case entraCannot:
		return v.Subject + " cannot " + describeAbility(v.Part)
	case entraUnknown:
		return fmt.Sprintf("the lab asks for `%s`, which is not a principal of this scene and an ability", v.Want)
	case entraKeys:
		return "shared keys are turned " + v.Got
	case wrongIdentity:
		return fmt.Sprintf("`%s` used %s", v.Subject, Identity{v.Part, v.Got}.describe())

	case noRequest:
		return "no request has been made"
	case otherRequest:
		return fmt.Sprintf("the last request was `%s`", v.Got)

	case cloudLacks:
		return "the cloud has no " + v.Subject
	case cloudHas:
		return "the cloud still has " + v.Subject
	case cloudValue:
		return fmt.Sprintf("the %s of %s should be %q, and is %q", v.Part, v.Subject, v.Want, v.Got)
	case cloudTracked:
		return "a state still tracks the cloud's " + v.Subject
	case cloudInSync:
		return "the cloud and the state agree"
	case onlyInCloud:
		return v.Subject + " is in the cloud and not in the state"
	case onlyInState:
		return v.Subject + " is in the state and not in the cloud"
	case cloudDrifted:
		return fmt.Sprintf("the cloud and the state disagree on the %s of %s", v.Part, v.Subject)

	case policyAllows:
		return fmt.Sprintf("the policy allows a %s of %s", v.Part, v.Subject)
	case policyDenies:
		return fmt.Sprintf("the policy denies a %s of %s", v.Part, v.Subject)
	case documentBroken:
		return v.Got
	case documentAllows:
		return fmt.Sprintf("the policy allows %s on %s", v.Part, v.Subject)
	case documentOmits:
		return fmt.Sprintf("no statement allows %s on %s", v.Part, v.Subject)
	case documentDenies:
		return fmt.Sprintf("a Deny covers %s on %s", v.Part, v.Subject)

	case shellNotRun:
		return "the check has not run"
	case shellFailed:
		return "the check " + v.Got
	case shellLacksText:
		return fmt.Sprintf("the check's output does not contain `%s`", v.Want)
	case shellHasText:
		return fmt.Sprintf("the check's output still contains `%s`", v.Got)
	case shellSays:
		return fmt.Sprintf("%.*s", longest, v.Got)
	case shellExit:
		return fmt.Sprintf("`%.*s` should exit %s, and exits %d", longest, strings.Join(strings.Fields(v.Subject), " "), v.Want, v.Exit)
	}
	return string(code)
}

func noCommand(v Values, predicate string) string {
	name := "command"
	if v.Want != "" {
		name = "`" + strings.ReplaceAll(v.Want, "\n", "` or `") + "`"
	}
	if v.Terminal != "" {
		predicate += " in " + v.Terminal
	}
	return fmt.Sprintf("no %s %s", name, predicate)
}

func ending(v Values) string {
	if v.Signal != "" {
		return "was ended by SIG" + v.Signal
	}
	return fmt.Sprintf("exited %d", v.Exit)
}

// endingAndError adds as much of a failed command's error as fits a checklist.
func endingAndError(v Values) string {
	const longest = 90
	if v.Exit == 0 || v.Stderr == "" {
		return ending(v)
	}
	if runes := []rune(v.Stderr); len(runes) > longest {
		return fmt.Sprintf("%s (%s…)", ending(v), string(runes[:longest]))
	}
	return fmt.Sprintf("%s (%s)", ending(v), v.Stderr)
}

// describeAbility returns the words that follow "can", or "" for an unknown ability.
func describeAbility(ability string) string {
	if subject, ok := strings.CutPrefix(ability, CanFederate+" "); ok {
		return "be signed in to by the job `" + subject + "`"
	}
	return map[string]string{
		CanRead: "read the state", CanWrite: "lock and write the state", CanWriteAccount: "write to every container in the account",
		CanListKeys: "fetch the account's key", CanAssignRoles: "assign roles", CanUseSecret: "sign in with a secret",
	}[ability]
}

// describe returns the words that follow "it used".
func (i Identity) describe() string {
	switch i.Credential {
	case ByKey:
		return "the account's key"
	case BySAS:
		return "a SAS"
	case BySecret:
		return i.Principal + "'s token, got with a secret"
	case ByFederation:
		return i.Principal + "'s token, got by federation"
	}
	if i.Principal != "" {
		return "the keys of the IAM user " + i.Principal
	}
	return "no credential that the backend accepts"
}

// anyOf joins the alternatives in want, which has one on each line, with "or".
func anyOf[T interface {
	~string
	fmt.Stringer
}](want string) string {
	names := strings.Split(want, "\n")
	for i, name := range names {
		names[i] = T(name).String()
	}
	return strings.Join(names, " or ")
}

// String describes the lock so as to follow "the lock is".
func (l Lock) String() string {
	switch {
	case l.Status != Held:
		return l.Status.String()
	case l.Holder.Command == "":
		return "held by something other than this lab's Terraform"
	default:
		return fmt.Sprintf("held by %s (%s)", l.Holder.Terminal, l.Holder.Activity)
	}
}

// String describes the status so as to follow "the lock is".
func (s LockStatus) String() string {
	if s == Orphan {
		return "an orphan"
	}
	return string(s)
}

// String describes the activity so as to follow "the command is".
func (a Activity) String() string {
	switch a {
	case AtPrompt:
		return "at its prompt"
	case AtGate:
		return "in mid-apply"
	case Waiting:
		return "waiting for the lock"
	default:
		return string(a)
	}
}
