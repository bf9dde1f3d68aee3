// Package server starts the real servers behind the remote backends. Each is a
// run's own, reachable only from this machine, and cannot outlive the runner.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/statelabs/statelabs/engine/internal/provision"
	"github.com/statelabs/statelabs/engine/internal/supervisor"
)

// Options say how to start a server.
type Options struct {
	// Runtime is auto, native or container. Empty means auto.
	Runtime string
	// Sandbox, if set, puts a native server in a sandbox with these bounds. A container is never in one.
	Sandbox *supervisor.Bounds
	// Progress may be nil. It is called on the caller's goroutine.
	Progress func(provision.Progress)
	// Started may be nil. It is given a server's Description once that is ready.
	Started func(description string)
}

// Quiet returns the options without their callbacks.
func (o Options) Quiet() Options { return Options{Runtime: o.Runtime, Sandbox: o.Sandbox} }

// Server is a server that was ready when it was returned.
type Server struct {
	// Network and Address are where it listens: tcp on 127.0.0.1, or unix.
	Network, Address string
	// Secret is its random password or key.
	Secret string
	// Bin is a folder of client programs, such as psql, or empty.
	Bin string
	// Description is for people, as in "Postgres 15.13, native".
	Description string

	title      string
	dir        string
	sandboxed  bool
	supervisor *supervisor.Supervisor
	process    *process
	// store is a second process that keeps the first one's data, or nil.
	store *process
	// afterDeath clears up what the server leaves behind when it is killed.
	afterDeath func()
	stop       sync.Once
}

// Dial connects to the server, even in a sandbox, where its address means nothing outside.
func (s *Server) Dial(ctx context.Context) (net.Conn, error) {
	return s.dial(ctx, s.Network, s.Address)
}

