package grade

import (
	"path/filepath"

	"github.com/statelabs/statelabs/cmd/labs/internal/class/board"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
)

// namedPaths holds the paths that the instructor gave, made absolute.
type namedPaths map[string]bool

func newNamedPaths(paths []string) namedPaths {
	named := namedPaths{}
	for _, path := range paths {
		if abs, err := filepath.Abs(path); err == nil {
			named[abs] = true
		}
	}
	return named
}

// inClass splits a file's path into its class's folder and the rest. ok is set only
// if the instructor named that folder, the lab's folder in it, or the file. A class's
// folder that merely turns up in a search may have been handed in by a learner.
func (named namedPaths) inClass(file string) (dir, name string, ok bool) {
	abs, _ := filepath.Abs(file)
	lab := filepath.Dir(abs)
	dir = filepath.Dir(lab)
	return dir, filepath.Join(filepath.Base(lab), filepath.Base(abs)), named[abs] || named[lab] || named[dir]
}

// person returns the roster's key of the person whose own link was used to hand a file in, or "".
func (named namedPaths) person(file string) string {
	if dir, name, ok := named.inClass(file); ok {
		return board.PersonOf(dir, name)
	}
	return ""
}

// read returns a submission, with what its class's host said of it, if anything.
func (named namedPaths) read(found *submission.Found, file string) (submission.Submission, board.Hosting, error) {
	if dir, name, ok := named.inClass(file); ok {
		// A running class may replace the file, so grade the bytes that were checked.
		if data, hosting, ok := board.ReadHosted(dir, name); ok {
			sub, err := submission.Decode(data)
			return sub, hosting, err
		}
	}
	sub, err := found.Read(file)
	return sub, board.Hosting{}, err
}
