package cli

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/course"
	"github.com/statelabs/statelabs/internal/janitor"
)

// newPacksFolder returns a private folder to unpack a class's labs in. The cache
// will not do: it may be read-only in a pod, or shown to a sandbox.
func newPacksFolder() (folder string, remove func(), err error) {
	if folder, remove, err = janitor.TempDir("labs-class-"); err != nil {
		err = fmt.Errorf("%w; set TMPDIR to a folder that you can write in", err)
	}
	return folder, remove, err
}

// handout is a class's labs as its learners get them.
type handout struct {
	// taught has the packs' copies of the labs, so the board and the learners
	// agree even if the instructor edits a folder during the class.
	taught []selection
	// packs has a pack for each course or lab folder. digestOf maps a lab's ID to the digest of its pack.
	packs    [][]byte
	digestOf map[string]string
}

// handOut packs the labs that were named, and no others of their courses. It
// unpacks its copies in folder.
func handOut(named []selection, folder string, warnings io.Writer) (handout, error) {
	h := handout{taught: slices.Clone(named), digestOf: map[string]string{}}
	options := course.Options{LeftOut: func(path string) {
		fmt.Fprintf(warnings, "Learners do not get %s. Remove it before you grade, or their scene will not be the same as yours.\n", printable(path))
	}}
	for _, s := range named {
		if h.digestOf[s.lab.ID] != "" || s.from == nil && s.lab.Builtin() {
			continue
		}
		var pack bytes.Buffer
		if err := course.Pack(&pack, partToPack(s.namedLab, named), options); err != nil {
			return h, badInput{err}
		}
		if pack.Len() > course.MaxSize {
			return h, badInput{fmt.Errorf("%s is over %d MiB once packed; remove large starting files", s.name, course.MaxSize>>20)}
		}
		received, err := course.ReceiveIn(folder, bytes.NewReader(pack.Bytes()))
		if err != nil {
			return h, err
		}
		h.packs = append(h.packs, pack.Bytes())
		digest := class.Digest(pack.Bytes())
		for _, n := range labsOf(received) {
			i := slices.IndexFunc(named, func(s selection) bool { return s.lab.ID == n.lab.ID })
			h.taught[i].namedLab, h.digestOf[n.lab.ID] = n, digest
		}
	}
	return h, nil
}

// partToPack returns the lab as a course of one, or its course with only the labs that were named.
func partToPack(n namedLab, named []selection) *course.Course {
	if n.from == nil {
		// A learner is not told what the instructor's folder is called.
		return &course.Course{Title: n.lab.Title, Labs: []course.Lab{{Lab: n.lab, Entry: n.lab.ID, Path: n.name, Dir: n.folder()}}}
	}
	part := *n.from
	part.Labs = slices.DeleteFunc(slices.Clone(part.Labs), func(lab course.Lab) bool {
		return !slices.ContainsFunc(named, func(s selection) bool { return s.from == n.from && s.lab.ID == lab.ID })
	})
	return &part
}

func (h handout) byDigest() map[string][]byte {
	all := map[string][]byte{}
	for _, pack := range h.packs {
		all[class.Digest(pack)] = pack
	}
	return all
}

// handedLab finds a lab by its ID in the courses that a class handed out, or else
// among the built-in ones. It never takes the ID for a path.
func handedLab(id string, courses ...*course.Course) (namedLab, error) {
	for _, c := range courses {
		if lab, ok := c.Lab(id); ok {
			return namedLab{name: lab.Path, lab: lab.Lab, from: c}, nil
		}
	}
	if lab := course.Builtin(id); lab != nil {
		return namedLab{name: id, lab: lab}, nil
	}
	return namedLab{}, badInput{fmt.Errorf("the class has the lab %.40q, which this labs lacks; use the same release as your instructor", id)}
}

// titleOf returns the title of the course that several labs are all from, or "".
func titleOf(taught []selection) string {
	from := taught[0].from
	if from == nil || len(taught) == 1 || slices.ContainsFunc(taught, func(s selection) bool { return s.from != from }) {
		return ""
	}
	return from.Title
}

// finished reports whether the learner has finished the lab on this target.
func (s selection) finished() bool {
	saved, _ := s.standings() // Opening the lab reports any trouble.
	return slices.ContainsFunc(saved, func(at standing) bool { return at.Target == s.target && at.Finished })
}
