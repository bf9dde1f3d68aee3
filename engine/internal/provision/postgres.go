package provision

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// FindPostgres returns the server program of Postgres, which has initdb and
// psql beside it. It installs one if the machine has none.
func FindPostgres(ctx context.Context, progress func(Progress)) (Tool, error) {
	f := serverFinder(progress, postgresProduct())
	return f.findWith(ctx, func(ctx context.Context) (Tool, bool) {
		return f.firstOf(ctx, append(inPathFolders("postgres"), packagedPostgres()...))
	})
}

func postgresProduct() product {
	return product{
		name: "postgres", title: "PostgreSQL", pinned: "17.10", minimum: "14",
		program: "bin/postgres", conda: "postgresql", identify: identifyPostgres,
		byHand: "install it yourself: " + packageCommand("postgresql", "postgresql@17"),
	}
}

// packagedPostgres looks where packages keep the server off PATH, newest first.
func packagedPostgres() []string {
	var all []string
	for _, folder := range []string{
		"/usr/lib/postgresql/[1-9][0-9]", "/usr/pgsql-[1-9][0-9]",
		"/opt/homebrew/opt/postgresql*", "/usr/local/opt/postgresql*", "/home/linuxbrew/.linuxbrew/opt/postgresql*",
		"/Applications/Postgres.app/Contents/Versions/latest",
	} {
		found, _ := filepath.Glob(folder + "/bin/postgres")
		slices.Reverse(found)
		all = append(all, found...)
	}
	return all
}

func identifyPostgres(ctx context.Context, path string) (identity, error) {
	if IsShims(filepath.Dir(path)) {
		return identity{}, errServerShim
	}
	for _, name := range []string{"initdb", "psql"} {
		if _, err := os.Stat(filepath.Join(filepath.Dir(path), name)); err != nil {
			return identity{}, fmt.Errorf("it has no %s beside it", name)
		}
	}
	said, err := ask(ctx, path, "--version")
	if err != nil {
		return identity{}, err
	}
	return said.identity(`\((PostgreSQL)\) (\d[\d.]*)`)
}
