package provision

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// maxProgramSize bounds both a download and the search through a file.
const maxProgramSize = 512 << 20

var errSelf = errors.New("it is labs itself")

// onPath returns the first usable copy on PATH, and says why it passed over
// each one before it.
func (f finder) onPath(ctx context.Context) (Tool, bool) {
	var seen []fs.FileInfo
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// A relative entry would run whatever the current folder holds.
		if !filepath.IsAbs(dir) {
			continue
		}
		path := filepath.Join(dir, f.product.name)
		info, err := os.Stat(path)
		if err != nil || !runnable(info) || slices.ContainsFunc(seen, func(s fs.FileInfo) bool { return os.SameFile(s, info) }) {
			continue
		}
		seen = append(seen, info)

		tool, err := f.product.vet(ctx, path, info)
		if err == nil {
			return tool, true
		}
		if ctx.Err() != nil {
			break
		}
		f.say("Passing over %s: %v", path, err)
	}
	return Tool{}, false
}

// vet returns the tool at a path, or the reason why labs cannot use it.
func (p product) vet(ctx context.Context, path string, info fs.FileInfo) (Tool, error) {
	if isSelf(info) {
		return Tool{}, errSelf
	}
	if err := p.recognise(path); err != nil {
		return Tool{}, err
	}
	got, err := probe(ctx, path)
	if err != nil {
		return Tool{}, err
	}
	if err := p.accepts(got); err != nil {
		return Tool{}, err
	}
	return Tool{Name: p.name, Version: got.version.Original(), Path: path}, nil
}

// recognise returns an error unless the file has the product's own Go build record. It does
// not run the file, since running a shim may start a download. A list of known shims would
// never be complete.
func (p product) recognise(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("it cannot be read: %w", errors.Unwrap(err))
	}
	defer file.Close()

	var magic [2]byte
	if _, err := file.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "#!" {
		return fmt.Errorf("it is a script, such as a version manager's shim or a CI wrapper, and the labs must watch %s's own process", p.title)
	}
	if build, err := buildinfo.Read(file); err == nil {
		if build.Path == p.goMain {
			return nil
		}
		return fmt.Errorf("it is a build of %q, not %s", build.Path, p.title)
	}
	// Go cannot parse the ELF headers of conda-forge's build, but the record
	// is still in the file.
	if streamContains(io.LimitReader(file, maxProgramSize), []byte("path\t"+p.goMain+"\nmod\t")) {
		return nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil && filepath.Base(target) != p.name {
		return fmt.Errorf("it is a link to %s, not %s", target, p.title)
	}
	return fmt.Errorf("it is a shim or another program, not %s", p.title)
}

func streamContains(r io.Reader, needle []byte) bool {
	buf := make([]byte, 1<<20)
	for kept := 0; ; {
		n, err := io.ReadFull(r, buf[kept:])
		if bytes.Contains(buf[:kept+n], needle) {
			return true
		}
		if err != nil {
			return false
		}
		kept = copy(buf, buf[len(buf)-len(needle):])
	}
}

func runnable(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func isSelf(info fs.FileInfo) bool {
	path, err := os.Executable()
	if err != nil {
		return false
	}
	self, err := os.Stat(path)
	return err == nil && os.SameFile(self, info)
}
