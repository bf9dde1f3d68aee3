package world

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// ErrBackend is wrapped by Start's error when a backend could not be reset.
var ErrBackend = errors.New("prepare the backend")

// State is a state to watch.
type State struct {
	ID      string
	Backend backend.Backend
	backend.Address
}

// backends returns each state's backend once, and the first state's last, so
// that its variables and settings override the others'.
func (w *World) backends() []backend.Backend {
	var all []backend.Backend
	for _, s := range w.config.States {
		if !slices.Contains(all, s.Backend) {
			all = append(all, s.Backend)
		}
	}
	slices.Reverse(all)
	return all
}

// Access returns how the terminals reach one of the states' backends.
func (w *World) Access(b backend.Backend) backend.Access { return w.access[b] }

// connect resets the backends, and gives the home folder their files.
func (w *World) connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	files := w.startupFiles()
	files[".gitconfig"] = gitconfig
	for _, b := range w.backends() {
		site := backend.Site{
			Workspace: w.Files, Home: w.Home(), Listen: w.listen, Report: w.report, Mint: w.mint,
			Permits: func(verb, key string) bool { return w.cloud.Policy().Permits(verb, key) },
		}
		for _, s := range w.config.States {
			if s.Backend == b {
				site.States = append(site.States, s.Address)
			}
		}
		access, err := b.Reset(ctx, site)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrBackend, err)
		}
		w.access[b] = access
		for name, text := range access.Files {
			files[name] += text
		}
	}
	for name, text := range files {
		path := w.supervisor.Path(filepath.Join(w.Home(), name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) listen() (net.Listener, error) {
	l, err := w.supervisor.Listen()
	if err == nil {
		w.listeners = append(w.listeners, l)
	}
	return l, err
}
