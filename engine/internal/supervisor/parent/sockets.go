package parent

import (
	"os"
	"syscall"
)

// connectLimit is how many seconds a server with a full backlog is waited for.
const connectLimit = 5

func loopback(port int) syscall.Sockaddr {
	return &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}
}

func listen() ([]*os.File, error) {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	socket := []*os.File{os.NewFile(uintptr(fd), "socket")}
	if err := syscall.Bind(fd, loopback(0)); err != nil {
		return socket, err
	}
	return socket, syscall.Listen(fd, syscall.SOMAXCONN)
}

func dial(to Endpoint) ([]*os.File, error) {
	family, address := syscall.AF_INET, loopback(to.Port)
	if to.Path != "" {
		family, address = syscall.AF_UNIX, &syscall.SockaddrUnix{Name: to.Path}
	}
	fd, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), "socket")
	_ = syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &syscall.Timeval{Sec: connectLimit})
	for err = syscall.EINTR; err == syscall.EINTR; {
		err = syscall.Connect(fd, address)
	}
	if err != nil && err != syscall.EISCONN {
		_ = socket.Close()
		return nil, err
	}
	return []*os.File{socket}, nil
}
