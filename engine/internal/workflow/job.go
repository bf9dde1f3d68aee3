package workflow

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/statelabs/statelabs/engine/internal/helper"
)

var (
	errCancelled   = errors.New("cancelled")
	errJobTimeout  = errors.New("the job ran out of time")
	errStepTimeout = errors.New("the step ran out of time")
)

// machine is where a job's steps run.
type machine struct {
	// workspace is a fresh copy of the commit, and temp is outside it. The run's
	// jobs share store, which may not exist yet.
	workspace, temp, store string

	runner *runner
	job    *job
	// cancel is done once the job is cancelled or out of time.
	cancel context.Context
}

// step is a script, with its expressions pasted in.
type step struct {
	script string
	env    []string
	// folder is where it runs, if not in the workspace.
	folder   string
	pipefail bool
	// ignoreErrors lets the script go on after a command has failed.
	ignoreErrors bool
	timeout      time.Duration
	// always keeps it running when its job is cancelled.
	always bool
	// wrapper is a bash script that is run in the tool's place, and given its command line.
	wrapper string
}

// execute gives a job a machine, and returns its outputs.
func (r *runner) execute(u *run, j *job, up upstream) (map[string]string, error) {
	dir, err := os.MkdirTemp(r.temp, "job-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	m := &machine{workspace: filepath.Join(dir, "work"), temp: dir, store: u.store, runner: r, job: j, cancel: j.cancelled}
	if err := os.CopyFS(m.workspace, os.DirFS(u.event.folder)); err != nil {
		return nil, fmt.Errorf("check out %s: %w", u.event.folder, err)
	}
	if j.terms.timeout > 0 {
		var release context.CancelFunc
		m.cancel, release = context.WithTimeoutCause(m.cancel, j.terms.timeout, errJobTimeout)
		defer release()
	}
	defer context.AfterFunc(m.cancel, func() { time.AfterFunc(cleanUpTime, j.kill) })()
	outputs, err := j.plan.perform(m, up)
	if cause := context.Cause(m.cancel); errors.Is(cause, errJobTimeout) {
		err = cause
	}
	return outputs, err
}

func (m *machine) say(text string) { m.runner.say(m.job.label, text) }

// cancelled reports whether the job is cancelled or out of time. Only steps with a condition
// such as always() run then.
func (m *machine) cancelled() bool { return m.cancel.Err() != nil }

// lost reports whether no more steps can run.
func (m *machine) lost() bool { return m.job.killed.Err() != nil || m.job.interrupted.Err() != nil }

// run runs a step from a file, as a real runner does. With -c, bash would exec
// the last command, which would then get the signals meant for the shell.
func (m *machine) run(s step) error {
	m.say("$ " + strings.TrimSpace(s.script))
	dir := s.folder
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(m.workspace, dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the commit has no folder %s; correct the working directory, or remove it", s.folder)
	}
	script, startup := filepath.Join(m.temp, "step.sh"), filepath.Join(m.temp, "startup.sh")
	if err := errors.Join(os.WriteFile(script, []byte(s.script), 0o600), os.WriteFile(startup, []byte(m.aliases(s)), 0o600)); err != nil {
		return err
	}
	args := []string{"-e", script}
	if s.pipefail {
		args = []string{"-eo", "pipefail", script}
	} else if s.ignoreErrors {
		args = []string{script}
	}
	output, in, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.CommandContext(context.Background(), "bash", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, slices.Concat(m.runner.env, []string{"BASH_ENV=" + startup}, s.env), in, in
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err = cmd.Start()
	if err = errors.Join(err, in.Close()); err != nil {
		return err
	}
	relayed := make(chan struct{})
	go func() {
		defer close(relayed)
		m.relay(output)
	}()
	err = m.supervise(cmd, s)
	// The deadline is for what left the step's process group, and so was not killed.
	_ = output.SetReadDeadline(time.Now().Add(interruptTime))
	<-relayed
	return err
}

func (m *machine) relay(output io.Reader) {
	inLockInfo := false
	for lines := bufio.NewReader(output); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		if len(line) > 0 {
			m.say(string(line))
		}
		if _, id, ok := strings.Cut(string(line), " ID: "); ok && inLockInfo {
			m.job.lockID = strings.TrimSpace(id)
		}
		inLockInfo = strings.Contains(string(line), "Lock Info:")
	}
}

// aliases make either tool's name run the lab's tool. Unlike a function, an alias
// works after exec, and unlike a script on PATH it works on a noexec mount.
func (m *machine) aliases(s step) string {
	command := m.runner.tool
	if s.wrapper != "" {
		command = "bash " + quoted(s.wrapper) + " " + command
	}
	text := "shopt -s expand_aliases\nalias exec='exec '\n"
	for _, name := range helper.Tools() {
		text += "alias " + name + "=" + quoted(command) + "\n"
	}
	return text
}

func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
