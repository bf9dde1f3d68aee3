package workflow

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rhysd/actionlint"
)

const (
	// maxPending is how many a group with queue: max keeps waiting.
	maxPending = 100
	// maxMinutes is the longest that a job may take on GitHub's runners.
	maxMinutes = 360
)

// plan is a workflow's planner.
func (w *workflow) plan(e event, number int) (runPlan, error) {
	if !w.listens(e.name) {
		return runPlan{}, nil
	}
	if err := w.accepts(e); err != nil {
		return runPlan{}, err
	}
	s := w.scope(e, number)
	plan := runPlan{queueing: w.queueing(s, w.Concurrency)}
	for _, spec := range w.jobs {
		j := jobPlan{
			name:      spec.ID.Value,
			shouldRun: func(up upstream) bool { return s.after(up).holds(spec.If, up.progress) },
			terms: func(up upstream) (terms, error) {
				s := s.after(up)
				t := w.terms(s, spec)
				return t, s.err()
			},
			perform: func(m *machine, up upstream) (map[string]string, error) { return w.perform(m, s.after(up), spec) },
		}
		for _, need := range spec.Needs {
			j.needs = append(j.needs, w.Jobs[strings.ToLower(need.Value)].ID.Value)
		}
		plan.jobs = append(plan.jobs, j)
	}
	return plan, s.err()
}

func (w *workflow) terms(s scope, j *actionlint.Job) terms {
	t := terms{queueing: w.queueing(s, j.Concurrency), timeout: s.minutes(j.TimeoutMinutes)}
	if j.Environment != nil {
		t.environment = s.expand(j.Environment.Name)
	}
	return t
}

func (w *workflow) queueing(s scope, c *actionlint.Concurrency) queueing {
	if c == nil {
		return queueing{}
	}
	q := queueing{kind: "the group", group: strings.ToLower(s.expand(c.Group)), cancels: s.flag(c.CancelInProgress)}
	if w.longQueues[*c.Pos] {
		q.room = maxPending
	}
	if q.cancels && q.room > 0 {
		s.problems.add(c.CancelInProgress.Pos.Line, "GitHub does not allow queue: max with cancel-in-progress: true; remove one of them")
	}
	return q
}

// minutes returns 0 if there is no limit.
func (s scope) minutes(f *actionlint.Float) time.Duration {
	switch {
	case f == nil:
	case f.Expression != nil:
		s.problems.add(f.Pos.Line, "an expression in timeout-minutes is not modelled here; write a number")
	case f.Value > 0 && f.Value <= maxMinutes:
		return time.Duration(f.Value * float64(time.Minute))
	default:
		s.problems.add(f.Pos.Line, "the limit of timeout-minutes is %d; lower it", maxMinutes)
	}
	return 0
}

// scope returns what a run's expressions can see before any job has started.
func (w *workflow) scope(e event, number int) scope {
	id := strconv.Itoa(number)
	github := map[string]string{
		"event_name": e.name, "workflow": workflowFile, "run_id": id, "run_number": id, "run_attempt": "1",
		"sha": fmt.Sprintf("%.20x", sha256.Sum256([]byte(e.folder))),
		"ref": "refs/heads/main", "ref_name": "main", "head_ref": "", "base_ref": "",
		"actor": "alice", "repository": "shop/infrastructure", "token": "",
		"event.repository.default_branch": "main", "event.pull_request.number": "",
	}
	if w.Name != nil {
		github["workflow"] = w.Name.Value
	}
	if e.name == pullRequest {
		github["event.pull_request.number"], github["head_ref"], github["base_ref"] = id, filepath.Base(e.folder), "main"
		github["ref"], github["ref_name"] = "refs/pull/"+id+"/merge", id+"/merge"
	}
	s := scope{values: map[string]value{}, problems: new(problems)}
	s.define("github.", github)
	s.allow("secrets.", nil)
	s.allow("vars.", nil)
	for _, name := range []string{"event_name", "run_id", "sha", "ref", "ref_name", "head_ref", "base_ref", "actor", "repository"} {
		s.env = append(s.env, "GITHUB_"+strings.ToUpper(name)+"="+github[name])
	}
	for name, in := range w.inputs() {
		given, ok := e.inputs[name]
		if !ok && e.name == dispatch && in.Default != nil {
			given = in.Default.Value
		}
		s.values["inputs."+name], s.values["github.event.inputs."+name] = textValue(given), textValue(given)
		if in.Type == actionlint.WorkflowDispatchEventInputTypeBoolean && e.name == dispatch {
			s.values["inputs."+name] = boolValue(given == "true")
		}
	}
	return s
}

// after returns a job's own scope, which has the results of the jobs that it needs.
func (s scope) after(up upstream) scope {
	s = s.clone()
	s.problems = new(problems)
	for name, need := range up.needs {
		s.need(name, need)
	}
	return s
}

func (s *scope) need(name string, r result) {
	prefix := "needs." + strings.ToLower(name) + "."
	s.values[prefix+"result"] = textValue(conclusion(r.status))
	s.allow(prefix+"outputs.", r.outputs)
}

func (s scope) err() error { return errors.Join(*s.problems...) }

// conclusion is GitHub's word for how a job or a step ended.
func conclusion(s status) string {
	switch s {
	case succeeded:
		return "success"
	case failed, killed:
		return "failure"
	case skipped:
		return "skipped"
	default:
		return "cancelled"
	}
}
