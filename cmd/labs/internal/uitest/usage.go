package uitest

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Self returns the process that was started.
func (p *Player) Self() Process {
	self, _ := inspect(strconv.Itoa(p.cmd.Process.Pid))
	return self
}

var peakLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// PeakMB returns the most memory that the process has had resident.
func (p Process) PeakMB() float64 {
	status, _ := os.ReadFile(filepath.Join("/proc", p.PID, "status"))
	m := peakLine.FindSubmatch(status)
	if m == nil {
		return 0
	}
	kb, _ := strconv.ParseFloat(string(m[1]), 64)
	return kb / 1024
}

// CPU returns how long the process's threads have run.
func (p Process) CPU() (total time.Duration) {
	threads, _ := filepath.Glob(filepath.Join("/proc", p.PID, "task/*/schedstat"))
	for _, path := range threads {
		stat, _ := os.ReadFile(path)
		first, _, _ := strings.Cut(string(stat), " ")
		nanos, _ := strconv.Atoi(first)
		total += time.Duration(nanos)
	}
	return total
}
