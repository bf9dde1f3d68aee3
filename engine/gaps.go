package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/supervisor"
	"github.com/statelabs/statelabs/engine/internal/workspace"
	"github.com/statelabs/statelabs/engine/internal/world"
)

const maxGaps = 100

// gaps gathers what a learner has done that a replay cannot repeat.
type gaps struct {
	// notices has a sentence for each, oldest first.
	notices []string
	// paths are those outside the lab that lines have named so far.
	paths []string
}

func (g *gaps) add(notice string) {
	if len(g.notices) < maxGaps && !slices.Contains(g.notices, notice) {
		g.notices = append(g.notices, notice)
	}
}

func describeGap(gap world.Gap) string {
	switch gap.Kind {
	case world.LargeFile:
		return gap.Subject + " is over 256 KB, so your change to it is not recorded. Make it with a command in A or B."
	case world.OddFile:
		return fmt.Sprintf("%q is a link or has an unusual name, so it is not recorded. Make it with a command in A or B.", gap.Subject)
	case world.OutsideFile:
		return gap.Subject + " is outside the lab, so your change to it is not recorded. Keep your files in the lab's folder."
	case world.TooManyFiles:
		return fmt.Sprintf("The lab's folder has over %d files, so some edits are not recorded. Remove those that you do not need.", workspace.MaxListed)
	case world.HiddenLine:
		return "With echo off, your lines are not recorded. Type: stty echo"
	default:
		return "A request made from inside another program, or from outside the lab, is not recorded (" + gap.Subject + "). Make it at the prompt of A or B."
	}
}

var absolutePath = regexp.MustCompile(`(?:^|[\s<>='"])(/[^\s;&|<>'"()*?$]+)`)

// checkPaths warns of a line that relies on a file or folder which only this
// machine has. One that an earlier line named may have been made by that line.
func (g *gaps) checkPaths(line, home string) {
	for _, match := range absolutePath.FindAllStringSubmatch(line, maxGaps) {
		path := filepath.Clean(match[1])
		within := func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }
		if slices.ContainsFunc(g.paths, within) || slices.ContainsFunc([]string{filepath.Dir(home), "/dev", "/proc"}, within) {
			continue
		}
		existing := path
		if _, err := os.Lstat(path); err != nil {
			existing = filepath.Dir(path)
		}
		if _, err := os.Lstat(existing); err == nil && existing != "/" && existing != "/tmp" && !supervisor.Shows(existing) {
			g.add(existing + " is outside the lab, and will not be there when your work is graded. Keep your files in the lab's folder.")
		}
		if path != "/tmp" && len(g.paths) < maxActions {
			g.paths = append(g.paths, path)
		}
	}
}
