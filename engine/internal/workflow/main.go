// Package workflow is `ci`, which rehearses a GitHub Actions workflow or an
// Azure Pipelines file inside a world. It is the labs binary under another name.
//
// It models what decides who runs Terraform when, and refuses the rest of the
// language. A reader turns the file into the plans of plan.go: parse, expr,
// github, steps and actions for GitHub, and the azure files for Azure. The
// scheduler (runner, schedule, job, cancel) runs those. The engine knows its jobs
// only as Terraform commands.
package workflow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/internal/saved"
)

// What ci reads and writes, in the current folder.
const (
	workflowFile = "workflow.yml"
	pipelineFile = "azure-pipelines.yml"
	// environmentsFile stands in for the settings that Azure keeps outside the pipeline.
	environmentsFile = "environments.yml"
	scenarioDir      = "ci"
	scenarioExt      = ".txt"
	resultsFile      = "results.txt"
	maxFile          = 64 << 10
)

func init() {
	if len(os.Args) == 0 || filepath.Base(os.Args[0]) != helper.CI || os.Getenv(helper.WorldVar) == "" {
		return
	}
	if exit, served := traceRuns(os.Args[1:]); served {
		syscall.Exit(exit)
	}
	if err := command(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "ci:", err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

// command fails only if the scenario could not be played. A failed run is a result.
func command(args []string) error {
	if len(args) == 0 || args[0] == "help" || strings.HasPrefix(args[0], "-") {
		return list(os.Stdout)
	}
	name := args[0]
	path := filepath.Join(scenarioDir, name+scenarioExt)
	text, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no scenario %q here; run ci alone for the list", name)
	} else if err != nil {
		return err
	}
	inputs, err := parseInputs(args[1:])
	if err != nil {
		return err
	}
	lines, err := parseScenario(path, string(text), inputs)
	if err != nil {
		return err
	}
	if err := os.Remove(resultsFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	plan, err := load(path, lines)
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	r := newRunner(plan, os.Stdout, environment(), blocked)
	r.signals = signals
	if err := r.play(lines); err != nil {
		return err
	}
	results := "Results of ci " + name + ":\n" + r.results()
	fmt.Print("\n" + results + r.refusal())
	return os.WriteFile(resultsFile, []byte(results), 0o600)
}

// definitionFile returns the file that says what a run does.
func definitionFile() string {
	if _, err := os.Stat(workflowFile); err != nil {
		if _, err := os.Stat(pipelineFile); err == nil {
			return pipelineFile
		}
	}
	return workflowFile
}

// load reads the workflow or the pipeline that a scenario is to be played against.
func load(scenario string, events []event) (planner, error) {
	file := definitionFile()
	text, err := read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s or %s here; put it back, or retry the scene", workflowFile, pipelineFile)
	} else if err != nil {
		return nil, err
	}
	if file == workflowFile {
		w, err := parse(text)
		if err != nil {
			return nil, err
		}
		return w.plan, nil
	}
	environments, err := read(environmentsFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	p, err := parsePipeline(text, environments)
	if err != nil {
		return nil, err
	}
	return p.plan, adaptToAzure(scenario, events)
}

func list(out io.Writer) error {
	paths, _ := filepath.Glob(filepath.Join(scenarioDir, "*"+scenarioExt))
	if len(paths) == 0 {
		return fmt.Errorf("there are no scenarios here; run it in the folder that holds %s/", scenarioDir)
	}
	text := "usage: ci SCENARIO [INPUT=VALUE...]\n\nRuns " + definitionFile() + " in one of these situations:\n"
	for _, path := range paths {
		data, err := read(path)
		if err != nil {
			return err
		}
		first, _, _ := strings.Cut(string(data), "\n")
		text += fmt.Sprintf("  %-10s %s\n", strings.TrimSuffix(filepath.Base(path), scenarioExt), strings.TrimPrefix(first, "# "))
	}
	_, err := io.WriteString(out, text)
	return err
}

func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if len(data) > maxFile {
		return nil, fmt.Errorf("%s is over the limit of %d KB; shorten it", path, maxFile>>10)
	}
	return saved.Text(data), err
}

// environment returns the variables that every step starts with. A workflow's text is not
// rewritten for OpenTofu, so with that tool `terraform` is made to run tofu.
func environment() []string {
	env := append(os.Environ(), "CI=true", "TF_IN_AUTOMATION=true")
	if tool() == "tofu" {
		env = append(env, `BASH_FUNC_terraform%%=() { tofu "$@"; }`)
	}
	return env
}

// tool returns the name of the lab's tool.
func tool() string {
	if _, err := os.Lstat(filepath.Join(os.Getenv(helper.WorldVar), helper.PrivateDir, "tofu")); err == nil {
		return "tofu"
	}
	return "terraform"
}

// blocked returns once n of this process's Terraform commands stand at a gate
// or wait for the lock.
func blocked(ctx context.Context, n int) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(os.Getenv(helper.WorldVar), helper.SocketName))
	if err != nil {
		return fmt.Errorf("cannot reach the lab (%w); retry the scene", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := helper.Send(conn, helper.MsgBlocked, strconv.Itoa(n)); err != nil {
		return err
	}
	reply, err := helper.Receive(conn)
	if err == nil && reply[0] != helper.ReplyOK {
		err = errors.New(reply[len(reply)-1])
	}
	return err
}
