package progress

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/statelabs/statelabs/labs"
)

// Course is a course's title. Each course has its own progress, since two may
// use the same ID for different labs. A built-in lab has the same progress in every course.
type Course string

// NoCourse holds the progress of labs that are played on their own, by ID.
const NoCourse Course = ""

// file returns where a lab's progress is kept, under the state folder root.
func (c Course) file(root string, lab *labs.Lab, t labs.Target) file {
	f := file{root: filepath.Join(root, "progress"), lab: lab.ID, target: t}
	folder := "folder"
	if lab.Builtin() {
		folder = "builtin"
	} else if c != NoCourse {
		folder, f.inCourse = fmt.Sprintf("course-%.8x", sha256.Sum256([]byte(c))), true
	}
	f.path = filepath.Join(f.root, folder, fmt.Sprintf("%s.%s.%s.json", lab.ID, t.Backend, t.Tool))
	return f
}

// carriedOver returns the progress that a course's lab starts with while it has
// no file of its own. That is the best work under the same ID elsewhere, provided
// that this lab has each of its scenes unchanged. So a learner keeps their work
// when a course is renamed, or when a lab from a folder becomes part of one.
func (f file) carriedOver(lab *labs.Lab) (best record, found bool) {
	if _, err := os.Lstat(f.path); !f.inCourse || !errors.Is(err, fs.ErrNotExist) {
		return best, false
	}
	folders, _ := os.ReadDir(f.root)
	most := -1
	for _, folder := range folders {
		if folder.Name() == "builtin" {
			continue
		}
		other := file{path: filepath.Join(f.root, folder.Name(), filepath.Base(f.path))}
		saved, _ := other.read() // One that cannot be read has no scenes.
		if points, fits := saved.pointsIn(lab); fits && points > most {
			best, most = saved, points
		}
	}
	return best, most >= 0
}

// pointsIn totals the attempts, and reports whether there are any and the lab has all their scenes unchanged.
func (r record) pointsIn(lab *labs.Lab) (points int, fits bool) {
	for id, scene := range r.Scenes {
		if scene.Attempt.Scene == "" {
			continue
		}
		if !lab.Unchanged(id, scene.Attempt.Version, scene.Attempt.Edition) {
			return 0, false
		}
		points, fits = points+scene.Points(), true
	}
	return points, fits
}
