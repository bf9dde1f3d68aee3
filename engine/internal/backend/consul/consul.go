// Package consul runs Terraform's consul backend on a real agent.
//
// A lock there is the key PATH/.lock, held by a session that Terraform renews.
// When a session ends with a key still held, Consul lets nobody take that key
// for a few seconds, which it calls the lock-delay.
package consul

import (
	"context"
	"errors"
	"fmt"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/server"
)

// tagPrefix starts the token of a tagged command. Any other token is a learner's own.
const tagPrefix = "labs-command-"

// Backend is a running agent.
type Backend struct {
	// tracker is nil until the first scene.
	*tracker
	options server.Options
	server  *server.Server
	agent   agent
}

// Start starts Consul.
func Start(ctx context.Context, o server.Options) (backend.Backend, error) {
	b := &Backend{options: o.Quiet()}
	if err := b.launch(ctx, o); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Backend) launch(ctx context.Context, o server.Options) error {
	started, err := server.Consul(ctx, o)
	if err == nil {
		b.server, b.agent = started, agent{transportTo(started), started.Err}
	}
	return err
}

// Reset implements backend.Backend.
func (b *Backend) Reset(ctx context.Context, site backend.Site) (backend.Access, error) {
	if err := b.empty(ctx); err != nil {
		return backend.Access{}, err
	}
	b.tracker = newTracker(site, b.agent)
	// The front is given no states to watch, since it cannot tell an expiry from a release.
	// The tracker watches them.
	unwatched := site
	unwatched.States = nil
	host, err := front.Listen(site, front.New(unwatched, nil, front.WithAliases(site, relabel, b.interpret)))
	return backend.Access{
		Block: func(state backend.Address) string {
			return fmt.Sprintf("backend \"consul\" {\n  path = %q\n}", state.Key)
		},
		Env:    []string{"CONSUL_HTTP_ADDR=" + host},
		Values: map[string]string{"host": host},
		Tag:    func(command string) []string { return []string{"CONSUL_HTTP_TOKEN=" + tagPrefix + command} },
	}, err
}

// empty discards what the last scene left. Nothing ends a lock-delay early, so an
// agent that has one is replaced, which is quicker than waiting.
func (b *Backend) empty(ctx context.Context) error {
	var acquired []string
	if b.tracker != nil {
		acquired = b.finish()
	}
	if clean, err := b.agent.wipe(ctx, acquired); clean || err != nil {
		return err
	}
	return errors.Join(b.server.Stop(), b.launch(ctx, b.options))
}

// Clients implements backend.WithClients.
func (b *Backend) Clients() string { return b.server.Bin }

// Stop implements backend.Backend.
func (b *Backend) Stop() error {
	if b.tracker != nil {
		b.finish()
	}
	return b.server.Stop()
}
