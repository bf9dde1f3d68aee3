// Package local watches Terraform's local backend: a state file in the
// workspace, locked by the kernel.
package local

import (
	"context"
	"fmt"
	"path"

	"golang.org/x/sys/unix"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/server"
)

const mechanism = "file lock"

// Backend needs no server, so its zero value is ready.
type Backend struct {
	site backend.Site
	// owners holds each lock's owner at its last probe.
	owners map[backend.Address]backend.Caller
}

// Start returns a backend. There is nothing to start.
func Start(context.Context, server.Options) (backend.Backend, error) { return &Backend{}, nil }

// Reset implements backend.Backend.
func (b *Backend) Reset(_ context.Context, site backend.Site) (backend.Access, error) {
	b.site, b.owners = site, map[backend.Address]backend.Caller{}
	return backend.Access{Block: block}, nil
}

func block(state backend.Address) string {
	return fmt.Sprintf("backend \"local\" {\n  path = %q\n}", state.Key)
}

func file(state backend.Address) string {
	if state.Workspace == "" {
		return state.Key
	}
	return path.Join("terraform.tfstate.d", state.Workspace, "terraform.tfstate")
}

// Probe asks the kernel who has an fcntl lock on the file that is now at the state's path. The
// .lock.info beside it locks nothing, and is read only for its Lock Info.
func (b *Backend) Probe(_ context.Context, state backend.Address) (backend.Lock, error) {
	lock, name := backend.Lock{Mechanism: mechanism}, file(state)
	if f, err := b.site.Workspace.Open(name); err == nil {
		defer f.Close()
		query := unix.Flock_t{Type: unix.F_WRLCK}
		if err := unix.FcntlFlock(f.Fd(), unix.F_GETLK, &query); err != nil {
			return lock, fmt.Errorf("ask the kernel about the lock (set TMPDIR to a local disk): %w", err)
		}
		if query.Type != unix.F_UNLCK {
			lock.Locked, lock.Owner.PID = true, int(query.Pid)
		}
	}
	info, _ := b.site.Workspace.Read(path.Join(path.Dir(name), "."+path.Base(name)+".lock.info"), backend.MaxLockInfo)
	lock.Info = backend.ParseInfo(info)
	b.follow(state, lock.Owner)
	return lock, nil
}

// follow reports a change of owner. The kernel announces nothing, so a lock
// that comes and goes between two probes is not reported.
func (b *Backend) follow(state backend.Address, now backend.Caller) {
	was := b.owners[state]
	b.owners[state] = now
	if was != now && was.PID != 0 {
		b.site.Report(backend.Event{Kind: backend.Released, Caller: was, Owner: was, State: state, Mechanism: mechanism})
	}
	if was != now && now.PID != 0 {
		b.site.Report(backend.Event{Kind: backend.Taken, Caller: now, State: state, Mechanism: mechanism})
	}
}

// State implements backend.Backend.
func (b *Backend) State(_ context.Context, state backend.Address) ([]byte, error) {
	data, _ := b.site.Workspace.Read(file(state), backend.MaxState)
	return data, nil
}

// Stop implements backend.Backend.
func (*Backend) Stop() error { return nil }
