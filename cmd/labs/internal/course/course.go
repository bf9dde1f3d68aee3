// Package course reads a course, which is a folder of labs with a title and an
// order, and turns it into a pack and back. A pack is a course in one file.
package course

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/internal/saved"
	"github.com/statelabs/statelabs/labs"
)

const (
	labFile    = "lab.yaml"
	lessonFile = "lesson.md"
)

// Course is a list of labs, in the order in which to take them.
type Course struct {
	Title string
	// Path opens the course again. It is a folder or a pack.
	Path string
	// Dir is the folder that holds it. A pack's is in the cache, and is named
	// after its contents.
	Dir  string
	Labs []Lab
	// ClassCopy is set if it came from ReceiveIn.
	ClassCopy bool
}

// Lab is one lab of a course.
type Lab struct {
	*labs.Lab
	// Entry is its name in course.yaml.
	Entry string
	// Path opens this lab alone, as COURSE/ENTRY.
	Path string
	// Dir is its folder. It is empty for a built-in lab.
	Dir string
	// NoSolutions is set if it was packed without its solutions.
	NoSolutions bool
	// Problems holds its mistakes. Only Draft returns a lab that has any.
	Problems labs.Problems

	line int
}

// Is reports whether path is to be read as a course: a folder that has a
// course.yaml, or a file that is no lab.yaml and so may be a pack.
func Is(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return err == nil && filepath.Base(path) != labFile
	}
	folder := os.DirFS(path)
	if _, err := fs.Stat(folder, labFile); err == nil {
		return false
	}
	_, err = fs.Stat(folder, outlineFile)
	return err == nil || saved.Misnamed(folder, outlineFile) != ""
}

// Open reads a course's folder or a pack. A single lab, by its folder or its
// built-in name, is read as a course of one. Mistakes are reported as labs.Problems.
func Open(path string) (*Course, error) {
	if !Is(path) {
		return single(path)
	}
	return whole(Draft(path))
}

// whole returns the course only if neither it nor any of its labs has a mistake.
func whole(c *Course, err error) (*Course, error) {
	var problems labs.Problems
	if c == nil || err != nil && !errors.As(err, &problems) {
		return nil, err
	}
	for _, lab := range c.Labs {
		for _, p := range lab.Problems {
			// Each lab that shares a file of rules reports that file's mistakes.
			if !slices.Contains(problems, p) {
				problems = append(problems, p)
			}
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return c, nil
}

func single(path string) (*Course, error) {
	lab, err := labs.Open(path)
	if err != nil {
		return nil, err
	}
	dir := path
	if lab.Builtin() {
		dir = ""
	} else if filepath.Base(path) == labFile {
		dir = filepath.Dir(path)
	}
	return &Course{Title: lab.Title, Path: path, Dir: dir, Labs: []Lab{{Lab: lab, Entry: lab.ID, Path: path, Dir: dir}}}, nil
}

// Draft is Open for a course that is being written. It returns as much as could
// be read, or nil if path holds no course. The error then has the mistakes in
// course.yaml, and each lab has its own. Such a course must not be played.
func Draft(path string) (*Course, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, labs.Problems{{File: path, Message: "no such course; name its folder or its pack"}}
	}
	if !info.IsDir() && filepath.Base(path) == outlineFile {
		return draft(filepath.Dir(path), filepath.Dir(path))
	}
	if info.IsDir() {
		return draft(path, path)
	}
	dir, err := storeFile(path, info)
	if err != nil {
		return nil, err
	}
	return draft(path, dir)
}

// draft reads the course in dir, which messages call path.
func draft(path, dir string) (*Course, error) {
	about, err := readManifest(dir)
	if err != nil {
		return nil, labs.Problems{{File: filepath.Join(path, manifestFile), Message: err.Error()}}
	}
	o := readOutline(os.DirFS(dir), filepath.Join(path, outlineFile))
	c := &Course{Title: o.title, Path: path, Dir: dir}
	if !o.checkSize(os.DirFS(dir)) {
		return c, o.problems
	}
	for _, e := range o.entries {
		lab := Lab{Entry: e.name, Path: Join(path, e.name), line: e.line}
		if info, err := os.Stat(filepath.Join(dir, e.name)); err == nil && info.IsDir() {
			lab.Dir, lab.NoSolutions = Join(dir, e.name), about.NoSolutions
			lab.Lab, lab.Problems = labs.Draft(lab.Dir)
			for i, p := range lab.Problems {
				if inside, err := filepath.Rel(dir, p.File); err == nil {
					lab.Problems[i].File = filepath.Join(path, inside)
				}
			}
		} else if lab.Lab = Builtin(e.name); lab.Lab == nil {
			o.problem(e.line, "there is no folder %.60q beside course.yaml, and no built-in lab of that name; %s", e.name, labFolders(dir))
			continue
		}
		c.Labs = append(c.Labs, lab)
	}
	o.checkOrder(c.Labs)
	if len(o.problems) > 0 {
		return c, o.problems
	}
	return c, nil
}

// Builtin returns the built-in lab with this ID, or nil. It never reads a folder.
func Builtin(id string) *labs.Lab {
	if !slices.Contains(labs.BuiltinIDs(), id) {
		return nil
	}
	lab, _ := labs.Open(id) // Tests show that each of them opens.
	return lab
}

// Join names one lab of the course at path, so that it cannot be taken for a built-in lab.
func Join(path, entry string) string {
	joined := filepath.Join(path, entry)
	if filepath.IsLocal(joined) && (joined == entry || strings.HasPrefix(path, "./")) {
		return "./" + joined
	}
	return joined
}

// labFolders says which labs there are to choose from in dir.
func labFolders(dir string) string {
	found, _ := fs.Glob(os.DirFS(dir), "*/"+labFile)
	if len(found) == 0 {
		return "start one there with labs new"
	}
	for i := range found {
		found[i] = filepath.Dir(found[i])
	}
	return fmt.Sprintf("the folders that hold a lab are %.300s", strings.Join(found, ", "))
}

// NoSolutions reports whether any of the labs was packed without its solutions.
func (c *Course) NoSolutions() bool {
	return slices.ContainsFunc(c.Labs, func(lab Lab) bool { return lab.NoSolutions })
}

// Lab returns the course's lab that has this ID.
func (c *Course) Lab(id string) (Lab, bool) {
	if i := slices.IndexFunc(c.Labs, func(lab Lab) bool { return lab.ID == id }); i >= 0 {
		return c.Labs[i], true
	}
	return Lab{}, false
}
