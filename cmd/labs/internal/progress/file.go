package progress

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/statelabs/statelabs/labs"
)

const (
	format      = 1
	maxFileSize = 32 << 20
	probeSize   = 16 << 10

	lockLimit    = 10 * time.Second
	lockInterval = 5 * time.Millisecond
)

// ErrNewer is wrapped by the error for a file that a later release wrote.
var ErrNewer = errors.New("saved by a newer release of labs")

var errDamaged = errors.New("damaged")

// document is a progress file's content.
type document struct {
	Format int         `json:"format"`
	Lab    string      `json:"lab"`
	Target labs.Target `json:"target"`
	record
}

// record is the progress itself.
type record struct {
	labs.Sitting
	Scenes map[string]Scene `json:"scenes"`
	// Seen names the scenes of a draw that were played before the last restart.
	Seen []string `json:"seen,omitempty"`
}

func (r record) seen() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(r.Seen), maps.Keys(r.Scenes)))))
}

// file is where one lab's progress on one target is kept.
type file struct {
	// root holds a folder for each course, and path is in one of them.
	root, path string
	lab        string
	target     labs.Target
	inCourse   bool
}

// Folder returns where labs keeps a user's own data.
func Folder() (string, error) {
	root := os.Getenv("XDG_STATE_HOME")
	// The XDG specification has a relative path ignored.
	if !filepath.IsAbs(root) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("there is nowhere to keep progress: %w; set XDG_STATE_HOME to a folder you can write to", err)
		}
		root = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(root, "labs"), nil
}

func (f file) cannotSave(cause error) error {
	if errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EDQUOT) {
		return fmt.Errorf("cannot save progress in %s: %w; free some space, or set XDG_STATE_HOME to a folder on another disk",
			filepath.Dir(f.path), cause)
	}
	return fmt.Errorf("cannot save progress in %s: %w; make that folder writable, or set XDG_STATE_HOME to one that is",
		filepath.Dir(f.path), cause)
}

// lock uses a file of its own, because each write replaces the progress file.
func (f file) lock() (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return nil, f.cannotSave(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockLimit)
	defer cancel()
	lock := flock.New(f.path + ".lock")
	switch _, err := lock.TryLockContext(ctx, lockInterval); {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("cannot save progress: another process has held %s for %s; resume or end the other run of this lab", lock.Path(), lockLimit)
	case err != nil:
		return nil, f.cannotSave(err)
	}
	return func() { _ = lock.Close() }, nil
}

// writable finds out before a lab starts that its progress would be lost, and
// clears away the drafts of runs that were killed. The caller holds the lock.
func (f file) writable() error {
	folder, draft := filepath.Dir(f.path), "."+filepath.Base(f.path)
	entries, _ := os.ReadDir(folder)
	for _, e := range entries {
		if number, ok := strings.CutPrefix(e.Name(), draft); ok && strings.Trim(number, "0123456789") == "" {
			_ = os.Remove(filepath.Join(folder, e.Name()))
		}
	}
	probe, err := os.CreateTemp(folder, draft)
	if err != nil {
		return f.cannotSave(err)
	}
	// A full disk still takes an empty file.
	_, err = probe.Write(make([]byte, probeSize))
	if err = cmp.Or(err, probe.Close(), os.Remove(probe.Name())); err != nil {
		return f.cannotSave(err)
	}
	return nil
}

// read returns scenes that can be added to, even with an error.
func (f file) read() (record, error) {
	saved := record{Scenes: map[string]Scene{}}
	damaged := func(why any) (record, error) {
		return saved, fmt.Errorf("the progress in %s is %w (%v); running the lab sets it aside", f.path, errDamaged, why)
	}
	unreadable := func(err error) (record, error) {
		return saved, fmt.Errorf("cannot read progress: %w; make it readable, or set XDG_STATE_HOME to another folder", err)
	}
	info, err := os.Stat(f.path)
	if err != nil {
		return unreadable(err)
	}
	if !info.Mode().IsRegular() {
		return damaged("it is not an ordinary file")
	}
	in, err := os.Open(f.path)
	if err != nil {
		return unreadable(err)
	}
	defer in.Close()
	data, err := io.ReadAll(io.LimitReader(in, maxFileSize+1))
	if err != nil {
		return unreadable(err)
	}
	if len(data) > maxFileSize {
		return damaged(fmt.Sprintf("it is over %d MiB", maxFileSize>>20))
	}

	// Unmarshal carries on past a field of the wrong type, so a newer format
	// is recognised whatever else it changed.
	var doc document
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &doc)
	switch {
	case doc.Format > format:
		return saved, fmt.Errorf("the progress in %s was %w (format %d; this one reads %d); upgrade labs, or move the file away",
			f.path, ErrNewer, doc.Format, format)
	case err != nil:
		return damaged(err)
	case doc.Format != format:
		return damaged("it names no format")
	}
	saved.Sitting, saved.Seen = doc.Sitting, doc.Seen
	maps.Copy(saved.Scenes, doc.Scenes)
	return saved, nil
}

func (f file) write(saved record) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document{Format: format, Lab: f.lab, Target: f.target, record: saved}); err != nil {
		return err
	}
	if data.Len() > maxFileSize {
		return fmt.Errorf("this attempt would take the progress file past %d MiB, so it is not saved; retry the scene", maxFileSize>>20)
	}
	if err := renameio.WriteFile(f.path, data.Bytes(), 0o600, renameio.WithTempDir(filepath.Dir(f.path))); err != nil {
		return f.cannotSave(err)
	}
	return nil
}

// setAside renames the file to a name that is not taken. The caller holds the lock.
func (f file) setAside(label string) (string, error) {
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s.%s-%d", f.path, label, n)
		_, err := os.Lstat(name)
		if err == nil {
			continue
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = os.Rename(f.path, name)
		}
		if err != nil {
			return "", f.cannotSave(err)
		}
		return name, nil
	}
}
