package supervisor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/supervisor/parent"
)

// maxDisk is a hundred times what a scene writes.
const maxDisk = 256 << 20

// ErrNoSandbox is wrapped by Start's error when a sandbox cannot be had.
var ErrNoSandbox = errors.New("no sandbox can be had")

// Sandbox confines a supervisor and all below it with bubblewrap. They get no
// network but Listen's ports, and no files but the System and
// Options.Dir, all read-only.
type Sandbox struct {
	// Programs are further files and folders to show.
	Programs []string
	// Scratch names folders in Options.Dir that are writable, and start empty.
	Scratch []string
}

// TrySandbox says why this machine allows no sandbox, if it does not.
func TrySandbox() error {
	dir, err := NameDir()
	if err != nil {
		return err
	}
	s, err := Start(Options{Dir: dir, Sandbox: &Sandbox{}})
	if err != nil {
		return err
	}
	return s.Close()
}

// command returns the bubblewrap that runs self as a supervisor, and makes its folder.
func (s *Sandbox) command(self, dir string) (*exec.Cmd, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fmt.Errorf("%w: bwrap is not on PATH; install bubblewrap, which needs Linux", ErrNoSandbox)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	args := strings.Fields(`--unshare-all --unshare-user --disable-userns --as-pid-1 --new-session --cap-drop ALL
		--uid 1000 --gid 1000 --hostname sandbox --chdir / --proc /proc --dev /dev --setenv PATH /run`)
	scratch := func(path string, size int) { args = append(args, "--size", strconv.Itoa(size), "--tmpfs", path) }
	scratch("/tmp", maxDisk/8)
	scratch("/dev/shm", maxDisk/8)
	args = append(args, FindSystem().arguments(append([]string{self, dir}, s.Programs...))...)
	for _, name := range s.Scratch {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o700); err != nil {
			return nil, err
		}
		scratch(filepath.Join(dir, name), maxDisk*3/4/len(s.Scratch))
	}
	for name, text := range map[string]string{
		"passwd": "lab:x:1000:1000::/tmp:/bin/sh\n", "group": "lab:x:1000:\n", "hosts": "127.0.0.1 localhost sandbox\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
		args = append(args, "--ro-bind", filepath.Join(dir, name), "/etc/"+name)
	}
	args = append(args, "--symlink", self, "/run/"+parent.Name, "--remount-ro", "/dev", "--remount-ro", "/", parent.Name)
	return exec.Command(bwrap, args...), nil
}
