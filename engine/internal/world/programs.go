package world

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/supervisor"
	"github.com/statelabs/statelabs/engine/internal/tools"
)

// FindBash returns a bash that has PS0, through which lines are recorded.
func FindBash(ctx context.Context) (string, error) {
	onPath, _ := exec.LookPath("bash")
	for _, path := range []string{onPath, "/bin/bash", "/usr/bin/bash", "/opt/homebrew/bin/bash", "/usr/local/bin/bash"} {
		probe := exec.CommandContext(ctx, path, "--norc", "-c", "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404))")
		probe.Env = []string{}
		if filepath.IsAbs(path) && probe.Run() == nil {
			return path, nil
		}
	}
	return "", cmp.Or(ctx.Err(), errors.New("labs needs bash 4.4 or later and found none; install it with your package manager (on macOS: brew install bash)"))
}

// searchPath returns the folders in which shells look for programs.
func searchPath(clients string, sandbox bool) []string {
	users := os.Getenv("PATH")
	if sandbox {
		users = ""
	}
	all := filepath.SplitList(clients + ":" + users + ":/usr/local/bin:/usr/bin:/bin")
	all = slices.DeleteFunc(all, func(dir string) bool { return !filepath.IsAbs(dir) })
	// A version manager's shims look for their settings in a home folder that
	// the shells do not have, so they come after the machine's own programs.
	shims := slices.DeleteFunc(slices.Clone(all), func(dir string) bool { return !tools.IsShims(dir) })
	return append(slices.DeleteFunc(all, tools.IsShims), shims...)
}

func (w *World) path() string {
	return strings.Join(append([]string{filepath.Join(w.dir, "bin")}, searchPath(w.clients(), w.config.Sandbox)...), ":")
}

// Finds reports whether a world's shells would find one of the machine's programs.
func Finds(program string, sandbox bool) bool {
	return slices.ContainsFunc(searchPath("", sandbox), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil
	})
}

// clients returns the folder of the backends' own programs, or "".
func (w *World) clients() string {
	for _, b := range w.backends() {
		if b, ok := b.(backend.WithClients); ok {
			return b.Clients()
		}
	}
	return ""
}

func (w *World) sandbox() *supervisor.Sandbox {
	s := &supervisor.Sandbox{Programs: []string{w.config.Bash}, Scratch: []string{"home", "tmp"}}
	if w.config.Tool.Path != "" {
		s.Programs = append(s.Programs, w.config.Tool.Path)
	}
	if bin := w.clients(); bin != "" {
		s.Programs = append(s.Programs, bin, filepath.Join(filepath.Dir(bin), "lib"))
	}
	return s
}
