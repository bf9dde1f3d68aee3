package cli

import (
	"context"
	"errors"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

const (
	exitDone          = 0
	exitNotPassed     = 1
	exitBadInput      = 2
	exitCouldNotCheck = 3
)

// These two only set the exit code: a report has already given the reasons.
var (
	errNotPassed  = errors.New("did not pass")
	errNotChecked = errors.New("could not check")
)

// badInput is an error that the user mends by changing what they asked for.
type badInput struct{ error }

func (e badInput) Unwrap() error { return e.error }

// runError wraps an error from running a command. Cobra's usage errors have no
// type of their own, so any error without this wrapper is taken for one.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

// markRunErrors makes cmd and its subcommands return their errors as runError.
func markRunErrors(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := run(cmd, args); err != nil {
				return runError{err}
			}
			return nil
		}
	}
	for _, child := range cmd.Commands() {
		markRunErrors(child)
	}
}

// exit explains err, and is the one place that chooses an exit code.
func exit(ctx context.Context, cmd *cobra.Command, err error) int {
	var problems labs.Problems
	switch {
	case err == nil:
		return exitDone
	case ctx.Err() != nil:
		cmd.PrintErrln("labs: interrupted")
		return exitCouldNotCheck
	case !errors.As(err, new(runError)):
		cmd.PrintErrf("labs: %s\nSee: %s --help\n", printable(err.Error()), cmd.CommandPath())
		return exitBadInput
	case errors.Is(err, errNotPassed):
		return exitNotPassed
	case errors.Is(err, errNotChecked):
		return exitCouldNotCheck
	case errors.As(err, &problems):
		// No prefix, so that an editor can follow each file:line.
		cmd.PrintErrln(printable(err.Error()))
		return exitBadInput
	}
	cmd.PrintErrln("labs:", printable(err.Error()+spaceRemedy(err)))
	if errors.As(err, new(badInput)) || errors.Is(err, engine.ErrSetting) || errors.Is(err, progress.ErrNewer) {
		return exitBadInput
	}
	return exitCouldNotCheck
}

// spaceRemedy adds advice to a full-disk error that has none.
func spaceRemedy(err error) string {
	for _, full := range []error{syscall.ENOSPC, syscall.EDQUOT} {
		if errors.Is(err, full) && strings.HasSuffix(err.Error(), full.Error()) {
			return "; free some space, or use another disk (TMPDIR chooses the one for temporary files)"
		}
	}
	return ""
}
