package world

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"syscall"

	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/proc"
)

// maxStandIns is far more full-screen programs than anyone uses in a scene.
const maxStandIns = 100

// usualStandIns are never run in a replay, whether or not a line names them.
// Lines of earlier releases name none, and a pager may open in a replay's
// smaller terminal where the learner got none.
func usualStandIns() []string {
	return []string{
		helper.Editor, "vi", "vim", "vim.basic", "vim.tiny", "view", "nvim", "nano", "pico", "emacs", "micro", "hx", "joe",
		"mcedit", "editor", "sensible-editor", "code", "less", "more", "most", "pager", "man", "top", "htop",
	}
}

var programName = regexp.MustCompile(`^\w[\w.+-]{0,39}$`)

// canStandIn reports whether a name is a program's, and none of the lab's own.
func canStandIn(name string) bool {
	own := append(helper.Tools(), helper.Gate, helper.Cloud, helper.CI, helper.Ask, helper.Wrapper, helper.Witness, "bash", "sh")
	return programName.MatchString(name) && !slices.Contains(own, name)
}

// standIns returns every name that a replay puts a helper under.
func (c Config) standIns() []string {
	names := slices.DeleteFunc(slices.Clone(c.StandIns), func(name string) bool { return !canStandIn(name) })
	slices.Sort(names)
	names = slices.Compact(names)
	names = append(names[:min(len(names), maxStandIns)], usualStandIns()...)
	slices.Sort(names)
	return slices.Compact(names)
}

// ExpectStandIns says which programs are not to run in a terminal's next line.
func (ss *shells) ExpectStandIns(terminal string, names []string) {
	if s := ss.shellNamed(terminal); s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.expected = names
	}
}

func (s *shell) standsIn(program string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.expected, program) || slices.Contains(usualStandIns(), program)
}

// serveEditor tells a helper that is in an editor's place what to do.
func (w *World) serveEditor(conn net.Conn, s *shell, pid int, name string) error {
	switch path := w.find(name); {
	case !w.config.Replay:
		return w.superviseEditor(conn, s, pid)
	case path != "" && !s.standsIn(name):
		return helper.Send(conn, helper.ReplyOK, helper.EditorExec, path)
	case !s.standsIn(name):
		return fmt.Errorf("%s: command not found", name)
	}
	held := &standIn{pid: pid, leave: make(chan struct{})}
	s.mu.Lock()
	s.standIns = append(s.standIns, held)
	s.mu.Unlock()
	if err := helper.Send(conn, helper.ReplyOK, helper.EditorHold); err != nil {
		return err
	}
	w.life.hold(conn, held.leave)
	s.mu.Lock()
	defer s.mu.Unlock()
	return helper.Send(conn, strconv.Itoa(held.status))
}

// standIn is a helper that holds an editor's place in a replay.
type standIn struct {
	pid, status int
	leave       chan struct{}
}

// FeedsPager reports whether a terminal's job has a program at work beside its
// editor or pager, other than those that started it.
func (ss *shells) FeedsPager(name string) bool {
	s := ss.shellNamed(name)
	if s == nil {
		return false
	}
	job := s.foreground()
	var own []int
	for _, p := range job {
		if s.standsIn(p.Name) {
			own = append(append(own, p.PID), proc.Ancestors(p.PID)...)
		}
	}
	return slices.ContainsFunc(job, func(p proc.Process) bool { return !slices.Contains(own, p.PID) })
}

// LeaveEditor ends some of the processes that Editors has returned.
func (ss *shells) LeaveEditor(name string, status int, pids []int) {
	s := ss.shellNamed(name)
	if s == nil {
		return
	}
	for _, pid := range pids {
		// An editor that was started by its full path is no stand-in, and must be killed.
		if _, alive := proc.Look(pid); alive && !proc.RunsThisProgram(pid) {
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.standIns = slices.DeleteFunc(s.standIns, func(held *standIn) bool {
		leaves := slices.Contains(pids, held.pid)
		if leaves {
			held.status = status
			close(held.leave)
		}
		return leaves
	})
}

// Editors returns the pids of the editors and pagers in a replayed terminal's foreground.
func (ss *shells) Editors(name string) (pids []int) {
	if s := ss.shellNamed(name); s != nil {
		for _, p := range s.foreground() {
			if s.standsIn(p.Name) {
				pids = append(pids, p.PID)
			}
		}
	}
	return pids
}
