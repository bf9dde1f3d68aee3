package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/sys/unix"

	"github.com/statelabs/statelabs/engine/internal/provision"
	"github.com/statelabs/statelabs/engine/internal/supervisor"
)

const (
	postgresGrace = 5 * time.Second
	nobody        = 65534
	// postgresHome is the folder, in the server's, that has the cluster and the socket.
	postgresHome = "pg"
)

// Postgres starts an empty cluster. Its superuser and its database are both
// named postgres, and the password is the Secret. A native one has only a Unix
// socket, and the Address is that file.
//
// The context bounds the start, not the server's life.
func Postgres(ctx context.Context, o Options) (*Server, error) { return postgres().start(ctx, o) }

func postgres() kind {
	secret := rand.Text()
	return kind{
		title: "Postgres", secret: secret, native: nativePostgres, ready: postgresReady,
		find: func(ctx context.Context, progress func(provision.Progress)) ([]provision.Tool, error) {
			found, err := provision.FindPostgres(ctx, progress)
			return []provision.Tool{found}, err
		},
		sandbox: func(programs []provision.Tool) supervisor.Sandbox {
			path := programs[0].Path
			return supervisor.Sandbox{
				Programs: []string{filepath.Dir(path), beside(path, "lib"), beside(path, "share")},
				Scratch:  []string{postgresHome}, SharedMemory: true,
			}
		},
		image: &image{
			setting: "LABS_POSTGRES_IMAGE", pinned: "docker.io/library/postgres:17.10-alpine", port: "5432/tcp",
			command: append([]string{"postgres"}, postgresSettings()...),
			env:     map[string]string{"POSTGRES_PASSWORD": secret, "POSTGRES_INITDB_ARGS": strings.Join(initdbFlags(), " ")},
		},
	}
}

func initdbFlags() []string {
	return []string{"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"}
}

func postgresSettings() []string {
	return []string{
		"-c", "fsync=off", "-c", "full_page_writes=off", "-c", "synchronous_commit=off",
		"-c", "shared_buffers=16MB", "-c", "autovacuum=off", "-c", "jit=off",
		// With mmap, shared memory is in the data folder, and nothing is left behind in /dev/shm.
		"-c", "dynamic_shared_memory_type=mmap",
	}
}

func nativePostgres(ctx context.Context, s *Server, programs []provision.Tool) error {
	tool, home := programs[0], filepath.Join(s.dir, postgresHome)
	data, password := filepath.Join(home, "data"), filepath.Join(home, "password")
	s.Network, s.Address = "unix", filepath.Join(home, ".s.PGSQL.5432")
	s.Bin, s.Description = filepath.Dir(tool.Path), "Postgres "+tool.Version+", native"
	flags, settings := initdbFlags(), postgresSettings()
	if s.sandboxed {
		// The cluster is in memory there, so its log is kept short.
		flags, settings = append(flags, "--wal-segsize=1"), append(settings, "-c", "min_wal_size=2MB", "-c", "max_wal_size=32MB")
	}

	if err := errors.Join(os.MkdirAll(home, 0o700), os.WriteFile(s.supervisor.Path(password), []byte(s.Secret), 0o600)); err != nil {
		return err
	}
	user, err := s.postgresUser(ctx, tool.Path)
	if err != nil {
		return err
	}
	if user != nil && !user.Mapped {
		// Root has no special rights inside a world, so it needs the group's permission to
		// reach the socket.
		if err := errors.Join(os.Chmod(home, 0o750), os.Chown(home, nobody, os.Getgid()), os.Chown(password, nobody, nobody)); err != nil {
			return err
		}
	}
	if err := s.finish(ctx, supervisor.Command{
		Path: filepath.Join(s.Bin, "initdb"), User: user, StopSignal: syscall.SIGTERM, Grace: postgresGrace,
		Args: append(flags, "--pgdata="+data, "--username=postgres", "--pwfile="+password),
	}); err != nil {
		return err
	}
	if err := os.Remove(s.supervisor.Path(password)); err != nil {
		return err
	}
	s.process, err = s.run(supervisor.Command{
		Path: tool.Path, User: user, StopSignal: syscall.SIGQUIT, Grace: postgresGrace,
		Args: append(settings, "-D", data, "-k", home, "-p", "5432", "-c", "listen_addresses="),
	})
	if err == nil && !s.sandboxed {
		s.afterDeath = func() { removeSegment(data) }
	}
	return err
}

// postgresUser returns the user to run Postgres as when labs is root, since Postgres refuses
// to run as root. Otherwise it returns nil.
func (s *Server) postgresUser(ctx context.Context, program string) (*supervisor.User, error) {
	if os.Geteuid() != 0 || s.sandboxed {
		return nil, nil
	}
	try := func(u *supervisor.User) error {
		return s.finish(ctx, supervisor.Command{Path: program, Args: []string{"--version"}, User: u})
	}
	plain, mapped := &supervisor.User{UID: nobody, GID: nobody}, &supervisor.User{UID: nobody, GID: nobody, Mapped: true}
	plainErr := os.Chown(s.dir, -1, nobody)
	if plainErr == nil {
		plainErr = errors.Join(os.Chmod(s.dir, 0o710), try(plain))
	}
	if plainErr == nil {
		return plain, nil
	}
	mappedErr := errors.Join(os.Chmod(s.dir, 0o700), try(mapped))
	if mappedErr == nil || ctx.Err() != nil {
		return mapped, ctx.Err()
	}
	return nil, fmt.Errorf("root may not run Postgres, and it runs neither as nobody (%w) nor in a user namespace (%w)\n"+
		"Run labs as an ordinary user, or set XDG_CACHE_HOME and TMPDIR to folders that every user can enter", plainErr, mappedErr)
}

// removeSegment frees the System V memory of a Postgres that was killed. One
// that ended properly has removed both that and the file that names it.
func removeSegment(data string) {
	const segmentLine = 6
	text, _ := os.ReadFile(filepath.Join(data, "postmaster.pid"))
	lines := strings.Split(string(text), "\n")
	if len(lines) <= segmentLine {
		return
	}
	if fields := strings.Fields(lines[segmentLine]); len(fields) == 2 {
		if id, err := strconv.Atoi(fields[1]); err == nil {
			_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil)
		}
	}
}

// postgresReady connects and waits to be asked for the password, much as pg_isready does. A
// full client would read the user's PG variables and files.
func postgresReady(ctx context.Context, s *Server) error {
	conn, err := s.Dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	client := pgproto3.NewFrontend(conn, conn)
	client.Send(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{"user": "postgres"}})
	if err := client.Flush(); err != nil {
		return err
	}
	reply, err := client.Receive()
	if err != nil {
		return err
	}
	switch reply := reply.(type) {
	case *pgproto3.AuthenticationSASL:
		return nil
	case *pgproto3.ErrorResponse:
		return errors.New(reply.Message)
	}
	return errors.New("it does not ask for a SCRAM password")
}
