package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/course"
	"github.com/statelabs/statelabs/labs"
)

// draft is as much of a lab as could be read, and its mistakes. lab is nil in the
// draft that holds the mistakes of a course.yaml.
type draft struct {
	name     string
	lab      *labs.Lab
	problems labs.Problems
}

// authorsFolder returns the folder that an author means, even if a built-in lab has
// its name or they named one of its files.
func authorsFolder(name string) string {
	info, err := os.Stat(name)
	if err != nil {
		return name
	}
	if !info.IsDir() && slices.Contains([]string{"lab.yaml", "lesson.md", "course.yaml"}, filepath.Base(name)) {
		name = filepath.Dir(name)
	}
	return asFolder(name)
}

// readDrafts reads a lab, or a course and each of its labs. It fails if there is nothing to check.
func readDrafts(name string) ([]draft, error) {
	if course.Is(name) {
		c, err := course.Draft(name)
		if c == nil {
			return nil, err
		}
		all := []draft{{name: name}}
		errors.As(err, &all[0].problems)
		for _, lab := range c.Labs {
			all = append(all, draft{lab.Path, lab.Lab, lab.Problems})
		}
		return all, nil
	}
	lab, problems := labs.Draft(name)
	if lab != nil {
		return []draft{{name, lab, problems}}, nil
	}
	// A lab in a pack has no folder by this name.
	if path, entry, ok := inCourse(name); ok {
		all, _ := readDrafts(path)
		if i := slices.IndexFunc(all, func(d draft) bool { return d.name == course.Join(path, entry) }); i >= 0 {
			return all[i : i+1], nil
		}
	}
	return nil, problems
}
