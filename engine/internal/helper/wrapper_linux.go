package helper

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"unsafe"
)

// diesWithParent makes `kill -9 $!`, which names the wrapper, end Terraform.
func diesWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

// rename sets the process's name. Package initialisation runs on the main thread,
// whose name that is.
func rename() {
	name := []byte(Wrapper + "\x00")
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_NAME, uintptr(unsafe.Pointer(&name[0])), 0)
}

// terminalTap makes the tap a PTY of the terminal's size, since Terraform
// wraps its errors to the width of whatever its error output is.
func terminalTap() (t tap, ok bool) {
	var size [4]uint16
	if !ioctl(2, syscall.TIOCGWINSZ, unsafe.Pointer(&size)) {
		return t, false
	}
	var err error
	if t.out, err = os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0); err != nil {
		return t, false
	}
	master := t.out.Fd()
	var unlock, number int32
	if !ioctl(master, syscall.TIOCSPTLCK, unsafe.Pointer(&unlock)) || !ioctl(master, syscall.TIOCGPTN, unsafe.Pointer(&number)) {
		return t, false
	}
	if t.in, err = os.OpenFile("/dev/pts/"+strconv.Itoa(int(number)), os.O_RDWR|syscall.O_NOCTTY, 0); err != nil {
		return t, false
	}
	var modes syscall.Termios
	ioctl(master, syscall.TCGETS, unsafe.Pointer(&modes))
	modes.Oflag &^= syscall.OPOST // the real terminal does the translating
	ioctl(master, syscall.TCSETS, unsafe.Pointer(&modes))
	ioctl(master, syscall.TIOCSWINSZ, unsafe.Pointer(&size))

	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for range resized {
			if ioctl(2, syscall.TIOCGWINSZ, unsafe.Pointer(&size)) {
				ioctl(master, syscall.TIOCSWINSZ, unsafe.Pointer(&size))
			}
		}
	}()
	return t, true
}

func ioctl(fd, request uintptr, arg unsafe.Pointer) bool {
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, fd, request, uintptr(arg))
	return errno == 0
}
