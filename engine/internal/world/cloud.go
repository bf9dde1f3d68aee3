package world

import (
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/cloud"
	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/proc"
)

// provide serves the provider to the Terraform command that is calling.
func (w *World) provide(conn *net.UnixConn) error {
	ancestors := proc.Ancestors(peer(conn))
	w.mu.Lock()
	callers := w.commands.under(ancestors)
	if len(callers) == 0 {
		w.mu.Unlock()
		return errors.New("only Terraform may call the provider")
	}
	caller := callers[len(callers)-1]
	session, err := w.cloud.Connect(conn, func(request string, err error) { w.reportCloud(caller.ID, request, err) })
	if err != nil {
		w.mu.Unlock()
		return err
	}
	caller.sessions = append(caller.sessions, session)
	w.mu.Unlock()

	session.Serve()
	w.mu.Lock()
	defer w.mu.Unlock()
	caller.sessions = slices.DeleteFunc(caller.sessions, func(s *cloud.Session) bool { return s == session })
	return nil
}

// console serves the cloud command.
func (w *World) console(conn net.Conn, ancestors []int, args []string) error {
	output, err := w.cloud.Console(args, w.inHiddenTerminal(ancestors))
	if len(args) > 0 {
		// Settings are left out, since one may be a password.
		words := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.Contains(arg, "=") })
		w.reportCloud("", strings.Join(words, " "), err)
	}
	if err != nil {
		return err
	}
	return helper.Send(conn, helper.ReplyOK, output)
}

// inHiddenTerminal reports whether a process with these ancestors is beneath the
// shell of a terminal that the learner cannot see.
func (w *World) inHiddenTerminal(ancestors []int) bool {
	return slices.ContainsFunc(w.allShells(), func(s *shell) bool {
		_, pid := s.current()
		return isHidden(s.name) && slices.Contains(ancestors, pid)
	})
}

func (w *World) reportCloud(command, request string, err error) {
	e := backend.Event{Kind: backend.Served, Caller: backend.Caller{Command: command}, Request: "cloud " + request, Outcome: "done"}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		e.Kind, e.Outcome = backend.Refused, cause
	}
	w.inbox.add(e)
}

// inCloud reports whether the provider holds one of the command's creations,
// and whether it owes it any other answer.
func (c *command) inCloud() (held, busy bool) {
	for _, s := range c.sessions {
		h, b := s.Activity()
		held, busy = held || h, busy || b
	}
	return held, busy
}
