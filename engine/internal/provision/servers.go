package provision

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

var errServerShim = errors.New("it is a version manager's shim, which would not work in a server's bare environment")

// serverFinder returns a finder that ignores LABS_SOURCE, since its product has only one source.
func serverFinder(progress func(Progress), p product) finder {
	return finder{product: p, settings: settings{release: true, conda: true}, progress: progress}
}

// firstOf returns the first of the files that is a recent enough copy.
func (f finder) firstOf(ctx context.Context, paths []string) (Tool, bool) {
	var seen []string
	for _, path := range paths {
		path, err := filepath.EvalSymlinks(path)
		if err != nil || slices.Contains(seen, path) {
			continue
		}
		seen = append(seen, path)
		got, err := f.product.identify(ctx, path)
		if err == nil {
			err = f.product.accepts(got)
		}
		if err == nil {
			return Tool{Name: f.product.name, Version: got.version.Original(), Path: path}, true
		}
		if ctx.Err() != nil {
			break
		}
		f.say("Passing over %s: %v", path, err)
	}
	return Tool{}, false
}

// inPathFolders lists the programs of that name in PATH's absolute folders.
func inPathFolders(name string) []string {
	var found []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && runnable(info) && filepath.IsAbs(dir) {
			found = append(found, path)
		}
	}
	return found
}

// IsShims reports whether a folder holds a version manager's stand-ins, as those
// of asdf, mise, proto, pyenv and their like do.
func IsShims(dir string) bool { return filepath.Base(dir) == "shims" }

func packageCommand(debian, homebrew string) string {
	if runtime.GOOS == "darwin" {
		return "brew install " + homebrew
	}
	return "sudo apt-get install " + debian
}
