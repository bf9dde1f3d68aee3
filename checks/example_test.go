package checks_test

import (
	"fmt"

	"github.com/statelabs/statelabs/checks"
)

func ExampleCondition_Test() {
	free := checks.Condition{Lock: &checks.LockIs{Status: []checks.LockStatus{checks.Free}}}
	facts := checks.Facts{Locks: checks.Locks{{Status: checks.Orphan}}}

	v := free.Test(facts, 0)
	fmt.Println(v.Passed, v.Code, v.Values.Want)
	fmt.Println(v.Missing)
	// Output:
	// false lock.status free
	// the lock should be free, and is an orphan
}

func ExampleVerdict_Untried() {
	planned := checks.Condition{Ran: &checks.Ran{Invocation: checks.Invocation{Command: []string{"plan"}}, Exit: new(0)}}
	failed := checks.Command{Args: []string{"plan"}, Activity: checks.Ended, Exit: 1}

	for _, facts := range []checks.Facts{{}, {Commands: []checks.Command{failed}}} {
		v := planned.Test(facts, 0)
		fmt.Println(v.Untried(), v.Missing)
	}
	// Output:
	// true no `plan` has run
	// false `plan` should exit 0, and exited 1
}

func ExampleCommand_Refused() {
	plan := checks.Command{Args: []string{"plan"}, Activity: checks.Ended, Exit: 1, Stderr: "Error: Error acquiring the state lock"}
	fmt.Println(plan.Refused())
	// Output: true
}
