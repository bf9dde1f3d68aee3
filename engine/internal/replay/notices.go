package replay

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

const maxNotices = 100

// Notice says that something the learner did cannot be replayed.
type Notice struct {
	// Code is "large_file", "odd_file", "outside_file", "too_many_files",
	// "hidden_line", "hidden_request", "outside_path", "secret_in_file",
	// "too_much_saved" or "too_many_actions".
	Code string `json:"code"`
	// Subject is the file or request that it is about, if any.
	Subject string `json:"subject,omitempty"`
}

// The codes that recording adds to those of a world.Gap.
const (
	outsidePath    = "outside_path"
	secretInFile   = "secret_in_file"
	tooMuchSaved   = "too_much_saved"
	tooManyActions = "too_many_actions"
)

// String says what is not recorded, and what to do instead.
func (n Notice) String() string {
	switch n.Code {
	case world.LargeFile:
		return n.Subject + " is over 256 KB, so your change to it is not recorded. Make it with a command in A or B."
	case world.OddFile:
		return fmt.Sprintf("%q is a link or has an unusual name, so it is not recorded. Make it with a command in A or B.", n.Subject)
	case world.OutsideFile:
		return n.Subject + " is outside the lab, so your change to it is not recorded. Keep your files in the lab's folder."
	case world.TooManyFiles:
		return fmt.Sprintf("The lab's folder has over %d files, so some edits are not recorded. Remove those that you do not need.", workspace.MaxListed)
	case world.HiddenLine:
		return "With echo off, your lines are not recorded. Type: stty echo"
	case world.HiddenRequest:
		return "A request made from inside another program, or from outside the lab, is not recorded (" + n.Subject + "). Make it at the prompt of A or B."
	case outsidePath:
		return n.Subject + " is outside the lab, and will not be there when your work is graded. Keep your files in the lab's folder."
	case secretInFile:
		return n.Subject + " is not text and may hold a password that you typed, so your change to it is not recorded."
	case tooMuchSaved:
		return "The files that you saved in this scene pass 2 MB in all, so " + n.Subject + " is not recorded. Retry the scene."
	case tooManyActions:
		return "This attempt has reached 5,000 actions, and no more are recorded. Retry the scene."
	}
	return n.Code
}

// notices gathers an attempt's notices, each once.
type notices struct {
	all []Notice
	// paths are those outside the lab that lines have named so far.
	paths []string
}

func (n *notices) add(code, subject string) {
	if notice := (Notice{code, subject}); len(n.all) < maxNotices && !slices.Contains(n.all, notice) {
		n.all = append(n.all, notice)
	}
}

var absolutePath = regexp.MustCompile(`(?:^|[\s<>='"])(/[^\s;&|<>'"()*?$]+)`)

// checkPaths adds a notice if a line relies on a file or folder that only this machine has. It
// skips a path that an earlier line named, since that line may have made it.
func (n *notices) checkPaths(line, home string) {
	for _, match := range absolutePath.FindAllStringSubmatch(line, maxNotices) {
		path := filepath.Clean(match[1])
		within := func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }
		if slices.ContainsFunc(n.paths, within) || slices.ContainsFunc([]string{filepath.Dir(home), "/dev", "/proc"}, within) {
			continue
		}
		existing := path
		if _, err := os.Lstat(path); err != nil {
			existing = filepath.Dir(path)
		}
		if _, err := os.Lstat(existing); err == nil && existing != "/" && existing != "/tmp" && !supervisor.Shows(existing) {
			n.add(outsidePath, existing)
		}
		if path != "/tmp" && len(n.paths) < maxActions {
			n.paths = append(n.paths, path)
		}
	}
}
