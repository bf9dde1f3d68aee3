package helper

import (
	"os"
	"syscall"
	"unsafe"
)

// colleague has the engine run the ask command.
func colleague() int {
	reply, err := Call(append([]string{MsgAsk, os.Getenv(TerminalVar)}, os.Args[1:]...)...)
	if err != nil {
		say(os.Stderr, Ask+": "+err.Error())
		return 1
	}
	say(os.Stdout, fold(reply[0], columns()))
	return 0
}

// columns returns the width of the terminal that output goes to, or 0.
func columns() int {
	var size struct{ rows, cols, width, height uint16 }
	_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, 1, syscall.TIOCGWINSZ, uintptr(unsafe.Pointer(&size)))
	return int(size.cols)
}

// fold breaks lines at spaces, so that they fit a width. A width of 0 is no limit.
func fold(text string, width int) string {
	runes := []rune(text)
	start, space := 0, -1
	for i, r := range runes {
		switch r {
		case '\n':
			start = i + 1
		case ' ':
			space = i
		}
		if width > 0 && i-start >= width && space >= start {
			runes[space], start = '\n', space+1
		}
	}
	return string(runes)
}
