package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/statelabs/statelabs/cmd/labs/internal/course"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/internal/backends"
	"github.com/statelabs/statelabs/labs"
)

// standing is how far the learner has got in one lab on one target.
type standing struct {
	labs.Target
	Complete int  `json:"scenes_complete"`
	Scenes   int  `json:"scenes"`
	Points   int  `json:"points"`
	Max      int  `json:"max"`
	Finished bool `json:"finished"`
	// Problem says why the saved progress could not be read.
	Problem string `json:"problem,omitempty"`
}

// progress returns where the lab's progress is kept. A hosted class keeps each
// learner's in a folder of its own, so it has no courses to tell apart.
func (n namedLab) progress() progress.Course {
	if n.from == nil || n.from.ClassCopy {
		return progress.NoCourse
	}
	return progress.Course(n.from.Title)
}

func (n namedLab) standings() ([]standing, error) {
	stores, err := n.progress().All(n.lab)
	all := []standing{}
	for _, store := range stores {
		score := store.Card(n.lab).Score()
		all = append(all, standing{store.Target(), score.Complete, score.Scenes, score.Points, score.Max, score.Finished(), store.Notice()})
	}
	return all, err
}

// suggestions returns what is left to play, best first: the labs that were never
// finished, then the finished labs on their other backends.
//
// The lab being played, if any, counts as finished. That lab on its next backend
// then comes first, so that the learner can compare the two while they remember.
// In an author's course it comes after the unfinished labs.
func suggestions(all []namedLab, playing *selection) ([]selection, error) {
	finished := func(s standing) bool { return s.Finished }
	var compare, unfinished, again []selection
	for _, n := range all {
		saved, err := n.standings()
		if err != nil {
			return nil, err
		}
		current := playing != nil && playing.lab.ID == n.lab.ID && playing.lab.Builtin() == n.lab.Builtin()
		if current {
			saved = append(saved, standing{Target: playing.target, Finished: true})
		}
		if !slices.ContainsFunc(saved, finished) {
			unfinished = append(unfinished, resume(n, n.lab.Backends[0], saved))
			continue
		}
		for _, backend := range easiestFirst(n.lab.Backends) {
			here := slices.DeleteFunc(slices.Clone(saved), func(s standing) bool { return s.Backend != backend })
			switch {
			case slices.ContainsFunc(here, finished):
			case current && compare == nil:
				next := resume(n, backend, here)
				if len(here) == 0 && !backends.Lacks(playing.target.Tool, backend) {
					next.target.Tool = playing.target.Tool
				}
				compare = append(compare, next)
			default:
				again = append(again, resume(n, backend, here))
			}
		}
	}
	if playing != nil && playing.from != nil {
		return slices.Concat(unfinished, compare, again), nil
	}
	return slices.Concat(compare, unfinished, again), nil
}

// upNext returns the first lab that is not finished, on the target where the
// learner has got furthest, or else the last lab. Where the flags name a backend
// or a tool, only the labs and the progress that fit them count.
func upNext(all []namedLab, flags targetFlags) (next selection, finished bool) {
	for _, n := range all {
		s, err := n.on(flags)
		if err != nil {
			continue
		}
		saved, _ := n.standings() // Opening the lab reports any trouble.
		saved = slices.DeleteFunc(saved, func(at standing) bool {
			return flags.backend != "" && at.Backend != flags.backend || flags.tool != "" && at.Tool != flags.tool
		})
		if next = s; len(saved) > 0 {
			next = resume(n, s.target.Backend, saved)
		}
		if !slices.ContainsFunc(saved, func(at standing) bool { return at.Finished }) {
			return next, false
		}
	}
	return next, true
}

// courseLabs returns the labs of this one's course, in order. For a built-in lab in
// no course that is all the built-in ones, and for a folder it is just the lab itself.
func (n namedLab) courseLabs() ([]namedLab, error) {
	switch {
	case n.from != nil:
		return labsOf(n.from), nil
	case n.lab.Builtin():
		return openLabs(nil)
	}
	return []namedLab{n}, nil
}

// earlier finds a lab that this one names under after, in its course or among the built-in labs.
func (n namedLab) earlier(id string) (namedLab, bool) {
	if n.from != nil {
		if lab, listed := n.from.Lab(id); listed {
			return namedLab{lab.Path, lab.Lab, n.from}, true
		}
	} else if !n.lab.Builtin() {
		return namedLab{}, false
	}
	lab := course.Builtin(id)
	return namedLab{name: id, lab: lab}, lab != nil
}

// easiestFirst puts the backends that need no server before the others.
func easiestFirst(names []string) []string {
	embedded := slices.DeleteFunc(slices.Clone(names), engine.NeedsServer)
	return append(embedded, slices.DeleteFunc(slices.Clone(names), func(b string) bool { return !engine.NeedsServer(b) })...)
}

// resume picks the target where the learner has got furthest, or else backend.
func resume(n namedLab, backend string, saved []standing) selection {
	if len(saved) == 0 {
		target, _ := n.lab.Target(backend, "") // The backend is one of the lab's.
		return selection{n, target}
	}
	return selection{n, slices.MaxFunc(saved, func(a, b standing) int { return a.Points - b.Points }).Target}
}

// runCommand returns the shortest line that plays the selection.
func (s selection) runCommand() string {
	words := []string{program(), "run", shellWord(s.name)}
	if s.target.Backend != s.lab.Backends[0] {
		words = append(words, "--backend", s.target.Backend)
	}
	if s.target.Tool != s.lab.Tools[0] {
		words = append(words, "--tool", s.target.Tool)
	}
	return strings.Join(words, " ")
}

// program returns the word that starts this binary in a suggested command: its
// name if it is on the PATH, or else the path that it was started by, such as bin/labs.
func program() string {
	name := filepath.Base(os.Args[0])
	if found, err := exec.LookPath(name); err == nil {
		onPath, pathErr := os.Stat(found)
		started, startedErr := os.Stat(os.Args[0])
		if pathErr == nil && startedErr == nil && os.SameFile(onPath, started) {
			return shellWord(name)
		}
	}
	return shellWord(os.Args[0])
}

func shellWord(word string) string {
	if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
		return quoted
	}
	return word
}
