package workflow

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"
)

// maxVariablesFile bounds what a step writes to $GITHUB_OUTPUT, and to $GITHUB_ENV.
const maxVariablesFile = 1 << 20

// jobRun is a GitHub job on its way through its steps.
type jobRun struct {
	*machine
	scope    scope
	defaults []*actionlint.Defaults
	// wrapper is set once a set-up action has installed one.
	wrapper string
}

// perform runs the steps whose conditions hold. It returns the first error that
// continue-on-error does not cover.
func (w *workflow) perform(m *machine, s scope, spec *actionlint.Job) (map[string]string, error) {
	s.onMachine(m.workspace, m.temp)
	j := jobRun{machine: m, scope: s.with(w.Env).with(spec.Env), defaults: []*actionlint.Defaults{w.Defaults, spec.Defaults}}
	var first error
	for _, st := range spec.Steps {
		if m.lost() {
			break
		}
		now := progress{incomplete: first != nil, failed: first != nil, cancelled: m.cancelled()}
		inStep := j.scope.with(st.Env)
		if !inStep.holds(st.If, now) {
			j.scope.ran(st, skipped, skipped, nil)
			continue
		}
		now.cancelled = true
		outputs, err := j.step(st, inStep, inStep.holds(st.If, now))
		switch {
		case err == nil:
			j.scope.ran(st, succeeded, succeeded, outputs)
		case errors.Is(err, errCancelled):
			j.scope.ran(st, cancelled, cancelled, outputs)
		case inStep.flag(st.ContinueOnError):
			m.say("going on despite: " + err.Error())
			j.scope.ran(st, failed, succeeded, outputs)
		default:
			j.scope.ran(st, failed, failed, outputs)
			if first == nil {
				first = err
			}
		}
	}
	outputs := j.scope.outputs(spec)
	if first == nil {
		first = j.scope.err()
	}
	return outputs, first
}

// step runs one step, and returns its outputs.
func (j *jobRun) step(st *actionlint.Step, s scope, always bool) (map[string]string, error) {
	if use, ok := st.Exec.(*actionlint.ExecAction); ok {
		with := s.inputs(use)
		if err := s.err(); err != nil {
			return nil, err
		}
		j.say("uses " + use.Uses.Value)
		return nil, actions()[actionName(use)].do(j, with)
	}
	command := s.command(st, j.defaults)
	if err := s.err(); err != nil {
		return nil, err
	}
	command.always, command.wrapper = always, j.wrapper
	for _, name := range []string{"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_STEP_SUMMARY"} {
		path := filepath.Join(j.temp, name)
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, err
		}
		command.env = append(command.env, name+"="+path)
	}
	err := j.run(command)
	outputs, errOutputs := readVariables(filepath.Join(j.temp, "GITHUB_OUTPUT"))
	env, errEnv := readVariables(filepath.Join(j.temp, "GITHUB_ENV"))
	for name, text := range env {
		j.scope.setEnv(name, text)
	}
	return outputs, errors.Join(err, errOutputs, errEnv)
}

// command fills in a run step. Later defaults override earlier ones.
func (s scope) command(st *actionlint.Step, defaults []*actionlint.Defaults) step {
	run := st.Exec.(*actionlint.ExecRun)
	c := step{script: s.expand(run.Run), env: slices.Clone(s.env), timeout: s.minutes(st.TimeoutMinutes)}
	set := func(shell, folder *actionlint.String) {
		if shell != nil && shell.Value != "bash" {
			s.problems.add(shell.Pos.Line, "the shell %q is not modelled here; use bash", shell.Value)
		}
		// GitHub adds pipefail only when bash is asked for by name.
		c.pipefail = c.pipefail || shell != nil
		if folder != nil {
			c.folder = s.expand(folder)
		}
	}
	for _, d := range defaults {
		if d != nil && d.Run != nil {
			set(d.Run.Shell, d.Run.WorkingDirectory)
		}
	}
	set(run.Shell, run.WorkingDirectory)
	return c
}

// onMachine adds what only a job's steps can see.
func (s *scope) onMachine(workspace, temp string) {
	s.values["github.workspace"], s.values["runner.temp"] = textValue(workspace), textValue(temp)
	s.env = append(s.env, "GITHUB_WORKSPACE="+workspace, "RUNNER_TEMP="+temp)
	s.allow("env.", nil)
}

// ran records how a step ended, before and after continue-on-error.
func (s *scope) ran(st *actionlint.Step, outcome, counted status, outputs map[string]string) {
	if st.ID == nil {
		return
	}
	prefix := "steps." + strings.ToLower(st.ID.Value) + "."
	s.define(prefix, map[string]string{"outcome": conclusion(outcome), "conclusion": conclusion(counted)})
	s.allow(prefix+"outputs.", outputs)
}

func (s scope) outputs(j *actionlint.Job) map[string]string {
	outputs := map[string]string{}
	for name, o := range j.Outputs {
		outputs[name] = s.expand(o.Value)
	}
	return outputs
}

// readVariables reads a file of NAME=VALUE lines, and of blocks from NAME<<END to END.
func readVariables(path string) (map[string]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxVariablesFile+1))
	if len(data) > maxVariablesFile {
		return nil, fmt.Errorf("$%s is over the limit of %d MB; write less to it", filepath.Base(path), maxVariablesFile>>20)
	}
	values := map[string]string{}
	for lines := strings.Split(string(data), "\n"); len(lines) > 0; lines = lines[1:] {
		name, text, plain := strings.Cut(lines[0], "=")
		block, end, opens := strings.Cut(lines[0], "<<")
		switch {
		case lines[0] == "":
		case plain && name != "" && (!opens || len(name) < len(block)):
			values[name] = text
		case opens && block != "" && slices.Contains(lines[1:], end):
			n := 1 + slices.Index(lines[1:], end)
			values[block], lines = strings.Join(lines[1:n], "\n"), lines[n:]
		default:
			return nil, fmt.Errorf("$%s has the line %.40q; write NAME=VALUE, or a block from NAME<<END to END", filepath.Base(path), lines[0])
		}
	}
	return values, err
}
