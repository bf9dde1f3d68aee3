package cloud

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/grpc"

	"github.com/statelabs/statelabs/engine/internal/single"
	"github.com/statelabs/statelabs/internal/provider"
)

// Source is the provider's address in required_providers.
const Source = provider.PracticeCloud

// maxCalls is several times Terraform's parallelism.
const maxCalls = 64

// Attach returns the environment variable that makes Terraform use the provider at a socket.
// Nothing is installed or started that way, and pgrep finds no second process. Terraform
// assumes that the provider is alive for as long as the process pid is.
func Attach(socket string, pid int) string {
	type address struct{ Network, String string }
	type running struct {
		Protocol             string
		ProtocolVersion, Pid int
		Test                 bool
		Addr                 address
	}
	// Test keeps Terraform from killing that process when it has finished.
	value, _ := json.Marshal(map[string]running{Source: {"grpc", 6, pid, true, address{"unix", socket}}})
	return "TF_REATTACH_PROVIDERS=" + string(value)
}

// silenceSDKLog turns off the SDK's log, which would land on the learner's screen. The SDK has
// no setting for that but the environment.
var silenceSDKLog = sync.OnceFunc(func() {
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
		_ = os.Setenv(name, "off")
	}
	_ = os.Unsetenv("TF_LOG_SDK_PROTO_DATA_DIR")
})

// Session is the provider, for one connection from Terraform. Each has its own,
// so that interrupting one command stops no other's work.
type Session struct {
	cloud  *Cloud
	conn   *watchedConn
	report func(request string, err error)

	mu sync.Mutex
	// waiting has the hold of each creation that waits.
	waiting []chan struct{}
	// outlasted is set once a firm hold has ignored Terraform's request to stop.
	outlasted bool
	// closed is closed with the connection.
	closed chan struct{}
}

// Connect prepares a session. It calls report for each change that Terraform asks for.
func (c *Cloud) Connect(conn *net.UnixConn, report func(request string, err error)) (*Session, error) {
	raw, err := conn.SyscallConn()
	return &Session{cloud: c, conn: newWatchedConn(conn, raw), report: report, closed: make(chan struct{})}, err
}

// Serve returns once the connection has closed.
func (s *Session) Serve() {
	silenceSDKLog()
	server := grpc.NewServer(grpc.MaxConcurrentStreams(maxCalls), grpc.UnaryInterceptor(recoverPanic))
	defer server.Stop()
	defer close(s.closed)
	plugin := tf6server.GRPCProviderPlugin{Name: Source, GRPCProvider: providerserver.NewProtocol6(s)}
	if plugin.GRPCServer(nil, server) == nil {
		_ = server.Serve(single.Listen(s.conn, nil))
	}
}

// recoverPanic turns a panic in the provider into one failed call, so that it does not end the lab.
func recoverPanic(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (resp any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the practice cloud cannot do this: %v", cause)
		}
	}()
	return handle(ctx, req)
}

func (s *Session) wait(ctx context.Context, object string) error {
	hold := s.cloud.held(object)
	if hold.released == nil {
		return nil
	}
	s.mu.Lock()
	s.waiting = append(s.waiting, hold.released)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		i := slices.Index(s.waiting, hold.released)
		s.waiting = slices.Delete(s.waiting, i, i+1)
	}()
	select {
	case <-hold.released:
		return nil
	case <-ctx.Done():
	}
	if !hold.firm {
		return ctx.Err()
	}
	s.mu.Lock()
	s.outlasted = true
	s.mu.Unlock()
	select {
	case <-hold.released:
		return nil
	case <-s.closed:
		return ctx.Err()
	}
}

// Outlasted reports whether a firm hold has ignored Terraform's request to stop.
func (s *Session) Outlasted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outlasted
}

// Activity reports whether a creation is held, and whether Terraform is owed
// any other answer.
func (s *Session) Activity() (held, busy bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	blocked := 0
	for _, hold := range s.waiting {
		select {
		case <-hold:
		default:
			blocked++
		}
	}
	return blocked > 0, s.conn.unanswered() > blocked
}
