// Package terminal is the runner's end of a PTY: it writes keys, reads output,
// and asks the line discipline what is going on.
package terminal

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// PTY holds both ends of a pseudo-terminal. The slave is never read: it is
// kept to ask about input that no program has taken yet.
type PTY struct {
	master, slave *os.File
	// taken is set from when Read takes output until it next finds none, by
	// which time its caller has dealt with that output.
	taken atomic.Bool
}

// Modes are the terminal settings that say how keys will be taken.
type Modes struct {
	// Canonical is set when input is gathered into lines.
	Canonical bool
	// Echo is unset by password prompts and by programs that draw their own.
	Echo bool
	// Signals is set when Ctrl-C and Ctrl-Z send signals.
	Signals bool
}

// New takes over both ends of a PTY. The master must be non-blocking.
func New(master, slave *os.File) *PTY { return &PTY{master: master, slave: slave} }

// Read returns output, until Close.
func (t *PTY) Read(p []byte) (n int, err error) {
	raw, err := t.master.SyscallConn()
	if err != nil {
		return 0, err
	}
	var failure error
	err = raw.Read(func(fd uintptr) bool {
		t.taken.Store(true)
		for failure = unix.EINTR; errors.Is(failure, unix.EINTR); {
			n, failure = unix.Read(int(fd), p)
		}
		t.taken.Store(n > 0)
		return !errors.Is(failure, unix.EAGAIN)
	})
	if n <= 0 {
		return 0, cmp.Or(err, failure, io.EOF)
	}
	return n, nil
}

// Write sends keys, and returns once the kernel has acted on them: a signal
// key has been sent as a signal, and a waiting reader has been woken.
func (t *PTY) Write(p []byte) (int, error) {
	n, err := t.master.Write(p)
	t.flush()
	return n, err
}

// Abandon makes writes give up, the one in progress too, until Resume.
func (t *PTY) Abandon() { _ = t.master.SetWriteDeadline(time.Unix(1, 0)) }

// Resume undoes Abandon.
func (t *PTY) Resume() { _ = t.master.SetWriteDeadline(time.Time{}) }

// Discard drops the input that no program has read.
func (t *PTY) Discard() { control(t.slave, discardInput) }

// flush relies on poll, which finishes the kernel's deferred handling of input
// before it reports that there is none.
func (t *PTY) flush() {
	control(t.slave, func(fd int) { _, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0) })
}

// Unread returns how many bytes of input are ready and not yet read.
func (t *PTY) Unread() (n int) {
	t.flush()
	control(t.slave, func(fd int) { n, _ = unix.IoctlGetInt(fd, getUnread) })
	return int(int32(n))
}

// HasOutput reports whether output is waiting for Read, or for its caller to come back for more.
func (t *PTY) HasOutput() (has bool) {
	control(t.master, func(fd int) {
		ready := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		_, _ = unix.Poll(ready, 0)
		has = ready[0].Revents&unix.POLLIN != 0
	})
	return has || t.taken.Load()
}

// Resize changes the size and tells the foreground job.
func (t *PTY) Resize(cols, rows int) {
	control(t.master, func(fd int) {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

// Foreground returns the process group that has the terminal.
func (t *PTY) Foreground() (group int) {
	control(t.master, func(fd int) { group, _ = unix.IoctlGetInt(fd, unix.TIOCGPGRP) })
	return int(int32(group))
}

// Modes returns the current settings.
func (t *PTY) Modes() (m Modes) {
	control(t.master, func(fd int) { m = modes(fd) })
	return m
}

// ModesAt returns the settings of some other terminal, or the zero Modes.
func ModesAt(path string) Modes {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return Modes{}
	}
	defer unix.Close(fd)
	return modes(fd)
}

func modes(fd int) Modes {
	s, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return Modes{}
	}
	return Modes{Canonical: s.Lflag&unix.ICANON != 0, Echo: s.Lflag&unix.ECHO != 0, Signals: s.Lflag&unix.ISIG != 0}
}

// AsksForSecret reports whether these are the settings of a password prompt.
func (m Modes) AsksForSecret() bool { return m.Canonical && !m.Echo }

// Close hangs up, and ends a Read or Write in progress.
func (t *PTY) Close() {
	_ = t.master.Close()
	_ = t.slave.Close()
}

// control uses a descriptor without making it blocking, as Fd would.
func control(f *os.File, use func(fd int)) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}
