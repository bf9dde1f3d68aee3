package provision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-version"
)

const (
	probeLimit  = 20 * time.Second
	outputLimit = 16 << 10
)

// identity is what a program says it is.
type identity struct {
	title   string
	version *version.Version
}

// probe asks Terraform or OpenTofu what it is.
func probe(ctx context.Context, path string) (identity, error) {
	said, err := ask(ctx, path, "version")
	if err != nil {
		return identity{}, err
	}
	return said.identity(`(?m)^(\w+) v(\d\S*)`)
}

// ask runs a program away from the user's settings and projects.
func ask(ctx context.Context, path string, args ...string) (*tail, error) {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()

	var stdout, stderr tail
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = "/"
	cmd.Env = []string{
		"CHECKPOINT_DISABLE=1",
		"TF_CLI_CONFIG_FILE=" + os.DevNull,
		// A wrapper given as --tool-path needs these two to find its target.
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + os.Getenv("HOME"),
	}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second

	err := cmd.Run()
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("it did not print its version within %s", probeLimit)
	case err != nil:
		return nil, fmt.Errorf("asking for its version failed: %w%s", err, stderr.suffix())
	}
	return &stdout, nil
}

// identity finds a title and a version in the output. They are the pattern's two groups.
func (t *tail) identity(pattern string) (identity, error) {
	if m := regexp.MustCompile(pattern).FindSubmatch(t.kept); m != nil {
		if v, err := version.NewVersion(string(m[2])); err == nil {
			return identity{title: string(m[1]), version: v}, nil
		}
	}
	return identity{}, fmt.Errorf("it printed no version%s", t.suffix())
}

// tail keeps the end of a program's output.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-outputLimit):]
	return len(p), nil
}

// suffix quotes the end of the output, for the end of an error message.
func (t *tail) suffix() string {
	const shown = 400
	text := strings.Join(strings.Fields(string(t.kept)), " ")
	if text == "" {
		return ""
	}
	if len(text) > shown {
		text = "..." + text[len(text)-shown:]
	}
	return fmt.Sprintf(" (it said %q)", text)
}
