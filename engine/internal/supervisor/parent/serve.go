package parent

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/statelabs/statelabs/engine/internal/proc"
)

// Running from init lets any binary that imports the engine supervise, and
// keeps every fork on the main thread, whose capabilities confine has dropped.
func init() {
	if len(os.Args) != 1 || os.Args[0] != Name {
		return
	}
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

// runner is the descriptor of the socket to the runner.
const runner = 3

// server is the supervisor process.
type server struct {
	setup Setup

	mu      sync.Mutex
	watched map[int]child
}

// child is a started process that has not been waited for.
type child struct {
	command Command
	alive   *os.File // gets its wait status, and is then closed
	gone    chan struct{}
}

func serve() error {
	syscall.CloseOnExec(runner)
	s := &server{watched: map[int]child{}}
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGCHLD, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	go func() {
		// Only the socket ends a supervisor; other signals are just swallowed.
		for range signals {
			s.reap()
		}
	}()
	for requests := json.NewDecoder(os.NewFile(runner, "runner")); ; {
		var req Request
		if requests.Decode(&req) != nil {
			s.askToStop()
			return s.end()
		}
		s.answer(req)
	}
}

func (s *server) answer(req Request) {
	var r Response
	var files []*os.File
	var err error
	switch {
	case req.Setup != nil:
		if err = confine(*req.Setup); err == nil {
			s.setup = *req.Setup
		}
	case req.Listen:
		files, err = listen()
	case req.Dial != nil:
		files, err = dial(*req.Dial)
	case req.Start != nil:
		r.PID, files, err = s.start(*req.Start)
	}
	if err != nil {
		r.Error = err.Error()
	}
	var rights []byte
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, f := range files {
			defer f.Close()
			fds[i] = int(f.Fd())
			if i < 2 {
				// The runner reads these through its poller. A PTY's slave
				// shares its flags with the shell, and has to stay blocking.
				_ = syscall.SetNonblock(fds[i], true)
			}
		}
		rights = syscall.UnixRights(fds...)
	}
	data, _ := json.Marshal(r)
	_ = syscall.Sendmsg(runner, data, rights, nil, 0)
}

func (s *server) start(c Command) (int, []*os.File, error) {
	attr := &syscall.ProcAttr{Dir: c.Dir, Env: c.Env, Sys: &syscall.SysProcAttr{Setsid: true}}
	if c.User != nil {
		if err := become(*c.User, attr.Sys); err != nil {
			return 0, nil, err
		}
	}
	ended, alive, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	files := []*os.File{ended}
	master, slave, err := openPTY()
	if err != nil {
		return 0, nil, fmt.Errorf("open a PTY: %w", err)
	}
	files = append(files, master, slave)
	_ = unix.IoctlSetWinsize(int(master.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(c.Cols), Row: uint16(c.Rows)})
	attr.Files, attr.Sys.Setctty = []uintptr{slave.Fd(), slave.Fd(), slave.Fd()}, true

	s.mu.Lock()
	defer s.mu.Unlock()
	pid, err := syscall.ForkExec(c.Path, c.Args, attr)
	if err != nil {
		for _, f := range append(files, alive) {
			_ = f.Close()
		}
		return 0, nil, err
	}
	s.watched[pid] = child{command: c, alive: alive, gone: make(chan struct{})}
	return pid, files, nil
}

func (s *server) reap() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 && !errors.Is(err, syscall.EINTR) {
			return
		}
		if c, ok := s.watched[pid]; ok {
			_, _ = fmt.Fprint(c.alive, uint32(status))
			_ = c.alive.Close()
			close(c.gone)
			delete(s.watched, pid)
		}
	}
}

// askToStop gives each command that has a StopSignal its chance to clean up.
func (s *server) askToStop() {
	s.mu.Lock()
	for pid, c := range s.watched {
		if c.command.StopSignal != 0 {
			_ = syscall.Kill(pid, c.command.StopSignal)
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	}
	children := slices.Collect(maps.Values(s.watched))
	s.mu.Unlock()

	asked := time.Now()
	for _, c := range children {
		select {
		case <-c.gone:
		case <-time.After(c.command.Grace - time.Since(asked)):
		}
	}
}

// end kills until no child is left. Each death hands that process's own
// children to the supervisor, so one that forks meanwhile is caught next time.
func (s *server) end() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		if os.Getpid() == 1 && (s.setup.Isolated || s.setup.Bounds != nil) {
			_ = syscall.Kill(-1, syscall.SIGKILL) // all of the namespace, at once
		} else {
			for _, p := range proc.Descendants(os.Getpid()) {
				_ = syscall.Kill(p.PID, syscall.SIGKILL)
			}
		}
		if _, err := syscall.Wait4(-1, nil, 0, nil); errors.Is(err, syscall.ECHILD) {
			return RemoveDir(s.setup.Dir)
		}
	}
}
