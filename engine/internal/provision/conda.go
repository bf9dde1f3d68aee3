package provision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

const condaLimit = 30 * time.Minute

// condaOffline matches the line in which a manager says that it could not connect.
// mamba and micromamba give one of curl's error numbers, and conda gives HTTP 000.
var condaOffline = regexp.MustCompile(`(Download error \((5|6|7|28|35|52|55|56|60)\)|HTTP 000 CONNECTION FAILED).*`)

// condaCreate installs conda-forge packages, given as conda match specs, in a
// prefix that does not exist yet.
func condaCreate(ctx context.Context, prefix string, specs ...string) error {
	manager, err := condaManager()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, condaLimit)
	defer cancel()

	// Not --quiet: with it, micromamba fails without saying why.
	args := []string{"create", "--yes", "--prefix", prefix, "-c", "conda-forge", "--override-channels"}
	cmd := exec.CommandContext(ctx, manager, append(args, specs...)...)
	// The user's environment carries their proxy and certificates.
	cmd.Env = append(os.Environ(), "CONDA_REGISTER_ENVS=false", "CONDA_NOTIFY_OUTDATED_CONDA=false", "NO_COLOR=1")
	var output tail
	cmd.Stdout, cmd.Stderr = &output, &output
	// Unlike a kill, an interrupt lets the manager unlock its package cache, which the user's
	// own commands share.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 2 * time.Second

	err = cmd.Run()
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s did not finish within %s%s", filepath.Base(manager), condaLimit, output.suffix())
	}
	// The end of the output is no use here: micromamba ends by blaming its package cache.
	if line := condaOffline.Find(output.kept); line != nil {
		return fmt.Errorf("%s cannot reach conda-forge (it said %.300q)", filepath.Base(manager), line)
	}
	return fmt.Errorf("%s failed: %w%s", filepath.Base(manager), err, output.suffix())
}

// condaRemedy says what to do when an install from conda-forge has failed.
func condaRemedy() string {
	manager, err := condaManager()
	if err != nil {
		return "put micromamba, mamba or conda on PATH, with conda-forge in reach"
	}
	return fmt.Sprintf("connect to the internet, or point %s at a proxy or a mirror of conda-forge", filepath.Base(manager))
}

func condaManager() (string, error) {
	// The manager may be a shell function and not on PATH. Its variable then has the program's path.
	for _, name := range []string{"micromamba", "mamba", "conda", os.Getenv("MAMBA_EXE"), os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("none of micromamba, mamba and conda is on PATH")
}

// keepOnly removes a package's other programs from a bin folder in the cache.
// They only waste space, so one that cannot be removed is no error.
func keepOnly(bin string, programs []string) {
	entries, _ := os.ReadDir(bin)
	for _, e := range entries {
		if !slices.Contains(programs, e.Name()) {
			_ = os.Remove(filepath.Join(bin, e.Name()))
		}
	}
}
