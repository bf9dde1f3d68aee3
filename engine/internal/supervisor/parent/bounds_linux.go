package parent

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/statelabs/statelabs/engine/internal/proc"
)

const (
	// A scene needs a dozen processes, and a terminal or two for each.
	maxProcesses = 256
	maxTerminals = 128
	// maxThreads leaves each of many Go programs its dozen.
	maxThreads     = 8 * maxProcesses
	maxDescriptors = 1024
	// maxFiles is needed because an empty file takes the kernel's memory, and none of a tmpfs's size.
	maxFiles = 50_000

	// The time between two looks at the processes' clocks doubles while they hardly run.
	busyInterval = 50 * time.Millisecond
	idleInterval = 400 * time.Millisecond
	// Less than littleWork, as an idle server's timers do, waits for the next
	// census, but no longer than longestWait.
	littleWork  = 10 * time.Millisecond
	longestWait = 3 * time.Second
)

// bound runs in a sandbox's first process, and limits all that follow.
func bound(b Bounds) error {
	for resource, limit := range map[int]uint64{
		unix.RLIMIT_NPROC: maxThreads, unix.RLIMIT_NOFILE: maxDescriptors, unix.RLIMIT_CORE: 0,
		// With these, a process that has been slowed cannot raise its priority again.
		unix.RLIMIT_NICE: 0, unix.RLIMIT_RTPRIO: 0,
	} {
		var now unix.Rlimit
		err := unix.Getrlimit(resource, &now)
		limit = min(limit, now.Max)
		if err = errors.Join(err, unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit})); err != nil {
			return fmt.Errorf("set a limit: %w", err)
		}
	}
	// Whoever started labs may have left files open, and bubblewrap passes them on.
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > runner {
			syscall.CloseOnExec(fd)
		}
	}
	// This keeps the others out of its memory and descriptors in /proc.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("protect the supervisor: %w", err)
	}
	go func() {
		fmt.Fprintln(os.Stderr, watch(b))
		// The kernel kills the rest of the namespace.
		syscall.Exit(1)
	}()
	return nil
}

// watch returns once the sandbox has passed a bound, and says which. The
// kernel's limit on processes does not bind root, and it has none on their total
// memory or CPU time short of a cgroup.
func watch(b Bounds) error {
	cpu := budget{CPU: b.CPU, left: b.CPU.Burst, at: time.Now()}
	var before map[int]time.Duration
	var counted time.Time
	for interval := busyInterval; ; time.Sleep(interval) {
		pids := proc.All()
		switch {
		case len(pids) == 0:
			return errors.New("its processes could not be counted")
		case len(pids) > maxProcesses:
			return fmt.Errorf("it had more than %d processes at once", maxProcesses)
		}
		clocks := map[int]time.Duration{}
		for _, pid := range pids {
			if pid != 1 {
				clocks[pid] = proc.Ran(pid)
			}
		}
		switch work := workBetween(before, clocks); {
		case work >= littleWork:
			interval = busyInterval
		case work == 0 || time.Since(counted) < longestWait:
			interval = min(2*interval, idleInterval)
			continue
		}
		before, counted = clocks, time.Now()
		if err := census(b, clocks, &cpu); err != nil {
			return err
		}
	}
}

// workBetween returns the time on a CPU between two readings of the clocks. A
// process that has started or ended counts as littleWork.
func workBetween(before, after map[int]time.Duration) (work time.Duration) {
	if len(before) != len(after) {
		return littleWork
	}
	for pid, now := range after {
		then, known := before[pid]
		if !known || now < then {
			return littleWork
		}
		work += now - then
	}
	return work
}

// census is given each process's time on a CPU, and says which bound they have passed, if any.
func census(b Bounds, clocks map[int]time.Duration, cpu *budget) error {
	memory, threads, ran := int64(0), 0, proc.Use(1).ChildrenRan
	for pid, clock := range clocks {
		u := proc.Use(pid)
		memory, threads, ran = memory+u.Memory, threads+u.Threads, ran+clock+u.ChildrenRan
	}
	terminals, _ := os.ReadDir("/dev/pts")
	switch {
	case memory > b.Memory && b.Memory%(1<<30) == 0:
		return fmt.Errorf("it used more than %d GB of memory", b.Memory>>30)
	case memory > b.Memory:
		return fmt.Errorf("it used more than %d MB of memory", b.Memory>>20)
	case threads > maxThreads:
		return fmt.Errorf("it had more than %d threads at once", maxThreads)
	case len(terminals) > maxTerminals:
		return fmt.Errorf("it had more than %d terminals open", maxTerminals)
	case countFiles(b.Writable) > maxFiles:
		return fmt.Errorf("it made more than %d files", maxFiles)
	case b.CPU == CPU{}:
		return nil
	}
	switch left := cpu.spend(ran, time.Now()); {
	case left < -b.CPU.Overdraft:
		return errors.New("it kept a processor busy for too long, as an endless loop does")
	case left < 0:
		for pid := range clocks {
			slow(pid)
		}
	}
	return nil
}

func countFiles(mounts []string) (files uint64) {
	for _, path := range mounts {
		var disk unix.Statfs_t
		if unix.Statfs(path, &disk) == nil {
			files += disk.Files - disk.Ffree
		}
	}
	return files
}
