package pg

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// creationLock stands for the key that is locked while a state has no row. That
// is -1 for Terraform, and a negative hash of the table's name for OpenTofu.
const creationLock = -1

// readLimit bounds a read of the learner's table, which they can lock or replace.
const readLimit = 5 * time.Second

// ask looks in pg_locks for the advisory lock on the state's row. One database
// has one state for each workspace, so the key plays no part.
func (b *Backend) ask(ctx context.Context, state backend.Address) (backend.Lock, []byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	lock := backend.Lock{Mechanism: "advisory lock"}
	// pgx closes a connection whose context ends, and this one outlives the scene.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), backend.Patience)
	defer cancel()
	id, data := b.row(ctx, cmp.Or(state.Workspace, "default"))
	var pid uint32
	err := b.admin.QueryRow(ctx, `SELECT pid FROM pg_catalog.pg_locks WHERE locktype = 'advisory' AND granted
		AND objsubid = 1 AND GREATEST(classid::int8 << 32 | objid::int8, $2::int8) = $1::int8 LIMIT 1`, id, creationLock).Scan(&pid)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
	case err != nil:
		return lock, nil, b.failed(err)
	default:
		if s := b.relay.session(pid); s != nil {
			lock.Owner, lock.Session = s.caller, s.over
		}
		lock.Locked = true
	}
	return lock, data, nil
}

// row reads a workspace's state, and treats any failure as a missing state, since a
// learner can cause one. A failed server shows in the superuser's query instead.
func (b *Backend) row(ctx context.Context, workspace string) (id int64, data []byte) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	if b.reader == nil {
		reader, err := b.connect(ctx, observer, b.password, database)
		if err != nil {
			return creationLock, nil
		}
		b.reader = reader
		_ = run(ctx, reader, "SET statement_timeout = '2s'; SET default_transaction_read_only = on")
	}
	err := b.reader.QueryRow(ctx, `SELECT id::int8, pg_catalog.left(data::text, $2::int) FROM terraform_remote_state.states WHERE name = $1::text LIMIT 1`,
		workspace, backend.MaxState).Scan(&id, &data)
	if err == nil {
		return id, data
	}
	var refusal *pgconn.PgError
	if !errors.Is(err, pgx.ErrNoRows) && (!errors.As(err, &refusal) || refusal.Code != "42P01") { // no such table
		b.dropReader()
	}
	return creationLock, nil
}

func (b *Backend) dropReader() {
	if b.reader != nil {
		_ = b.reader.PgConn().Conn().Close()
		b.reader = nil
	}
}
