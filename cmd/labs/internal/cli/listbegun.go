package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/course"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/internal/text"
)

// begunCourse is a course, or a lab from a folder, that the learner has played.
type begunCourse struct {
	Title string      `json:"title"`
	Path  string      `json:"path"`
	Labs  []listedLab `json:"labs"`
	// Next is the command that resumes it, or empty when it is finished.
	Next string `json:"next"`
	// Problem says why it cannot be opened.
	Problem string `json:"problem,omitempty"`
}

// remember adds the lab's course, or the lab itself, to those that labs list shows as begun.
func (n namedLab) remember(join joinFlags, warnings io.Writer) {
	if n.from == nil && n.lab.Builtin() {
		return
	}
	b := progress.Begun{Path: n.path(), Title: n.lab.Title, Labs: []string{n.lab.ID}}
	if c := n.from; c != nil {
		b = progress.Begun{Path: c.Path, Title: c.Title}
		if c.Dir != c.Path {
			b.Unpacked = c.Dir
		}
		for _, lab := range c.Labs {
			b.Labs = append(b.Labs, lab.ID)
		}
	}
	if join.link != nil {
		b.Class, b.Handed = join.link.String(), join.handed != nil
	}
	var err error
	if b.Path, err = filepath.Abs(b.Path); err == nil {
		err = progress.Begin(b)
	}
	if err != nil {
		fmt.Fprintln(warnings, "labs list will not show this lab:", printable(err.Error()))
	}
}

// forget takes the course or lab at path off the list, and says so.
func forget(path string, log io.Writer) error {
	abs, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	what := abs
	for _, b := range progress.AllBegun() {
		if b.Path == abs {
			what = fmt.Sprintf("%q, in %s,", b.Title, abs)
		}
	}
	if err := progress.Forget(abs); errors.Is(err, fs.ErrNotExist) {
		return badInput{fmt.Errorf("you have begun nothing at %s; labs list gives the path of each course", abs)}
	} else if err != nil {
		return err
	}
	fmt.Fprintf(log, "Took %s off the list. Your progress stays, and playing it lists it again.\n\n", printable(what))
	return nil
}

// listBegun never fails: a course that cannot be opened has a Problem.
func listBegun() []begunCourse {
	all := []begunCourse{}
	for _, b := range progress.AllBegun() {
		listed := begunCourse{Title: b.Title, Path: b.Path, Labs: []listedLab{}}
		if err := listed.open(b); err != nil {
			listed.Problem, _, _ = strings.Cut(err.Error(), "\n")
		}
		all = append(all, listed)
	}
	return all
}

func (c *begunCourse) open(b progress.Begun) error {
	path := b.Path
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if path = b.Unpacked; !course.Is(path) {
			return errors.New("it is no longer there")
		}
	}
	all, err := openLabs([]string{path})
	if err != nil {
		return err
	}
	l, err := list(all)
	if err != nil {
		return err
	}
	c.Labs = l.Labs
	switch next, finished := upNext(all, targetFlags{}); {
	case finished:
	case b.Handed:
		c.Next = program() + " run --join " + shellWord(b.Class)
	case b.Class != "":
		c.Next = next.runCommand() + " --join " + shellWord(b.Class)
	default:
		c.Next = next.runCommand()
	}
	return nil
}

func (c begunCourse) writeText(b *strings.Builder, w io.Writer) {
	title, path := text.OneLine(c.Title), printable(shellWord(c.Path))
	if c.Problem != "" {
		fmt.Fprintf(b, "×  %s: %s. To take it off this list: %s list --forget %s\n", title, printable(c.Problem), program(), path)
		return
	}
	fmt.Fprintf(b, "%s  %s\n", emphasis(w, title), path)
	for _, lab := range c.Labs {
		fmt.Fprintf(b, "%s  %s  %s\n", lab.mark(), lab.ID, text.OneLine(lab.Title))
		for _, s := range lab.Progress {
			fmt.Fprintf(b, "   %s\n", printable(s.String()))
		}
	}
	if c.Next != "" {
		fmt.Fprintf(b, "Resume: %s\n", emphasis(w, printable(c.Next)))
	}
}
