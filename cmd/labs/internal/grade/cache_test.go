package grade

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/renameio/v2"
)

var sampleKey = strings.Repeat("0123456789abcdef", 4)

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sampleEntry(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/cache-format-1.json")
	noError(t, err)
	return data
}

func TestOnlyAWholeEntryUnderItsOwnKeyIsRead(t *testing.T) {
	c := &Cache{dir: t.TempDir()}
	sample := sampleEntry(t)
	whole := zipped(sample)
	noError(t, os.WriteFile(c.path(sampleKey), whole, 0o600))
	e, ok := c.read(sampleKey)
	if !ok || e.Took != time.Second/4 || e.Scene.Steps[0].Points != 2 || !slices.Equal(e.Missing, missingPrograms(e.Scene.Transcripts)) {
		t.Errorf("the sample was read as %+v, %t", e, ok)
	}

	badSum := slices.Clone(whole)
	badSum[len(badSum)-5] ^= 1
	for name, data := range map[string][]byte{
		"empty":          nil,
		"cut off":        whole[:len(whole)-1],
		"a bad checksum": badSum,
		"not zipped":     sample,
		"a newer format": zipped(bytes.Replace(sample, []byte(`"format": 1`), []byte(`"format": 2`), 1)),
		"another key's":  zipped(bytes.Replace(sample, []byte(`"0123`), []byte(`"3210`), 1)),
		"too large":      zipped(slices.Concat(sample, bytes.Repeat([]byte(" "), maxEntrySize))),
	} {
		noError(t, os.WriteFile(c.path(sampleKey), data, 0o600))
		if _, ok := c.read(sampleKey); ok {
			t.Errorf("an entry that is %s was read", name)
		}
	}

	elsewhere := filepath.Join(t.TempDir(), "entry")
	noError(t, os.WriteFile(elsewhere, whole, 0o600))
	noError(t, os.Remove(c.path(sampleKey)))
	noError(t, os.Symlink(elsewhere, c.path(sampleKey)))
	if _, ok := c.read(sampleKey); ok {
		t.Error("a link was followed")
	}
	// Only root can give a file away.
	if noError(t, os.Rename(elsewhere, c.path(sampleKey))); os.Chown(c.path(sampleKey), os.Geteuid()+1, -1) == nil {
		if _, ok := c.read(sampleKey); ok {
			t.Error("another user's entry was read")
		}
	}
}

func TestGradersCanShareACache(t *testing.T) {
	dir := t.TempDir()
	var graders sync.WaitGroup
	for range 4 {
		graders.Go(func() {
			c := &Cache{dir: dir}
			for range 10 {
				c.write(cacheEntry{Key: sampleKey})
				c.Prune()
				if _, ok := c.read(sampleKey); !ok || c.Use().WriteErr != nil {
					t.Errorf("read: %t, write: %v", ok, c.Use().WriteErr)
				}
			}
		})
	}
	graders.Wait()
	info, err := os.Stat(filepath.Join(dir, sampleKey+".json.gz"))
	noError(t, err)
	if files, _ := os.ReadDir(dir); len(files) != 1 || info.Mode() != 0o600 {
		t.Errorf("the folder has %v, and the entry's mode is %v", files, info.Mode())
	}
}

func TestPruningKeepsWhatWasUsedLastAndOtherFiles(t *testing.T) {
	c := &Cache{dir: t.TempDir()}
	key := func(digit string) string { return strings.Repeat(digit, 64) }
	age := func(path string, days time.Duration) {
		noError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-days*24*time.Hour)))
	}
	for digit, days := range map[string]time.Duration{"a": 40, "b": 31, "c": 2, "d": 1} {
		c.write(cacheEntry{Key: key(digit)})
		age(c.path(key(digit)), days)
	}
	// This is what a grader leaves if it is killed as it writes.
	abandoned, err := renameio.TempFile(c.dir, c.path(key("e")))
	noError(t, err)
	noError(t, abandoned.Close())
	for _, path := range []string{filepath.Join(c.dir, "other.json.gz"), abandoned.Name()} {
		noError(t, os.WriteFile(path, nil, 0o600))
		age(path, 40)
	}
	c.read(key("a"))
	for _, want := range []struct {
		room     int64
		initials string
	}{{maxCacheSize, "acdo"}, {2 * diskBlock, "ado"}} {
		c.prune(want.room)
		files, _ := os.ReadDir(c.dir)
		got := ""
		for _, file := range files {
			got += file.Name()[:1]
		}
		if got != want.initials {
			t.Errorf("with room for %d bytes, %s are left, want %s", want.room, got, want.initials)
		}
	}
}

func FuzzCacheEntry(f *testing.F) {
	f.Add(sampleEntry(f))
	f.Add(zipped(sampleEntry(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, zipped(data)} {
			if e, ok := decodeEntry(bytes.NewReader(file), sampleKey); ok && (e.Key != sampleKey || e.Format != cacheFormat) {
				t.Errorf("%+v was accepted", e)
			}
		}
	})
}
