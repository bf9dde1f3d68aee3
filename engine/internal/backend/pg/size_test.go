package pg

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/server"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scene resets the backend, and returns a way to log in as the learner.
func scene(t *testing.T, b *Backend) func() (*pgx.Conn, error) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	access, err := b.Reset(t.Context(), backend.Site{
		States: []backend.Address{{}}, Report: func(backend.Event) {}, Mint: func(string) {},
		Listen: func() (net.Listener, error) { return listener, nil },
	})
	must(t, err)
	return func() (*pgx.Conn, error) { return b.connect(t.Context(), learner, access.Values["secret"], database) }
}

func TestTheSizeLimitIsEnforcedApartFromTheProbe(t *testing.T) {
	started, err := Start(t.Context(), server.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, started.Stop()) })
	b := started.(*Backend)

	t.Run("a probe leaves the learner alone", func(t *testing.T) {
		b.limit = sizeLimit{bytes: 1, interval: time.Hour}
		login := scene(t, b)
		conn, err := login()
		must(t, err)
		must(t, run(t.Context(), conn, "SELECT pg_advisory_lock(-1)"))
		if lock, err := b.Probe(t.Context(), backend.Address{}); err != nil || !lock.Locked {
			t.Errorf("the probe found %+v, %v", lock, err)
		}
		must(t, conn.Ping(t.Context()))
		_, err = login()
		must(t, err)
	})

	t.Run("a database that grows is shut with no probe", func(t *testing.T) {
		var size int64
		must(t, b.admin.QueryRow(t.Context(), "SELECT pg_database_size(current_database())").Scan(&size))
		b.limit = sizeLimit{bytes: size + 2<<20, interval: 10 * time.Millisecond}
		login := scene(t, b)
		conn, err := login()
		must(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err = run(ctx, conn, "CREATE TABLE public.big AS SELECT generate_series(1, 200000)"); err == nil {
			_, err = conn.WaitForNotification(ctx) // It returns when the session ends.
		}
		if err == nil || !strings.Contains(err.Error(), "administrator command") {
			t.Fatalf("the session ended with %v", err)
		}
		// The role is changed under this lock, after its sessions have ended.
		b.mu.Lock()
		defer b.mu.Unlock()
		if _, err := login(); err == nil || !strings.Contains(err.Error(), "not permitted to log in") {
			t.Errorf("logging in again gave %v", err)
		}
	})
}
