package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// adaptToAzure gives a scenario's events Azure's names, and refuses those that are modelled only for GitHub.
func adaptToAzure(path string, events []event) error {
	for i, e := range events {
		if e.name == dispatch {
			events[i].called = "manual"
		}
		if slices.Contains([]string{pullRequest, verbCancel, verbApprove, verbReject}, e.name) {
			return fmt.Errorf("%s:%d: %s is not modelled for %s; remove the line", path, e.line, e.name, pipelineFile)
		}
		if len(e.inputs) > 0 {
			return fmt.Errorf("%s:%d: inputs are not modelled for %s; leave them out", path, e.line, pipelineFile)
		}
	}
	return nil
}

// plan is a pipeline's planner. Any pipeline can be run by hand.
func (p *pipeline) plan(e event, number int) (runPlan, error) {
	var plan runPlan
	if e.name == push && !p.onPush {
		return plan, nil
	}
	for _, s := range p.stages {
		plan.jobs = append(plan.jobs, jobPlan{
			name:      s.name,
			needs:     s.dependsOn,
			shouldRun: func(up upstream) bool { return s.values(e, number, "").holds(s.condition, up.progress) },
			terms:     func(upstream) (terms, error) { return terms{queueing: s.queueing}, nil },
			perform:   func(m *machine, _ upstream) (map[string]string, error) { return nil, s.perform(m, e, number) },
		})
	}
	return plan, nil
}

// perform runs the steps whose conditions hold, in a folder that is empty until the checkout.
// It returns the first error that continueOnError does not cover.
func (s stage) perform(m *machine, e event, number int) (first error) {
	sources := filepath.Join(m.temp, "s")
	if err := os.Mkdir(sources, 0o700); err != nil {
		return err
	}
	commit := os.DirFS(m.workspace)
	m.workspace = sources
	if !slices.ContainsFunc(s.steps, func(st pipelineStep) bool { return st.script == nil }) {
		m.say("the folder is empty: this job has no checkout: self")
	}
	v := s.values(e, number, sources)
	for _, st := range s.steps {
		if m.lost() || !v.holds(st.condition, progress{incomplete: first != nil, failed: first != nil}) {
			continue
		}
		if st.script == nil {
			first = cmp.Or(first, os.CopyFS(sources, commit))
			continue
		}
		command := v.command(st)
		command.env = append(v.environment(), command.env...)
		if err := errors.Join(*v.problems...); err != nil {
			return err
		}
		if err := m.run(command); err != nil && st.continueOnError {
			m.say("going on despite: " + err.Error())
		} else {
			first = cmp.Or(first, err)
		}
	}
	return first
}
