package pg

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/net/netutil"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// tag comes before a command's ID in its application_name.
const tag = "labs-command-"

// relay carries a scene's connections to Postgres. It reads them on the way,
// to know which command each session belongs to and what it asked.
type relay struct {
	site  backend.Site
	watch *backend.Watch
	dial  func(context.Context) (net.Conn, error)

	mu sync.Mutex
	// sessions is by the server's pid.
	sessions map[uint32]*session
	// ended is closed and replaced whenever a session ends.
	ended chan struct{}
}

func newRelay(site backend.Site, watch *backend.Watch, dial func(context.Context) (net.Conn, error)) *relay {
	return &relay{site: site, watch: watch, dial: dial, sessions: map[uint32]*session{}, ended: make(chan struct{})}
}

func (r *relay) session(pid uint32) *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sessions[pid]
}

func (r *relay) nextEnd() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ended
}

func (r *relay) serve(listener net.Listener) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for listener = netutil.LimitListener(listener, maxSessions+2); ; {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go r.carry(ctx, client)
	}
}

func (r *relay) carry(ctx context.Context, client net.Conn) {
	defer client.Close()
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	fromClient := bufio.NewReader(client)
	startup, command, err := greet(client, fromClient)
	if err != nil {
		return
	}
	upstream, err := r.dial(ctx)
	if err != nil {
		return
	}
	defer upstream.Close()
	defer context.AfterFunc(ctx, func() { _ = upstream.Close() })()
	if _, err := upstream.Write(r.withApplicationName(startup, command)); err != nil {
		return
	}
	s := &session{relay: r, caller: backend.Caller{Command: command}, over: make(chan struct{})}
	go func() {
		copyMessages(upstream, fromClient, s.sent)
		if half, ok := upstream.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	// Postgres keeps its end open until the session's process has released its locks.
	copyMessages(client, bufio.NewReader(upstream), s.received)
	_, _ = io.Copy(io.Discard, upstream)
	if ctx.Err() == nil {
		r.watch.Change(s.caller, func() {})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.sessions, s.pid)
	close(s.over)
	close(r.ended)
	r.ended = make(chan struct{})
}

// greet declines encryption, and returns the client's startup message and the command that it
// names. The tag is taken out of the message, because a real Terraform's session has no
// application_name.
func greet(client io.Writer, from *bufio.Reader) (message []byte, command string, err error) {
	const sslRequest, gssRequest, maxStartup = 80877103, 80877104, 10_000
	for {
		head, err := from.Peek(8)
		if err != nil {
			return nil, "", err
		}
		size, code := binary.BigEndian.Uint32(head), binary.BigEndian.Uint32(head[4:])
		if size < 8 || size > maxStartup {
			return nil, "", errors.New("not a Postgres client")
		}
		message = make([]byte, size)
		if _, err := io.ReadFull(from, message); err != nil {
			return nil, "", err
		}
		if code != sslRequest && code != gssRequest {
			break
		}
		if _, err := client.Write([]byte("N")); err != nil {
			return nil, "", err
		}
	}
	var startup pgproto3.StartupMessage
	if startup.Decode(message[4:]) == nil {
		if command, tagged := strings.CutPrefix(startup.Parameters["application_name"], tag); tagged {
			delete(startup.Parameters, "application_name")
			message, err = startup.Encode(nil)
			return message, command, err
		}
	}
	return message, "", nil
}

// copyMessages relays messages, and calls see with the start of each one before it is passed on.
func copyMessages(to io.Writer, from *bufio.Reader, see func(kind byte, start []byte)) {
	out := bufio.NewWriter(to)
	defer out.Flush()
	for {
		head, err := from.Peek(5)
		if err != nil {
			return
		}
		size := 1 + max(int64(binary.BigEndian.Uint32(head[1:])), 4)
		start, err := from.Peek(int(min(size, int64(from.Size()))))
		if err != nil {
			return
		}
		see(start[0], start[5:])
		if _, err := io.CopyN(out, from, size); err != nil {
			return
		}
		if from.Buffered() == 0 && out.Flush() != nil {
			return
		}
	}
}
