package provision

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/statelabs/statelabs/internal/cachedir"
)

const (
	receiptName   = "installed.json"
	receiptFormat = 1
	prefixStart   = "prefix-"
	lockInterval  = 50 * time.Millisecond
	lockLimit     = time.Hour
)

// slot is the cache folder of one version of one product.
//
// Each attempt to install gets a new prefix there, which is never moved, since
// conda writes the prefix into the files it installs. A prefix counts only once
// the receipt names it, so an attempt can die at any point.
type slot struct {
	dir     string
	program string // relative to a prefix
}

// receipt records a finished install. .ci/with-tools also reads its prefix.
type receipt struct {
	// Format is 0 in a receipt from before it had one. That reads as format 1.
	Format int `json:"format"`
	// Prefix is the name of a folder in the slot, and Size the size of the program in it.
	Prefix string `json:"prefix"`
	Size   int64  `json:"size"`
}

func slotFor(p product) (slot, error) {
	kind := "tools"
	if p.provider != nil {
		kind = "providers"
	}
	root, err := cachedir.Path(kind)
	if err != nil {
		return slot{}, fmt.Errorf("there is no cache folder to install %s in: %w; set XDG_CACHE_HOME to a folder you can write to", p, err)
	}
	name := strings.Join([]string{p.name, p.pinned, runtime.GOOS, runtime.GOARCH}, "-")
	return slot{dir: filepath.Join(root, name), program: p.program}, nil
}

// installed returns the program of a finished install, without running it.
func (s slot) installed() (string, bool) {
	r, err := s.receipt()
	if err != nil {
		return "", false
	}
	path := filepath.Join(s.dir, r.Prefix, s.program)
	info, err := os.Stat(path)
	return path, err == nil && runnable(info) && info.Size() == r.Size
}

var errNewerReceipt = errors.New("it was installed by a newer labs")

func (s slot) receipt() (receipt, error) {
	var r receipt
	data, err := os.ReadFile(filepath.Join(s.dir, receiptName))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	// This comes before any error, since a later format may give other fields new types.
	if r.Format > receiptFormat {
		return receipt{}, fmt.Errorf("cannot use %s: %w (%s has format %d, and this labs reads format %d); update labs, or delete that folder while no lab is running",
			s.dir, errNewerReceipt, receiptName, r.Format, receiptFormat)
	}
	return r, err
}

// newPrefix names a folder that does not exist yet, as conda requires.
func (s slot) newPrefix() string {
	return filepath.Join(s.dir, prefixStart+strings.ToLower(rand.Text()[:10]))
}

// publish makes prefix the slot's install, in one atomic step.
func (s slot) publish(prefix string) error {
	program, err := os.Open(filepath.Join(prefix, s.program))
	if err != nil {
		return err
	}
	defer program.Close()
	// After a power cut the receipt must not name files that never reached the disk.
	if err := program.Sync(); err != nil {
		return err
	}
	info, err := program.Stat()
	if err != nil {
		return err
	}
	data, err := json.Marshal(receipt{Format: receiptFormat, Prefix: filepath.Base(prefix), Size: info.Size()})
	if err != nil {
		return err
	}
	draft := filepath.Join(prefix, receiptName)
	if err := os.WriteFile(draft, data, 0o644); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(s.dir, receiptName))
}

func (s slot) lockFile() *flock.Flock { return flock.New(filepath.Join(s.dir, "lock")) }

// lock takes the slot for an install. If another install has it, lock calls waiting and then
// waits. It refuses a slot that a newer labs has filled.
func (s slot) lock(ctx context.Context, waiting func()) (*flock.Flock, error) {
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return nil, s.unwritable(err)
	}
	lock := s.lockFile()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		wait, cancel := context.WithTimeout(ctx, lockLimit)
		defer cancel()
		_, err = lock.TryLockContext(wait, lockInterval)
	}
	switch {
	case err == nil:
		if _, err := s.receipt(); errors.Is(err, errNewerReceipt) {
			return nil, errors.Join(err, lock.Close())
		}
		return lock, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("another install still holds %s after %s; end that labs process and try again", lock.Path(), lockLimit)
	}
	return nil, s.unwritable(err)
}

// checkWritable detects a read-only or full cache, which would otherwise look like a failed download.
func (s slot) checkWritable() error {
	path := s.newPrefix()
	defer os.Remove(path)
	if err := os.WriteFile(path, []byte{0}, 0o644); err != nil {
		return s.unwritable(err)
	}
	return nil
}

func (s slot) unwritable(cause error) error {
	return fmt.Errorf("cannot write to the cache %s: %w; make it writable and leave %d MB free, or set XDG_CACHE_HOME to another folder",
		s.dir, cause, spaceNeededMB)
}

func (s slot) noexec() error {
	return fmt.Errorf("programs cannot run from %s (is it mounted noexec?); set XDG_CACHE_HOME to another folder", s.dir)
}

// leftovers lists the prefixes that are not the finished install.
func (s slot) leftovers() []string {
	if _, err := s.receipt(); errors.Is(err, errNewerReceipt) {
		return nil // Any of the prefixes may be the one that a newer labs is using.
	}
	entries, _ := os.ReadDir(s.dir) // a folder that cannot be read has nothing to clean
	program, ok := s.installed()
	var found []string
	for _, e := range entries {
		prefix := filepath.Join(s.dir, e.Name())
		inUse := ok && program == filepath.Join(prefix, s.program)
		if strings.HasPrefix(e.Name(), prefixStart) && !inUse {
			found = append(found, prefix)
		}
	}
	return found
}

// sweep removes what failed installs left. The caller holds the lock.
// Leftovers only waste space, so one that cannot be removed is no error.
func (s slot) sweep() {
	for _, prefix := range s.leftovers() {
		removeNotedArchive(prefix)
		_ = os.RemoveAll(prefix)
	}
}

// sweepIfIdle cleans up after a killed install even if no install follows it.
func (s slot) sweepIfIdle() {
	if len(s.leftovers()) == 0 {
		return
	}
	lock := s.lockFile()
	defer lock.Close()
	if locked, _ := lock.TryLock(); locked {
		s.sweep()
	}
}
