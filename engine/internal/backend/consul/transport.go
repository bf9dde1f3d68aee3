package consul

import (
	"context"
	"errors"
	"net"
	"net/http"
	"syscall"

	"github.com/statelabs/statelabs/engine/internal/server"
)

// transportTo returns a transport that gets the agent's answer even if the agent
// hangs up before it has read the request. It does that to a state that is too
// large, and Terraform must see that answer to store the state in pieces.
func transportTo(s *server.Server) http.RoundTripper {
	transport := s.Transport()
	transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := s.Dial(ctx)
		if err != nil {
			return nil, err
		}
		return discardingConn{conn}, nil
	}
	return transport
}

// discardingConn discards what is written after the other end has closed.
type discardingConn struct{ net.Conn }

func (c discardingConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) {
		return len(p), nil
	}
	return n, err
}
