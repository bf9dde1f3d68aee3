package proc

import (
	"strings"
	"time"
)

// Usage is what a process takes from the machine.
type Usage struct {
	// Memory is the bytes that it holds and no file on a disk backs.
	Memory  int64
	Threads int
	// ChildrenRan is the time on a CPU of the children that it has waited for.
	ChildrenRan time.Duration
}

// All returns every pid that the caller can see.
func All() []int { return numbered("/proc") }

// ThreadIDs returns the IDs of a process's threads.
func ThreadIDs(pid int) []int { return numbered(dir(pid) + "/task") }

func numbered(path string) (ids []int) {
	for _, name := range list(path) {
		if name[0] >= '1' && name[0] <= '9' {
			ids = append(ids, number(name))
		}
	}
	return ids
}

// Use returns the zero value for a process that has gone.
func Use(pid int) Usage {
	status := read(dir(pid) + "/status")
	u := Usage{Threads: max(0, number(value(status, "Threads")))}
	if u.Threads > 1 && value(status, "RssAnon") == "" {
		// The first thread has ended, and only the others show the memory.
		if ids := ThreadIDs(pid); len(ids) > 0 {
			status = read(dir(ids[len(ids)-1]) + "/status")
		}
	}
	for _, name := range []string{"RssAnon", "RssShmem", "VmSwap", "VmPTE"} {
		u.Memory += int64(max(0, number(strings.TrimSuffix(value(status, name), " kB")))) << 10
	}
	const childUser, childSystem, tick = 13, 14, 10 * time.Millisecond
	stat := read(dir(pid) + "/stat")
	if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > childSystem {
		u.ChildrenRan = time.Duration(number(fields[childUser])+number(fields[childSystem])) * tick
	}
	return u
}
