package labs

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/internal/saved"
)

// Limits on one scene's starting files.
const (
	maxFiles     = 1000
	maxFilesSize = 16 << 20
)

var errTooManyFiles = fmt.Errorf("the starting files pass the limit of %d files or %d MB; remove some, such as a .terraform folder", maxFiles, maxFilesSize>>20)

// Files returns a scene's starting files by their path in the workspace. Text
// files become UTF-8 with no byte-order mark or CRLF, which break shell scripts.
func (l *Lab) Files(s Scene) (map[string][]byte, error) {
	files := map[string][]byte{}
	var count, folders, size int
	for _, dir := range s.Files {
		// The walk would follow a link at its start, perhaps out of the lab.
		for above := dir; fs.ValidPath(above) && above != "."; above = path.Dir(above) {
			if info, err := fs.Lstat(l.Folder, above); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				return nil, fmt.Errorf("%s is a link; put a copy of the folder there", above)
			}
		}
		err := fs.WalkDir(l.Folder, dir, func(name string, e fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case e.IsDir():
				if folders++; folders > maxFiles {
					return errTooManyFiles
				}
				return nil
			case name == dir:
				return fmt.Errorf("%s is a file; name a folder", name)
			case !e.Type().IsRegular():
				return fmt.Errorf("%s is a link or a device; put a copy of the file there", name)
			}
			data, err := readLimited(l.Folder, name, maxFilesSize)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if count, size = count+1, size+len(data); count > maxFiles || size > maxFilesSize {
				return errTooManyFiles
			}
			files[strings.TrimPrefix(name, dir+"/")] = saved.TextOrBinary(data)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return spread(files, s.Copies)
}

// spread gives each working copy the files that are under no copy's folder.
func spread(files map[string][]byte, copies map[string]string) (map[string][]byte, error) {
	folders := slices.Compact(slices.Sorted(maps.Values(copies)))
	if len(folders) == 0 {
		return files, nil
	}
	all, size := map[string][]byte{}, 0
	for name, data := range files {
		if top, _, _ := strings.Cut(name, "/"); slices.Contains(folders, top) {
			all[name], size = data, size+len(data)
		} else {
			for _, folder := range folders {
				if _, own := files[folder+"/"+name]; !own {
					all[folder+"/"+name], size = data, size+len(data)
				}
			}
		}
		if len(all) > maxFiles || size > maxFilesSize {
			return nil, fmt.Errorf("with each working copy counted, %w", errTooManyFiles)
		}
	}
	return all, nil
}
