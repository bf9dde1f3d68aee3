package course

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/statelabs/statelabs/internal/cachedir"
	"github.com/statelabs/statelabs/labs"
)

// Receive stores a pack in the user's cache and opens it. The course's Path is
// its folder there, whose name is the digest of its contents.
func Receive(r io.Reader) (*Course, error) { return receive(r, (*contents).store) }

// ReceiveIn is Receive for the copy that a class or a station uses while it runs.
// It is unpacked in a new folder inside parent, which the caller removes.
func ReceiveIn(parent string, r io.Reader) (*Course, error) {
	received, err := receive(r, func(c *contents) (string, error) {
		dir, err := os.MkdirTemp(parent, "course-")
		if err != nil {
			return "", err
		}
		return dir, c.writeTo(dir)
	})
	if err == nil {
		received.ClassCopy = true
	}
	return received, err
}

func receive(r io.Reader, unpack func(*contents) (dir string, _ error)) (*Course, error) {
	c, err := decode(r)
	if err != nil {
		return nil, err
	}
	dir, err := unpack(c)
	if err != nil {
		return nil, err
	}
	return Open(dir)
}

// storeFile unpacks the pack at path, and returns its folder in the cache.
func storeFile(path string, info fs.FileInfo) (string, error) {
	refuse := func(err error) (string, error) { return "", labs.Problems{{File: path, Message: err.Error()}} }
	if !info.Mode().IsRegular() {
		return refuse(errNotPack)
	}
	in, err := os.Open(path)
	if err != nil {
		return refuse(fmt.Errorf("%w; make the file readable", cmp.Or(errors.Unwrap(err), err)))
	}
	defer in.Close()
	c, err := decode(in)
	if err != nil {
		return refuse(err)
	}
	return c.store()
}

// store returns the folder in the cache that holds the contents. That folder
// appears whole or not at all, and is made again if it has been changed.
func (c *contents) store() (dir string, err error) {
	cache, err := cachedir.Path("courses")
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot unpack the course in %s: %w; make that folder writable with some free space, or set XDG_CACHE_HOME to another", cache, err)
		}
	}()
	if err != nil {
		return "", err
	}
	if dir = filepath.Join(cache, c.digest()); c.isIn(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(cache, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if c.isIn(dir) {
		return dir, nil
	}
	// A process that was killed may have left its draft.
	draft := filepath.Join(cache, "draft")
	if err := cmp.Or(os.RemoveAll(draft), os.Mkdir(draft, 0o700)); err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := c.writeTo(draft); err != nil {
		return "", err
	}
	return dir, cmp.Or(os.RemoveAll(dir), os.Rename(draft, dir))
}

// writeTo fills an empty folder, and can write nowhere else.
func (c *contents) writeTo(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range c.names() {
		if f := c.files[name]; f.folder {
			err = root.Mkdir(name, f.mode())
		} else {
			err = root.WriteFile(name, f.data, f.mode())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isIn reports whether dir holds these contents and nothing else.
func (c *contents) isIn(dir string) bool {
	folder, found := os.DirFS(dir), 0
	err := fs.WalkDir(folder, ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		f, known := c.files[name]
		if !known || f.folder != e.IsDir() {
			return fs.ErrInvalid
		}
		if found++; f.folder {
			return nil
		}
		data, err := readSmall(folder, name, int64(len(f.data)))
		if err == nil && !bytes.Equal(data, f.data) {
			return fs.ErrInvalid
		}
		return err
	})
	return err == nil && found == len(c.files)
}
