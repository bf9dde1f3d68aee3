// Package workspace reads and writes the folder that a learner works in.
//
// What is in it is not trusted: no path or link leads outside it, and no named
// pipe or huge file can stall the reader.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Workspace is a learner's folder.
type Workspace struct {
	// base is a folder above it that the learner cannot replace with a link.
	base      *os.Root
	name, dir string
}

// Create makes the folder name inside base, which the shells know as seenAs.
func Create(base, seenAs, name string) (*Workspace, error) {
	root, err := os.OpenRoot(base)
	if err != nil {
		return nil, err
	}
	if err := root.MkdirAll(name, 0o755); err != nil {
		_ = root.Close()
		return nil, err
	}
	return &Workspace{root, name, filepath.Join(seenAs, name)}, nil
}

// Dir returns the workspace's absolute path, as the shells see it.
func (w *Workspace) Dir() string { return w.dir }

// Beside returns another folder inside the same base. It is closed with w.
func (w *Workspace) Beside(name string) *Workspace {
	return &Workspace{w.base, name, filepath.Join(strings.TrimSuffix(w.dir, w.name), name)}
}

// Close releases the folder, and leaves it in place.
func (w *Workspace) Close() error { return w.base.Close() }

// within opens the folder afresh, since it may have been removed and remade.
func (w *Workspace) within(use func(*os.Root) error) error {
	root, err := w.base.OpenRoot(w.name)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root)
}

func (w *Workspace) open(path string, flag int) (f *os.File, err error) {
	err = w.within(func(root *os.Root) error {
		if flag&os.O_CREATE != 0 {
			if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
		}
		f, err = root.OpenFile(path, flag|syscall.O_NONBLOCK, 0o644)
		return err
	})
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = f.Close()
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return f, nil
}

// Open opens a regular file for reading.
func (w *Workspace) Open(path string) (*os.File, error) { return w.open(path, os.O_RDONLY) }

// Read returns up to limit bytes of a regular file, and whether there is one.
func (w *Workspace) Read(path string, limit int64) ([]byte, bool) {
	f, err := w.Open(path)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit))
	return data, err == nil
}

// Write fills a file in place, as an editor would, making its folder if needed.
// A path that ends in a slash makes only the folder.
func (w *Workspace) Write(path string, data []byte) error {
	if strings.HasSuffix(path, "/") {
		return w.within(func(root *os.Root) error { return root.MkdirAll(filepath.Clean(path), 0o755) })
	}
	f, err := w.open(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if errors.Is(err, fs.ErrPermission) && w.Remove(path) == nil {
		f, err = w.open(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	}
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if len(data) > 2 && string(data[:2]) == "#!" {
		// Embedding a lab loses its scripts' execute bits.
		err = errors.Join(err, f.Chmod(0o755))
	}
	return errors.Join(err, f.Close())
}

// MakeExecutable lets a file be run.
func (w *Workspace) MakeExecutable(path string) error {
	f, err := w.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Chmod(0o755), f.Close())
}

// Remove deletes a file if it is there. A path that ends in a slash is a
// folder, which is deleted with all that is in it.
func (w *Workspace) Remove(path string) error {
	err := w.within(func(root *os.Root) error {
		if strings.HasSuffix(path, "/") {
			return root.RemoveAll(filepath.Clean(path))
		}
		return root.Remove(path)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
