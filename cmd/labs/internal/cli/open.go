package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/labs"
)

// namedLab is a lab and what the command line calls it.
type namedLab struct {
	name string
	lab  *labs.Lab
}

// selection is a lab on one target.
type selection struct {
	namedLab
	target labs.Target
}

// openLabs opens the labs with these names, or every built-in one if there are
// none. It reports the problems of all of them at once.
func openLabs(names []string) ([]namedLab, error) {
	var opened []namedLab
	if len(names) == 0 {
		all, err := labs.Builtin()
		for _, lab := range all {
			opened = append(opened, namedLab{lab.ID, lab})
		}
		return opened, err
	}
	var errs []error
	for _, name := range names {
		lab, err := labs.Open(name)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		opened = append(opened, namedLab{name, lab})
	}
	return opened, errors.Join(errs...)
}

func openOne(name string, flags targetFlags) (selection, error) {
	lab, err := labs.Open(name)
	if err != nil {
		return selection{}, err
	}
	return namedLab{name, lab}.on(flags)
}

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

// folder returns where an author's lab is, even if it was named by its lab.yaml.
func (n namedLab) folder() string {
	if filepath.Base(n.name) == "lab.yaml" {
		return filepath.Dir(n.name)
	}
	return n.name
}

// locate gives a lesson's problems the path that the user can open.
func (n namedLab) locate(problems labs.Problems) labs.Problems {
	if n.lab.Builtin() {
		return problems
	}
	for i := range problems {
		problems[i].File = filepath.Join(n.folder(), problems[i].File)
	}
	return problems
}

// checkScene accepts "" and the ID of a scene that exists on the target.
func (s selection) checkScene(id string) error {
	ids := sceneIDs(s.lab.For(s.target))
	switch {
	case len(ids) == 0:
		return badInput{fmt.Errorf("%s has no scenes on %s with %s; choose another --backend or --tool", s.name, s.target.Backend, s.target.Tool)}
	case id == "" || slices.Contains(ids, id):
		return nil
	}
	return badInput{fmt.Errorf("%s has no scene %.40q on %s; choose from %s", s.name, id, s.target.Backend, strings.Join(ids, ", "))}
}

func sceneIDs(lab *labs.Lab) []string { return lab.SceneIDs() }
