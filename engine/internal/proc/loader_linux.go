package proc

import (
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Preloads returns the variable, if any, by which a process that runs this
// program was told to load other code. A static build loads none.
func Preloads(pid int) string {
	const loaderAddress = 7 // AT_BASE
	vector, _ := unix.Auxv()
	if slices.Contains(vector, [2]uintptr{loaderAddress, 0}) {
		return ""
	}
	for entry := range strings.SplitSeq(read(dir(pid)+"/environ"), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		if value != "" && slices.Contains([]string{"LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH"}, name) {
			return name
		}
	}
	return ""
}