func (s *Server) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if s.sandboxed {
		return s.supervisor.Dial(network, address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// Transport sends every request to the server. It keeps no idle connections, since the server
// could close one just as it is reused.
func (s *Server) Transport() *http.Transport {
	return &http.Transport{
		DisableCompression: true, DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return s.Dial(ctx) },
	}
}

// Err is nil until the server ends, and then quotes the last of its log.
func (s *Server) Err() error {
	if s.sandboxed && s.supervisor.Ended() {
		if why := s.supervisor.Close(); why != nil {
			return fmt.Errorf("%s was ended: %w", s.title, why)
		}
	}
	for _, p := range s.processes() {
		select {
		case <-p.ended:
			return fmt.Errorf("%s has stopped%s", s.title, p.howItEnded())
		default:
		}
	}
	return nil
}

// processes lists those that have been started.
func (s *Server) processes() []*process {
	return slices.DeleteFunc([]*process{s.store, s.process}, func(p *process) bool { return p == nil })
}

// Stop ends the server and removes its data. It may be called more than once.
func (s *Server) Stop() (err error) {
	s.stop.Do(func() {
		if s.afterDeath != nil && s.Err() != nil {
			s.afterDeath()
		}
		err = errors.Join(s.supervisor.Close(), supervisor.RemoveDir(s.dir))
		for _, p := range s.processes() {
			<-p.ended
		}
	})
	return err
}

// kind is everything that differs from one server to the next.
type kind struct {
	title  string
	secret string
	// find returns the programs that native needs, and installs any that are missing.
	find func(context.Context, func(provision.Progress)) ([]provision.Tool, error)
	// native starts the server in s.dir, with the programs that find returned.
	native func(ctx context.Context, s *Server, programs []provision.Tool) error
	// sandbox says what a sandbox must have for those programs to run.
	sandbox func(programs []provision.Tool) supervisor.Sandbox
	// image is nil for a server that only runs natively.
	image *image
	// ready makes one real request.
	ready func(context.Context, *Server) error
}

// kindNamed returns the server that has this name in the table of backends.
func kindNamed(name string) (kind, error) {
	var names []string
	for _, known := range []struct {
		name string
		kind func() kind
	}{{"postgres", postgres}, {"azurite", azurite}, {"dynalite", dynalite}, {"consul", consul}, {"kubernetes", kubernetes}} {
		if known.name == name {
			return known.kind(), nil
		}
		names = append(names, known.name)
	}
	last := len(names) - 1
	return kind{}, fmt.Errorf("%w: unknown server %.40q; use %s or %s", provision.ErrSetting, name, strings.Join(names[:last], ", "), names[last])
}

// Install fetches what the named server needs, and starts nothing.
func Install(ctx context.Context, name string, o Options) error {
	k, err := kindNamed(name)
	if err != nil {
		return err
	}
	return k.choose(ctx, o, func() error {
		_, err := k.find(ctx, o.Progress)
		return err
	}, func(image string) error { return k.pull(ctx, image, o) })
}

// Programs returns the programs that run an installed server. If it runs in a
// container there is one, which has only the server's name.
func Programs(ctx context.Context, name string, o Options) []provision.Tool {
	if k, err := kindNamed(name); err == nil && (o.Runtime != "container" || k.image == nil) {
		if found, err := k.find(provision.WithoutInstalls(ctx), nil); err == nil {
			return found
		}
	}
	return []provision.Tool{{Name: name}}
}

// Start starts the named server. The context bounds the start, not the server's life.
func Start(ctx context.Context, name string, o Options) (*Server, error) {
	k, err := kindNamed(name)
	if err != nil {
		return nil, err
	}
	return k.start(ctx, o)
}

func (k kind) start(ctx context.Context, o Options) (*Server, error) {
	var s *Server
	err := k.choose(ctx, o, func() error {
		programs, err := k.find(ctx, o.Progress)
		if err != nil {
			return err
		}
		var sandbox *supervisor.Sandbox
		if o.Sandbox != nil {
			sandbox = new(k.sandbox(programs))
			sandbox.Bounds = *o.Sandbox
		}
		s, err = k.launch(ctx, sandbox, func(s *Server) error { return k.native(ctx, s, programs) })
		return err
	}, func(image string) (err error) {
		s, err = k.launch(ctx, nil, func(s *Server) error { return k.inContainer(ctx, s, image, o) })
		return err
	})
	if err != nil {
		return nil, err
	}
	o.say("Started %s", s.Description)
	if o.Started != nil {
		o.Started(s.Description)
	}
	return s, nil
}

// choose calls native or container, as the runtime says. With auto it tries both, in that order.
func (k kind) choose(ctx context.Context, o Options, native func() error, container func(image string) error) error {
	switch o.Runtime {
	case "", "auto", "native", "container":
	default:
		return fmt.Errorf("%w: --runtime is %.40q; use auto, native or container", provision.ErrSetting, o.Runtime)
	}
	if k.image == nil || o.Runtime == "native" {
		return native()
	}
	image, err := k.image.name()
	if err != nil {
		return err
	}
	if o.Runtime == "container" {
		return container(image)
	}
	nativeErr := native()
	if nativeErr == nil || ctx.Err() != nil {
		return nativeErr
	}
	cause, _, _ := strings.Cut(nativeErr.Error(), "\n")
	o.say("Trying a container for %s: %s", k.title, cause)
	if err = container(image); err == nil || ctx.Err() != nil {
		return err
	}
	// If either lacks only an install, that is the error to report.
	for _, err := range []error{nativeErr, err} {
		if errors.Is(err, provision.ErrNotInstalled) {
			return err
		}
	}
	// The native error comes last, since it ends with the command that mends it.
	cause, _, _ = strings.Cut(err.Error(), "\n")
	return fmt.Errorf("%s runs neither in a container nor natively\nContainer: %s\nNative: %w", k.title, cause, nativeErr)
}

// launch gives begin a folder and a supervisor, and waits for what it starts.
func (k kind) launch(ctx context.Context, sandbox *supervisor.Sandbox, begin func(*Server) error) (*Server, error) {
	s, err := k.newServer(sandbox)
	if err != nil {
		return nil, err
	}
	if err = begin(s); err == nil {
		err = s.await(ctx, startLimit, func(ctx context.Context) error { return k.ready(ctx, s) })
	}
	if err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (k kind) newServer(sandbox *supervisor.Sandbox) (*Server, error) {
	dir, err := supervisor.NameDir()
	if err != nil {
		return nil, err
	}
	s := &Server{Network: "tcp", Secret: k.secret, title: k.title, dir: dir, sandboxed: sandbox != nil}
	if s.supervisor, err = supervisor.Start(supervisor.Options{Dir: dir, Sandbox: sandbox}); err != nil {
		return nil, err
	}
	if s.sandboxed {
		return s, nil
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, errors.Join(fmt.Errorf("%w; set TMPDIR to a folder that you can write to", err), s.supervisor.Close())
	}
	return s, nil
}

const (
	startLimit   = 2 * time.Minute
	attemptLimit = 5 * time.Second
	pollInterval = 20 * time.Millisecond
)

// await repeats check until it passes, the server dies or the limit is reached.
func (s *Server) await(ctx context.Context, limit time.Duration, check func(context.Context) error) error {
	deadline := time.After(limit)
	for {
		attempt, cancel := context.WithTimeout(ctx, attemptLimit)
		err := check(attempt)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("starting %s: %w", s.title, ctx.Err())
		case <-s.process.ended:
			return fmt.Errorf("%s did not start%s", s.title, s.process.howItEnded())
		case <-deadline:
			return fmt.Errorf("%s was not ready after %s: %w%s", s.title, limit, err, s.process.logTail())
		case <-time.After(pollInterval):
		}
	}
}

func (o Options) say(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(provision.Progress{Message: fmt.Sprintf(format, args...)})
	}
}
