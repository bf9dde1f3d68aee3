package cloud

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync"
	"syscall"

	"golang.org/x/net/http2"
	"golang.org/x/sys/unix"
)

// watchedConn counts the calls that Terraform has sent and not had answered. The engine needs
// that to tell whether a sleeping Terraform is held, or is only waiting for this provider.
// gRPC's own hooks would miss a call that is still in the socket, and an answer that has not
// been sent yet.
type watchedConn struct {
	net.Conn
	raw syscall.RawConn

	mu      sync.Mutex
	in, out frames
	open    map[uint32]bool
}

func newWatchedConn(conn net.Conn, raw syscall.RawConn) *watchedConn {
	return &watchedConn{Conn: conn, raw: raw, in: frames{skip: len(http2.ClientPreface)}, open: map[uint32]bool{}}
}

// Read holds the mutex from reading a call to counting it, so that unanswered cannot miss one in between.
func (c *watchedConn) Read(p []byte) (n int, err error) {
	failed := c.raw.Read(func(fd uintptr) bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			n, err = unix.Read(int(fd), p)
		}
		n = max(n, 0)
		c.in.scan(p[:n], func(h http2.FrameHeader) {
			if h.Type == http2.FrameHeaders && len(c.open) <= maxCalls {
				c.open[h.StreamID] = true
			} else if h.Type == http2.FrameRSTStream {
				delete(c.open, h.StreamID)
			}
		})
		return !errors.Is(err, unix.EAGAIN)
	})
	switch {
	case failed != nil:
		return 0, failed
	case n == 0 && err == nil:
		return 0, io.EOF
	}
	return n, err
}

func (c *watchedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.out.scan(p[:n], func(h http2.FrameHeader) {
		if h.Type == http2.FrameRSTStream || h.Type == http2.FrameHeaders && h.Flags.Has(http2.FlagHeadersEndStream) {
			delete(c.open, h.StreamID)
		}
	})
	return n, err
}

// unanswered returns the number of open calls, plus one if the socket has unread bytes.
func (c *watchedConn) unanswered() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	unread := 0
	_ = c.raw.Control(func(fd uintptr) {
		unread, _, _ = unix.Recvfrom(int(fd), make([]byte, 1), unix.MSG_PEEK|unix.MSG_DONTWAIT)
	})
	return len(c.open) + max(unread, 0)
}

// frames finds the frame headers in one direction of an HTTP/2 connection.
type frames struct {
	head []byte
	skip int
}

func (f *frames) scan(p []byte, see func(http2.FrameHeader)) {
	const headerSize = 9
	for len(p) > 0 {
		skipped := min(f.skip, len(p))
		f.skip, p = f.skip-skipped, p[skipped:]
		taken := min(headerSize-len(f.head), len(p))
		f.head, p = append(f.head, p[:taken]...), p[taken:]
		if len(f.head) == headerSize {
			header, _ := http2.ReadFrameHeader(bytes.NewReader(f.head))
			f.head, f.skip = f.head[:0], int(header.Length)
			see(header)
		}
	}
}
