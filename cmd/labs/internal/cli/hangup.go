package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/term"
)

// terminalCheck is how often to check that the terminal is still there. Waiting for it to close
// would need poll(2), which does not work for terminals on macOS.
const terminalCheck = 250 * time.Millisecond

var errHungUp = errors.New("the terminal has gone")

// untilHangUp returns a context that ends on SIGHUP, or when a terminal that the
// command writes to has gone, since not every shell passes that signal on.
// Under nohup the signal is ignored and the output is a file, so the command goes on.
func untilHangUp(parent context.Context, streams Streams) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(parent)
	// It stays caught until the command ends, since both the shell and the kernel may send it.
	signals := make(chan os.Signal, 1)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	var terminals []int
	for _, stream := range []io.Writer{streams.Out, streams.Err} {
		if file, ok := stream.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			terminals = append(terminals, int(file.Fd()))
		}
	}
	var check <-chan time.Time
	if len(terminals) > 0 {
		check = time.Tick(terminalCheck)
	}
	go func() {
		defer cancel(errHungUp)
		for !slices.ContainsFunc(terminals, func(fd int) bool { return !term.IsTerminal(fd) }) {
			select {
			case <-check:
			case <-signals:
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, func() {
		cancel(nil)
		signal.Stop(signals)
	}
}

// interruption returns ctx's error, or nil after a hang-up: closing the window is a normal way to quit a lab.
func interruption(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), errHungUp) {
		return nil
	}
	return ctx.Err()
}
