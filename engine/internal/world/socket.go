package world

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/proc"
)

// maxCallers bounds those served at once on a socket; more wait their turn.
const maxCallers = 256

// open serves a socket in the world's folder.
func (w *World) open(path string, serve func(*net.UnixConn) error) error {
	socket, err := net.Listen("unix", path)
	if err == nil {
		w.listeners = append(w.listeners, socket)
		w.life.workers.Go(func() { w.accept(socket, serve) })
	}
	return err
}

func (w *World) accept(socket net.Listener, serve func(*net.UnixConn) error) {
	slots := make(chan struct{}, maxCallers)
	for {
		conn, err := socket.Accept()
		if err != nil {
			return
		}
		slots <- struct{}{}
		w.life.workers.Go(func() {
			defer func() { <-slots }()
			defer conn.Close()
			defer context.AfterFunc(w.life.ctx, func() { _ = conn.Close() })()
			if err := serve(conn.(*net.UnixConn)); err != nil {
				_ = helper.Send(conn, helper.ReplyNo, err.Error())
			}
		})
	}
}

// serve answers a helper. It accepts only the labs binary, running inside this
// world, so a learner's own program cannot report a command that never ran.
func (w *World) serve(conn *net.UnixConn) error {
	pid := peer(conn)
	ancestors := proc.Ancestors(pid)
	if !proc.RunsThisProgram(pid) || !slices.Contains(ancestors, w.supervisor.PID()) {
		return errors.New("only the lab's own programs may report to it")
	}
	m, err := helper.Receive(conn)
	if err != nil {
		return err
	}
	if w.Sandboxed() {
		if name := proc.Preloads(pid); name != "" {
			return errors.New("the lab's own programs do not run with " + name + " set; unset it")
		}
	}
	switch kind := m[0]; {
	case kind == helper.MsgRun && len(m) >= 4:
		return w.serveWrapper(conn, pid, m[1], strings.Split(m[2], "\x00"), m[3:])
	case kind == helper.MsgGate && len(m) == 3:
		if m[1] != "wait" {
			w.offerHelper(pid, helper.Gate, m[1], m[2])
		}
		w.serveGate(conn, pid, ancestors, m[1], m[2])
	case kind == helper.MsgBlocked && len(m) == 2:
		return w.awaitBlocked(conn, pid, m[1])
	case kind == helper.MsgCloud:
		w.offerHelper(pid, append([]string{helper.Cloud}, m[1:]...)...)
		return w.console(conn, ancestors, m[1:])
	case len(m) < 2 || w.shellNamed(m[1]) == nil:
		return errors.New("unknown message or terminal")
	case kind == helper.MsgAsk:
		return w.serveAsk(conn, pid, m[1], m[2:])
	case kind == helper.MsgRuns && len(m) >= 3:
		return w.serveRuns(conn, pid, m[1], m[2], m[3:])
	case kind == helper.MsgEditor && len(m) == 3:
		defer w.life.wake()
		return w.serveEditor(conn, w.shellNamed(m[1]), pid, m[2])
	}
	defer w.life.wake()
	return helper.Send(conn, helper.ReplyOK)
}

func peer(conn *net.UnixConn) (pid int) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { pid, _ = proc.Peer(int(fd)) })
	}
	return pid
}
