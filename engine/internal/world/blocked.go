package world

import (
	"context"
	"io"
	"net"
	"slices"
	"strconv"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/proc"
)

// awaitBlocked answers once so many of the Terraform commands beneath the
// caller stand at a gate or wait for the lock. The caller may hang up first.
func (w *World) awaitBlocked(conn net.Conn, caller int, count string) error {
	want, err := strconv.Atoi(count)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(w.life.ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	if _, err := w.Await(ctx, func(Snapshot) bool { return w.blocked(caller) >= want }); err != nil {
		return err
	}
	return helper.Send(conn, helper.ReplyOK)
}

func (w *World) blocked(ancestor int) (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.commands.all {
		if (c.Activity == checks.AtGate || c.Activity == checks.Waiting) && slices.Contains(proc.Ancestors(c.wrapper), ancestor) {
			n++
		}
	}
	return n
}
