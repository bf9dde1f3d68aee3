package grade

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
)

// maxFilesNamed keeps the message for a common name short.
const maxFilesNamed = 5

// fileIndex finds a class's files by the ways that an instructor may name them.
type fileIndex struct {
	byPath, byLearner, byFileName map[string][]string
	// labs holds each file's lab, which is empty if the file is invalid.
	labs map[string]string
}

func newFileIndex(entries map[string]entry, elsewhere []string, found *submission.Found) fileIndex {
	x := fileIndex{map[string][]string{}, map[string][]string{}, map[string][]string{}, map[string]string{}}
	for file, e := range entries {
		x.add(file, e.learner, e.Lab)
	}
	for _, file := range elsewhere {
		sub, _ := found.Read(file) // Its own shard reports a bad file.
		x.add(file, plainName(sub.Learner), sub.Lab)
	}
	return x
}

func (x fileIndex) add(file, learner, lab string) {
	path, name := filepath.Clean(file), filepath.Base(file)
	x.byPath[path] = append(x.byPath[path], file)
	x.byLearner[learner] = append(x.byLearner[learner], file)
	x.byFileName[name] = append(x.byFileName[name], file)
	x.labs[file] = lab
}

// find returns the one file that a correction is for.
func (x fileIndex) find(c Correction) (string, error) {
	candidates := [][]string{x.byPath[filepath.Clean(c.Learner)], x.byLearner[plainName(c.Learner)], x.byFileName[c.Learner]}
	// Failing that lab, match an invalid file, so that the instructor is told why it has no mark.
	for _, lab := range []string{c.Lab, ""} {
		for _, files := range candidates {
			files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return x.labs[file] != lab })
			if len(files) == 1 {
				return files[0], nil
			}
			if len(files) > 1 {
				slices.Sort(files)
				return "", fmt.Errorf("%.200q has %d submissions for %s; in place of the name, give the file, such as %s",
					c.Learner, len(files), c.Lab, strings.Join(files[:min(len(files), maxFilesNamed)], " or "))
			}
		}
	}
	return "", fmt.Errorf("there is no submission by %.200q for the lab %.40q; copy the name or the file, and the lab, from the csv report", c.Learner, c.Lab)
}
