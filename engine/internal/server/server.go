// Package server starts the real servers behind the remote backends. Each is a
// run's own, reachable only from this machine, and cannot outlive the runner.
package server

import (
	"context"
	"errors"
	"fmt"
	"os"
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
	// Progress may be nil. It is called on the caller's goroutine.
	Progress func(provision.Progress)
}

// Server is a server that was ready when it was returned.
type Server struct {
	// Network and Address are for net.Dial: tcp on 127.0.0.1, or unix.
	Network, Address string
	// Secret is its random password or key.
	Secret string
	// Bin is a folder of client programs, such as psql, or empty.
	Bin string
	// Description is for people, as in "Postgres 15.13, native".
	Description string

	title      string
	dir        string
	supervisor *supervisor.Supervisor
	process    *process
	// afterDeath clears up what the server leaves behind when it is killed.
	afterDeath func()
	stop       sync.Once
}

// Err is nil until the server ends, and then quotes the last of its log.
func (s *Server) Err() error {
	select {
	case <-s.process.ended:
		return fmt.Errorf("%s has stopped%s", s.title, s.process.epitaph())
	default:
		return nil
	}
}

// Stop ends the server and removes its data. It may be called more than once.
func (s *Server) Stop() (err error) {
	s.stop.Do(func() {
		if s.afterDeath != nil && s.Err() != nil {
			s.afterDeath()
		}
		err = errors.Join(s.supervisor.Close(), supervisor.RemoveDir(s.dir))
		if s.process != nil {
			<-s.process.ended
		}
	})
	return err
}

// kind is everything that differs from one server to the next.
type kind struct {
	title  string
	secret string
	// install fetches what native needs, and native starts it in s.dir.
	install func(context.Context, Options) error
	native  func(ctx context.Context, s *Server, o Options) error
	// image is nil for a server that only runs natively.
	image *image
	// ready makes one real request.
	ready func(context.Context, *Server) error
}

// Install fetches what the named server needs, and starts nothing.
func Install(ctx context.Context, name string, o Options) error {
	var k kind
	switch name {
	case "postgres":
		k = postgres()
	case "azurite":
		k = azurite()
	case "dynalite":
		k = dynalite()
	default:
		return fmt.Errorf("%w: unknown server %.40q; use postgres, azurite or dynalite", provision.ErrSetting, name)
	}
	return k.choose(ctx, o, func() error { return k.install(ctx, o) }, func(image string) error { return k.pull(ctx, image, o) })
}

func (k kind) start(ctx context.Context, o Options) (*Server, error) {
	var s *Server
	err := k.choose(ctx, o, func() (err error) {
		s, err = k.launch(ctx, func(s *Server) error { return k.native(ctx, s, o) })
		return err
	}, func(image string) (err error) {
		s, err = k.launch(ctx, func(s *Server) error { return k.inContainer(ctx, s, image, o) })
		return err
	})
	if err != nil {
		return nil, err
	}
	o.say("Started %s", s.Description)
	return s, nil
}

// choose does the same job one way or the other, as the runtime allows.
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
	// Where an install would mend one way, the other's failure is beside the point.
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
func (k kind) launch(ctx context.Context, begin func(*Server) error) (*Server, error) {
	s, err := k.newServer()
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

func (k kind) newServer() (*Server, error) {
	dir, err := supervisor.NameDir()
	if err != nil {
		return nil, err
	}
	s := &Server{Network: "tcp", Secret: k.secret, title: k.title, dir: dir}
	if s.supervisor, err = supervisor.Start(supervisor.Options{Dir: dir}); err != nil {
		return nil, err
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
			return fmt.Errorf("%s did not start%s", s.title, s.process.epitaph())
		case <-deadline:
			return fmt.Errorf("%s was not ready after %s: %w%s", s.title, limit, err, s.process.lastWords())
		case <-time.After(pollInterval):
		}
	}
}

func (o Options) say(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(provision.Progress{Message: fmt.Sprintf(format, args...)})
	}
}
