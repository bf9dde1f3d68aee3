package supervisor

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/statelabs/statelabs/engine/internal/supervisor/parent"
)

func (s *Supervisor) call(req parent.Request) (parent.Response, []*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var r parent.Response
	_ = s.conn.SetDeadline(time.Now().Add(patience))
	if err := json.NewEncoder(s.conn).Encode(req); err != nil {
		return r, nil, err
	}
	// A response is one small write, so it arrives whole with its descriptors.
	data, control := make([]byte, 4<<10), make([]byte, syscall.CmsgSpace(3*4))
	n, controlSize, _, _, err := s.conn.ReadMsgUnix(data, control)
	if err == nil {
		err = json.Unmarshal(data[:n], &r)
	}
	if err != nil {
		return r, nil, err
	}
	if r.Error != "" {
		return r, nil, errors.New(r.Error)
	}
	files, err := receivedFiles(control[:controlSize])
	return r, files, err
}

func receivedFiles(control []byte) ([]*os.File, error) {
	messages, err := syscall.ParseSocketControlMessage(control)
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	files := make([]*os.File, len(fds))
	for i, fd := range fds {
		files[i] = os.NewFile(uintptr(fd), "fd "+strconv.Itoa(fd))
	}
	return files, err
}

func socketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	ours, err := unixConn(fds[0])
	return ours, os.NewFile(uintptr(fds[1]), "supervisor"), err
}

func unixConn(fd int) (*net.UnixConn, error) {
	f := os.NewFile(uintptr(fd), "socket")
	defer f.Close()
	conn, err := net.FileConn(f)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}
