// Package pg runs Terraform's pg backend on a Postgres of the lab's own.
//
// Three roles limit what a scene can do. The superuser manages the other two, and reads only
// the server's own tables. The learner's role is new in each scene, and has no power beyond
// its own objects and sessions. The engine reads the learner's tables as the third role, since
// one of them could be a view that runs code with its reader's rights.
package pg

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/server"
)

const (
	database = "tfstate"
	learner  = "terraform"
	observer = "labs"
	// defaultSchema is where Terraform keeps a state that names no schema.
	defaultSchema = "terraform_remote_state"
	// maxSessions limits the learner's connections, so that the engine's own always fit.
	maxSessions = 16

	endSessions = "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE usename = '" + learner + "'"
)

// Backend is a running Postgres.
type Backend struct {
	*backend.Watch
	postgres *server.Server
	password string
	limit    sizeLimit

	mu sync.Mutex
	// admin and reader are connections to the lab's database. After an error, reader is nil
	// until it is next needed.
	admin, reader *pgx.Conn
	relay         *relay
}

// Start starts Postgres.
func Start(ctx context.Context, o server.Options) (backend.Backend, error) {
	postgres, err := server.Postgres(ctx, o)
	if err != nil {
		return nil, err
	}
	b := &Backend{postgres: postgres, password: rand.Text(), limit: sizeLimit{bytes: 256 << 20, interval: 2 * time.Second}}
	if err := b.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare Postgres: %w", err), postgres.Stop())
	}
	return b, nil
}

func (b *Backend) prepare(ctx context.Context) error {
	conn, err := b.connect(ctx, "postgres", b.postgres.Secret, "postgres")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := run(ctx, conn,
		"CREATE DATABASE "+database,
		"REVOKE CONNECT ON DATABASE postgres, template1 FROM PUBLIC",
		fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s' IN ROLE pg_read_all_data", observer, b.password),
		fmt.Sprintf("CREATE ROLE %s", learner),
	); err != nil {
		return err
	}
	b.admin, err = b.connect(ctx, "postgres", b.postgres.Secret, database)
	return err
}

func (b *Backend) connect(ctx context.Context, user, password, database string) (*pgx.Conn, error) {
	config, err := plainConfig()
	if err != nil {
		return nil, err
	}
	config.User, config.Password, config.Database = user, password, database
	config.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) { return b.postgres.Dial(ctx) }
	return pgx.ConnectConfig(ctx, config)
}

func run(ctx context.Context, conn *pgx.Conn, statements ...string) error {
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Reset implements backend.Backend.
func (b *Backend) Reset(ctx context.Context, site backend.Site) (backend.Access, error) {
	password := rand.Text()
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := run(ctx, b.admin,
		endSessions,
		fmt.Sprintf(`DROP OWNED BY %[1]s CASCADE; DROP ROLE %[1]s;
			CREATE ROLE %[1]s LOGIN PASSWORD '%[2]s' CONNECTION LIMIT %[3]d;
			ALTER ROLE %[1]s SET temp_file_limit = '64MB';
			GRANT CREATE ON DATABASE %[4]s TO %[1]s; GRANT ALL ON SCHEMA public TO %[1]s`, learner, password, maxSessions, database),
	); err != nil {
		return backend.Access{}, b.failed(err)
	}
	listener, err := site.Listen()
	if err != nil {
		return backend.Access{}, err
	}
	b.Watch = backend.NewWatch(site, b.ask)
	b.relay = newRelay(site, b.Watch, b.postgres.Dial)
	over := make(chan struct{})
	go func(r *relay) {
		defer close(over)
		r.serve(listener)
	}(b.relay)
	go b.limitSize(b.limit, over)

	_, port, _ := net.SplitHostPort(listener.Addr().String())
	url := fmt.Sprintf("postgres://%s:%s@127.0.0.1:%s/%s?sslmode=disable", learner, password, port, database)
	return backend.Access{
		Block: block,
		Env: []string{
			"PG_CONN_STR=" + url, "PGHOST=127.0.0.1", "PGPORT=" + port, "PGUSER=" + learner, "PGPASSWORD=" + password,
			"PGDATABASE=" + database, "PGSSLMODE=disable",
		},
		Files:  map[string]string{".psqlrc": "\\set QUIET on\n\\pset pager off\n\\set QUIET off\n"},
		Values: map[string]string{"url": url, "port": port, "secret": password},
		Tag:    func(command string) []string { return []string{"PGAPPNAME=" + tag + command} },
	}, nil
}

func block(state backend.Address) string {
	const start = "# The connection string is in PG_CONN_STR.\nbackend \"pg\" {"
	if state.Schema == "" {
		return start + "}"
	}
	return fmt.Sprintf("%s\n  schema_name = %q\n}", start, state.Schema)
}

// Clients implements backend.WithClients.
func (b *Backend) Clients() string { return b.postgres.Bin }

func (b *Backend) failed(err error) error {
	return fmt.Errorf("the lab's Postgres has stopped: %w", cmp.Or(b.postgres.Err(), err))
}

// Stop implements backend.Backend.
func (b *Backend) Stop() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dropReader()
	_ = b.admin.PgConn().Conn().Close()
	return b.postgres.Stop()
}

// plainConfig returns settings with nothing of the user's in them, since pgx
// takes its defaults from PG* variables and files.
func plainConfig() (*pgx.ConnConfig, error) {
	// pgx reads PGSERVICE whatever the connection string says. Nothing that labs starts needs it.
	_ = os.Unsetenv("PGSERVICE")
	config, err := pgx.ParseConfig("host=127.0.0.1 port=5432 sslmode=disable sslrootcert='' sslcert='' sslkey='' sslnegotiation=postgres " +
		"sslcertmode=disable channel_binding=disable require_auth=scram-sha-256 connect_timeout=0 target_session_attrs=any passfile=/dev/null")
	if err != nil {
		return nil, fmt.Errorf("%w; unset the PG variable that it names", err)
	}
	// The public schema is left out, since the learner can create functions there.
	config.RuntimeParams = map[string]string{"search_path": "pg_catalog"}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return config, nil
}
