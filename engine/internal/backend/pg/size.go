package pg

import (
	"context"
	"time"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// sizeLimit keeps a learner from filling the disk, since Postgres has no quotas.
type sizeLimit struct {
	bytes int64
	// interval is the time between two measurements.
	interval time.Duration
}

// limitSize measures the database at intervals, until the scene is over.
func (b *Backend) limitSize(limit sizeLimit, over <-chan struct{}) {
	ticker := time.NewTicker(limit.interval)
	defer ticker.Stop()
	for {
		select {
		case <-over:
			return
		case <-ticker.C:
			b.shutOutIfOver(limit.bytes)
		}
	}
}

// shutOutIfOver ends the learner's sessions and refuses new ones, if the database
// is larger than the limit. If the server has failed, the next probe says so.
func (b *Backend) shutOutIfOver(limit int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), backend.Patience)
	defer cancel()
	var size int64
	if b.admin.QueryRow(ctx, "SELECT pg_catalog.pg_database_size($1::name)", database).Scan(&size) == nil && size > limit {
		// A session can block the change to its own role, or start just before it.
		_ = run(ctx, b.admin, endSessions, "ALTER ROLE "+learner+" NOLOGIN", endSessions)
	}
}
