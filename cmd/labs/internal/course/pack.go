package course

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/statelabs/statelabs/internal/janitor"
)

// Options say how to pack a course.
type Options struct {
	// NoSolutions leaves out each step's solution, other ways and traps.
	NoSolutions bool
	// LeftOut, if set, is told of each starting file that is left out as a tool's leftover.
	// A scene that had such a file has another version in the pack than in the folder.
	LeftOut func(path string)
}

// Refusal is the error for a course that cannot be packed as it is.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// stray reports whether a name is one that tools leave behind in a folder.
func stray(name string) bool {
	return slices.Contains([]string{".git", ".terraform", ".terragrunt-cache", "__pycache__", ".DS_Store", "Thumbs.db"}, name)
}

// Pack writes a course as one file, with the same bytes for the same contents.
// Of each lab it takes only what the lab reads: lab.yaml, the lesson, the shared
// rules and the starting files. A built-in lab is only named.
//
// It uses only the course's Title and Labs, so those may come from several places.
func Pack(w io.Writer, c *Course, o Options) error {
	o.NoSolutions = o.NoSolutions || c.NoSolutions()
	about, err := json.Marshal(manifest{Format: packFormat, NoSolutions: o.NoSolutions})
	if err != nil {
		return err
	}
	outline, err := encodeOutline(c)
	if err != nil {
		return err
	}
	p := packer{Options: o}
	p.files = map[string]file{manifestFile: {data: append(about, '\n')}, outlineFile: {data: outline}}
	p.size = int64(len(about) + 1 + len(outline))
	for _, lab := range c.Labs {
		if lab.Builtin() {
			continue
		}
		if err := p.lab(lab); err != nil {
			return Refusal{fmt.Errorf("cannot pack %s: %w", lab.Path, err)}
		}
	}
	if err := p.try(); err != nil {
		return err
	}
	return p.encode(w)
}

// packer gathers a pack's contents.
type packer struct {
	Options
	contents
}

func (p *packer) lab(lab Lab) error {
	data, err := fs.ReadFile(lab.Folder, labFile)
	if err == nil && p.NoSolutions {
		data, err = withoutSolutions(data)
	}
	if err == nil {
		err = p.add(path.Join(lab.Entry, labFile), file{data: data})
	}
	if err == nil {
		err = p.take(lab, lessonFile)
	}
	if err == nil && lab.Rules != "" {
		err = p.take(lab, lab.Rules)
	}
	if err != nil {
		return err
	}
	var folders []string
	for _, scene := range lab.Scenes {
		folders = append(folders, scene.Files...)
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		if err := p.startingFiles(lab, folder); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) startingFiles(lab Lab, folder string) error {
	return fs.WalkDir(lab.Folder, folder, func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case stray(e.Name()):
			if p.LeftOut != nil {
				p.LeftOut(filepath.Join(lab.Path, name))
			}
			if e.IsDir() {
				return fs.SkipDir
			}
			return nil
		case e.IsDir():
			return p.add(path.Join(lab.Entry, name), file{folder: true})
		}
		return p.take(lab, name)
	})
}

// take adds a file by its path from the lab's folder, unless it is there already.
func (p *packer) take(lab Lab, name string) error {
	// The loader finds the folder above from the absolute path too.
	dir, err := filepath.Abs(lab.Dir)
	if err != nil {
		return err
	}
	source, target := filepath.Join(dir, name), path.Join(lab.Entry, name)
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	data, err := readSmall(os.DirFS(filepath.Dir(source)), filepath.Base(source), MaxSize)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if old, taken := p.files[target]; !taken {
		return p.add(target, file{data: data, executable: info.Mode()&0o100 != 0})
	} else if !bytes.Equal(old.data, data) {
		return fmt.Errorf("its %s differs from another file of that name in the pack; rename one of them", name)
	}
	return nil
}

// try opens the contents as a learner will, so that the author is the one who hears of a mistake.
func (p *packer) try() error {
	dir, remove, err := janitor.TempDir("labs-pack-")
	if err != nil {
		return err
	}
	defer remove()
	if err := p.writeTo(dir); err != nil {
		return err
	}
	if _, err := whole(draft("pack", dir)); err != nil {
		return Refusal{fmt.Errorf("the labs would not open without what a pack leaves out:\n%w", err)}
	}
	return nil
}
