package workspace

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
)

// MaxListed bounds the work of a listing, whatever was unpacked here.
const MaxListed = 5000

// Listing describes each file and link by its path, and each folder by its
// path with a slash at the end.
type Listing map[string]Stamp

// Stamp changes whenever a file does. A folder's is zero.
type Stamp struct {
	Size, Modified int64
	Mode           fs.FileMode
	inode          uint64
}

// List lists the folder, or the first MaxListed things in it.
func (w *Workspace) List() Listing {
	files := Listing{}
	_ = w.within(func(root *os.Root) error {
		return fs.WalkDir(root.FS(), ".", func(path string, e fs.DirEntry, _ error) error {
			switch {
			case e == nil || files.Full():
				return fs.SkipAll
			case path == ".":
			case e.IsDir():
				files[path+"/"] = Stamp{}
			case e.Type()&^fs.ModeSymlink == 0:
				if info, err := e.Info(); err == nil {
					files[path] = Stamp{info.Size(), info.ModTime().UnixNano(), info.Mode(), info.Sys().(*syscall.Stat_t).Ino}
				}
			}
			return nil
		})
	})
	return files
}

// Full reports whether the listing may have been cut short.
func (l Listing) Full() bool { return len(l) >= MaxListed }

// Changed returns the paths that were removed since before, and then those
// that were made or written. A removed folder stands for all that was in it.
func (l Listing) Changed(before Listing) []string {
	if maps.Equal(l, before) {
		return nil
	}
	var removed, written []string
	for _, path := range slices.Sorted(maps.Keys(before)) {
		last := len(removed) - 1
		inside := last >= 0 && strings.HasSuffix(removed[last], "/") && strings.HasPrefix(path, removed[last])
		if _, kept := l[path]; !kept && !inside && !l.Full() {
			removed = append(removed, path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(l)) {
		if was, known := before[path]; known && was != l[path] || !known && !before.Full() {
			written = append(written, path)
		}
	}
	return append(removed, written...)
}

// OldestFirst returns the paths in the order in which they were last written.
func (l Listing) OldestFirst() []string {
	return slices.SortedFunc(maps.Keys(l), func(a, b string) int {
		return cmp.Or(cmp.Compare(l[a].Modified, l[b].Modified), cmp.Compare(a, b))
	})
}
