package grade

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/statelabs/statelabs/cmd/labs/internal/statefile"
	"github.com/statelabs/statelabs/engine"
)

const (
	cacheFormat = 1
	// maxEntrySize bounds one scene's JSON, which is usually under 100 KB.
	maxEntrySize = 16 << 20
	maxCacheSize = 256 << 20
	maxUnused    = 30 * 24 * time.Hour
	// diskBlock is the least room that a file is taken to use.
	diskBlock = 4 << 10
)

// entryName matches the cache's own files, and the temporary ones that statefile.Write
// leaves if the grader is killed.
var entryName = regexp.MustCompile(`^\.?[0-9a-f]{64}\.json\.gz\d*$`)

// Cache keeps the marks of replayed scenes in a folder, a file for each. Several
// goroutines and several processes can use it at once.
type Cache struct {
	dir string
	// self is the digest of the running labs.
	self string

	mu  sync.Mutex
	use CacheUse
}

// CacheUse says what a cache has done since it was opened.
type CacheUse struct {
	// Scenes were looked for, and Hits of them found.
	Scenes, Hits int
	// WriteErr is the first failure to keep one.
	WriteErr error
}

// timedScene is a scene's mark, and how long its replay took.
type timedScene struct {
	Scene Scene         `json:"scene"`
	Took  time.Duration `json:"nanoseconds"`
}

// cacheEntry is one file. It is stored with gzip, whose checksum shows any damage.
type cacheEntry struct {
	Format int    `json:"format"`
	Key    string `json:"key"`
	// Missing names the programs that the replay's shells could not find.
	Missing []string `json:"missing,omitempty"`
	timedScene
}

// OpenCache makes the folder if need be. It refuses one that another user could
// write to, or that a submission could read.
func OpenCache(dir string) (*Cache, error) {
	if engine.SandboxShows(dir) {
		return nil, fmt.Errorf("submissions could read %s from the sandbox", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !ownedByUser(info) || info.Mode()&0o022 != 0 {
		return nil, fmt.Errorf("other users can write to %s", dir)
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	self, err := digestFile(path)
	if err != nil {
		return nil, err
	}
	return &Cache{dir: dir, self: self}, nil
}

func ownedByUser(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

// Use returns the counts so far.
func (c *Cache) Use() CacheUse {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.use
}

func (c *Cache) count(hit bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.use.Scenes++; hit {
		c.use.Hits++
	}
}

func (c *Cache) path(key string) string { return filepath.Join(c.dir, key+".json.gz") }

// read returns false for anything but a whole entry that this user wrote under this key.
func (c *Cache) read(key string) (cacheEntry, bool) {
	path := c.path(key)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || !ownedByUser(info) {
		return cacheEntry{}, false
	}
	file, err := os.Open(path)
	if err != nil {
		return cacheEntry{}, false
	}
	defer file.Close()
	e, ok := decodeEntry(file, key)
	if ok {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // If this fails, the entry is only pruned sooner.
	}
	return e, ok
}

func decodeEntry(r io.Reader, key string) (e cacheEntry, ok bool) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return e, false
	}
	data, err := io.ReadAll(io.LimitReader(unzipped, maxEntrySize+1))
	if err != nil || len(data) > maxEntrySize || json.Unmarshal(data, &e) != nil {
		return e, false
	}
	return e, e.Format == cacheFormat && e.Key == key
}

// write keeps an entry, unless it is too large. A failure is noted in Use.
func (c *Cache) write(e cacheEntry) {
	e.Format = cacheFormat
	data, err := json.Marshal(e)
	if err == nil && len(data) <= maxEntrySize {
		err = statefile.Write(c.path(e.Key), zipped(data))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.use.WriteErr = cmp.Or(c.use.WriteErr, err)
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // A buffer cannot fail.
	_ = w.Close()
	return out.Bytes()
}

// Prune removes the entries that have long gone unused, and then the least
// recently used until the rest fit. One that cannot be removed only wastes space.
func (c *Cache) Prune() { c.prune(maxCacheSize) }

func (c *Cache) prune(room int64) {
	listed, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, file := range listed {
		if info, err := file.Info(); err == nil && entryName.MatchString(file.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range files {
		if room -= max(info.Size(), diskBlock); room < 0 || time.Since(info.ModTime()) > maxUnused {
			_ = os.Remove(filepath.Join(c.dir, info.Name()))
		}
	}
}
