package supervisor

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// startSandbox starts bubblewrap. A sandbox that root starts owns the machine's
// /dev/null and the like, and could change their modes. So root starts it from a
// thread that has /dev mounted read-only, which still lets devices be written.
func startSandbox(cmd *exec.Cmd) error {
	if os.Geteuid() != 0 {
		return cmd.Start()
	}
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() {
			// The first thread stands for the process. While it is held, another is used.
			defer runtime.UnlockOSThread()
			started <- startSandbox(cmd)
			return
		}
		// The thread stays locked, and so ends with this goroutine. Root in a
		// container may not be allowed this.
		if unix.Unshare(unix.CLONE_NEWNS) == nil {
			_ = unix.MountSetattr(unix.AT_FDCWD, "/dev", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
		}
		started <- cmd.Start()
	}()
	return <-started
}

// prepareSandbox does what its first process has no right to, before that starts anything.
func prepareSandbox(bwrap string, pid, firstPID int) error {
	// If the machine runs out of memory, the kernel kills what is in a sandbox first.
	if err := os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0); err != nil {
		return err
	}
	if firstPID > 0 {
		// Where the kernel does not offer this, pids are merely short.
		_ = numberFrom(bwrap, pid, firstPID)
	}
	return nil
}

// numberFrom sets the last pid given out in a process's namespace. That takes a
// process inside it with rights over it, which a second bubblewrap provides.
func numberFrom(bwrap string, pid, last int) error {
	pids, err := os.Open(fmt.Sprintf("/proc/%d/ns/pid", pid))
	if err != nil {
		return err
	}
	defer pids.Close()
	fd, err := unix.IoctlRetInt(int(pids.Fd()), unix.NS_GET_USERNS)
	if err != nil {
		return err
	}
	owner := os.NewFile(uintptr(fd), "user namespace")
	defer owner.Close()
	cmd := exec.Command(bwrap, "--userns", "3", "--pidns", "4", "--cap-add", "CAP_SYS_ADMIN", "--bind", "/", "/",
		"/bin/sh", "-c", "echo "+strconv.Itoa(last)+" > /proc/sys/kernel/ns_last_pid")
	cmd.Env, cmd.Dir, cmd.ExtraFiles = []string{}, "/", []*os.File{owner, pids}
	return cmd.Run()
}
