package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/course"
	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/labs"
)

// namedLab is a lab and what the command line calls it.
type namedLab struct {
	name string
	lab  *labs.Lab
	// from is the course or pack that it was opened in, or nil.
	from *course.Course
}

// selection is a lab on one target.
type selection struct {
	namedLab
	target labs.Target
}

// openLabs opens the labs with these names, or every built-in one if there are
// none. A course or a pack stands for all its labs. It reports the problems of
// all of them at once.
func openLabs(names []string) ([]namedLab, error) {
	var opened []namedLab
	if len(names) == 0 {
		all, err := labs.Builtin()
		for _, lab := range all {
			opened = append(opened, namedLab{name: lab.ID, lab: lab})
		}
		return opened, err
	}
	var errs []error
	courses := openCourses{}
	for _, name := range names {
		found, err := courses.labs(name)
		opened, errs = append(opened, found...), append(errs, err)
	}
	return opened, errors.Join(errs...)
}

// openCourses holds courses by their paths, so that each is read only once.
type openCourses map[string]*course.Course

func (o openCourses) open(path string) (c *course.Course, err error) {
	if o[path] == nil {
		o[path], err = course.Open(path)
	}
	return o[path], err
}

// labs opens a built-in lab, a lab's folder, a course, or one lab of a course as COURSE/LAB.
func (o openCourses) labs(name string) ([]namedLab, error) {
	if lab := course.Builtin(name); lab != nil {
		return []namedLab{{name: name, lab: lab}}, nil
	}
	if course.Is(name) {
		c, err := o.open(name)
		if err != nil {
			return nil, err
		}
		return labsOf(c), nil
	}
	if path, entry, ok := inCourse(name); ok {
		absent := !exists(name)
		c, err := o.open(path)
		if err == nil {
			var entries []string
			for _, lab := range c.Labs {
				if lab.Entry == entry {
					return []namedLab{{name, lab.Lab, c}}, nil
				}
				entries = append(entries, lab.Entry)
			}
			if lab, found := c.Lab(entry); found && absent {
				return []namedLab{{name, lab.Lab, c}}, nil
			}
			err = badInput{fmt.Errorf("%s has no lab %.40q; choose from %s", path, entry, strings.Join(entries, ", "))}
		}
		// A lab's own folder opens even if the course does not list it, or has a mistake elsewhere.
		if absent {
			return nil, err
		}
	}
	lab, err := labs.Open(name)
	if err != nil {
		return nil, err
	}
	return []namedLab{{name: name, lab: lab}}, nil
}

// inCourse splits a path that leads into a course or a pack.
func inCourse(name string) (path, entry string, ok bool) {
	name = namedLab{name: name}.path()
	abs, err := filepath.Abs(name)
	if path = filepath.Join(name, ".."); strings.HasPrefix(name, "./") {
		path = asFolder(path)
	}
	return path, filepath.Base(abs), err == nil && name != "" && course.Is(path)
}

func labsOf(c *course.Course) (all []namedLab) {
	for _, lab := range c.Labs {
		all = append(all, namedLab{lab.Path, lab.Lab, c})
	}
	return all
}

// openFitting opens a lab, or those labs of a course that fit the flags.
func openFitting(name string, flags targetFlags) ([]selection, error) {
	return fitting([]string{name}, flags.only)
}

// only is namedLab.on in the form that fitting takes.
func (f targetFlags) only(n namedLab) ([]selection, error) {
	s, err := n.on(f)
	if err != nil {
		return nil, err
	}
	return []selection{s}, nil
}

// openOne opens a lab. Of a course, it opens the first that fits the flags.
func openOne(name string, flags targetFlags) (selection, error) {
	all, err := openFitting(name, flags)
	if err != nil {
		return selection{}, err
	}
	return all[0], nil
}

// nameOneLab is the error for a flag that was given with a whole course.
func nameOneLab(flag string, all []namedLab) error {
	return badInput{fmt.Errorf("--%s is about one lab, and %s is a course; name the lab, as in %s", flag, all[0].from.Path, shellWord(all[0].name))}
}

// entry returns the lab's entry in its course, or the zero value if it is in none.
func (n namedLab) entry() (entry course.Lab) {
	if n.from != nil {
		entry, _ = n.from.Lab(n.lab.ID)
	}
	return entry
}

// on returns the lab on the target that the flags choose.
func (n namedLab) on(flags targetFlags) (selection, error) {
	target, err := n.lab.Target(flags.backend, flags.tool)
	if err != nil {
		return selection{}, badInput{err}
	}
	return selection{n, target}, nil
}

func (s selection) lesson() (*content.Lesson, error) {
	lesson, err := content.Open(s.lab, s.target)
	var problems labs.Problems
	if errors.As(err, &problems) {
		return nil, s.locate(problems)
	}
	return lesson, err
}

// folder returns where an author's lab is on disk, even if it came in a pack.
func (n namedLab) folder() string { return cmp.Or(n.entry().Dir, n.path()) }

// path returns the lab's name, without any lab.yaml at its end.
func (n namedLab) path() string {
	if filepath.Base(n.name) == "lab.yaml" {
		return filepath.Dir(n.name)
	}
	return n.name
}

// locate puts the lab's folder before each problem's file name, so that the user can open it.
func (n namedLab) locate(problems labs.Problems) labs.Problems {
	if n.lab.Builtin() {
		return problems
	}
	for i := range problems {
		problems[i].File = filepath.Join(n.path(), problems[i].File)
	}
	return problems
}

// checkScene accepts "" and the ID of a scene that exists on the target.
func (s selection) checkScene(id string) error {
	ids := s.lab.For(s.target).SceneIDs()
	switch {
	case len(ids) == 0:
		return badInput{fmt.Errorf("%s has no scenes on %s with %s; choose another --backend or --tool", s.name, s.target.Backend, s.target.Tool)}
	case id == "" || slices.Contains(ids, id):
		return nil
	}
	return badInput{fmt.Errorf("%s has no scene %.40q on %s; choose from %s", s.name, id, s.target.Backend, strings.Join(ids, ", "))}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
