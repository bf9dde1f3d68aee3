package supervisor

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// janitor removes a sandbox's folder, which is read-only from inside, if the
// runner is killed. It is a shell, since that takes far less memory than a supervisor.
type janitor struct {
	dir      string
	cmd      *exec.Cmd
	lifeline io.Closer
}

func startJanitor(dir string) (_ *janitor, err error) {
	j := &janitor{dir: dir, cmd: exec.Command("/bin/sh", "-c", `trap '' HUP INT TERM; read -r line; exec rm -rf -- "$1"`, "labs-janitor", dir)}
	j.cmd.Env, j.cmd.Dir = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, "/"
	j.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if j.lifeline, err = j.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return j, j.cmd.Start()
}

// dismiss removes the folder, and ends the janitor.
func (j *janitor) dismiss() error {
	err := RemoveDir(j.dir)
	_ = j.cmd.Process.Kill()
	_ = j.cmd.Wait()
	return err
}
