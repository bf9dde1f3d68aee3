package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"
	"go.yaml.in/yaml/v3"
)

const maxJobs = 20

// workflow is a workflow that keeps within the model.
type workflow struct {
	*actionlint.Workflow
	// jobs has each job after those that it needs.
	jobs []*actionlint.Job
	// longQueues has the place of each concurrency key with queue: max.
	longQueues map[actionlint.Pos]bool
}

// shape says which keys a mapping may have. "*" is any key, and nil any value.
type shape map[string]shape

func model() shape {
	// keys returns s with more keys, which take any value.
	keys := func(s shape, names ...string) shape {
		for _, name := range names {
			s[name] = nil
		}
		return s
	}
	concurrency := keys(shape{}, "group", "cancel-in-progress", "queue")
	input := keys(shape{}, "description", "required", "default", "type", "options")
	step := keys(shape{}, "name", "id", "if", "env", "run", "shell", "working-directory", "uses", "with", "continue-on-error", "timeout-minutes")
	job := keys(shape{"concurrency": concurrency, "environment": keys(shape{}, "name", "url"), "steps": step},
		"name", "runs-on", "needs", "if", "env", "permissions", "defaults", "timeout-minutes", "outputs")
	filters := keys(shape{}, "branches", "paths", "paths-ignore", "types")
	on := shape{push: filters, pullRequest: filters, dispatch: {"inputs": {"*": input}}}
	return keys(shape{"on": on, "concurrency": concurrency, "jobs": {"*": job}}, "name", "run-name", "env", "permissions", "defaults")
}

// add reports a problem in the workflow.
func (p *problems) add(line int, format string, args ...any) {
	p.addIn(workflowFile, line, format, args...)
}

func parse(text []byte) (*workflow, error) {
	var p problems
	root := p.loadYAML(workflowFile, text)
	// Aliases are refused first, since actionlint would follow a cycle of them for ever.
	if p.checkShape(root, nil); len(p) > 0 {
		return nil, errors.Join(p...)
	}
	tree, errs := actionlint.Parse(text)
	w := &workflow{Workflow: tree, longQueues: map[actionlint.Pos]bool{}}
	queueKeys := p.queues(w, root)
	for _, e := range errs {
		if !slices.Contains(queueKeys, actionlint.Pos{Line: e.Line, Col: e.Column}) {
			p.add(e.Line, "%s", strings.Replace(e.Message, `"cancel-in-progress", "group"`, `"cancel-in-progress", "group", "queue"`, 1))
		}
	}
	if len(p) > 0 {
		return nil, errors.Join(p...)
	}
	if p.checkShape(root, model()); len(p) > 0 {
		return nil, errors.Join(p...)
	}
	p.order(w)
	p.expressions(w)
	if len(p) > 0 {
		return nil, errors.Join(p...)
	}
	return w, nil
}

// queues reads each concurrency block's queue, and returns where those keys are.
// actionlint does not know the key, and reports it as unexpected.
func (p *problems) queues(w *workflow, root *yaml.Node) (keys []actionlint.Pos) {
	owners := slices.Clone(root.Content)
	for _, top := range root.Content {
		if _, jobs := entry(top, "jobs"); jobs != nil {
			owners = append(owners, jobs.Content...)
		}
	}
	for _, owner := range owners {
		concurrency, block := entry(owner, "concurrency")
		key, queue := entry(block, "queue")
		if key == nil {
			continue
		}
		if queue.Value != "max" && queue.Value != "single" {
			p.add(queue.Line, "queue cannot be %q; write max or single", queue.Value)
		}
		w.longQueues[actionlint.Pos{Line: concurrency.Line, Col: concurrency.Column}] = queue.Value == "max"
		keys = append(keys, actionlint.Pos{Line: key.Line, Col: key.Column})
	}
	return keys
}

// entry returns nils unless n is a mapping with that key.
func entry(n *yaml.Node, name string) (key, value *yaml.Node) {
	if n != nil && n.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(n.Content, 2) {
			if pair[0].Value == name {
				return pair[0], pair[1]
			}
		}
	}
	return nil, nil
}

// checkShape reports the keys that s does not allow, and any YAML alias.
func (p *problems) checkShape(n *yaml.Node, s shape) {
	switch {
	case n.Kind == yaml.AliasNode:
		p.add(n.Line, "the alias *%s is not modelled here; write its value out", n.Value)
	case n.Kind != yaml.MappingNode || s == nil:
		for _, child := range n.Content {
			p.checkShape(child, s)
		}
	default:
		for pair := range slices.Chunk(n.Content, 2) {
			key := pair[0]
			inner, known := s[key.Value]
			if !known {
				inner, known = s["*"]
			}
			if known {
				p.checkShape(pair[1], inner)
			} else {
				p.add(key.Line, "%q is not modelled here; use only %s", key.Value, strings.Join(slices.Sorted(maps.Keys(s)), ", "))
			}
		}
	}
}

// order fills w.jobs, with each job after those that it needs.
func (p *problems) order(w *workflow) {
	left := slices.SortedFunc(maps.Values(w.Jobs), func(a, b *actionlint.Job) int {
		return cmp.Or(a.Pos.Line-b.Pos.Line, a.Pos.Col-b.Pos.Col)
	})
	if len(left) > maxJobs {
		p.add(left[maxJobs].Pos.Line, "the limit is %d jobs; remove some", maxJobs)
		return
	}
	unplaced := func(need *actionlint.String) bool {
		return !slices.Contains(w.jobs, w.Jobs[strings.ToLower(need.Value)])
	}
	for len(left) > 0 {
		i := slices.IndexFunc(left, func(j *actionlint.Job) bool { return !slices.ContainsFunc(j.Needs, unplaced) })
		if i < 0 {
			need := left[0].Needs[slices.IndexFunc(left[0].Needs, unplaced)]
			p.add(need.Pos.Line, "job %q needs %q, which does not exist or can never start; correct needs", left[0].ID.Value, need.Value)
			return
		}
		w.jobs = append(w.jobs, left[i])
		left = slices.Delete(left, i, i+1)
	}
}

// expressions evaluates every expression once, so that a name that is not
// modelled is refused before anything runs.
func (p *problems) expressions(w *workflow) {
	for _, e := range w.On {
		if name := e.EventName(); name != push && name != pullRequest && name != dispatch {
			line := 1
			if hook, ok := e.(*actionlint.WebhookEvent); ok {
				line = hook.Pos.Line
			}
			p.add(line, "the event %q is not modelled here; use only %s, %s, %s", name, push, pullRequest, dispatch)
		}
	}
	s := w.scope(event{}, 0)
	s.problems = p
	w.queueing(s, w.Concurrency)
	for _, j := range w.jobs {
		w.tryJob(s.clone(), j)
	}
}

// tryJob evaluates what a run of the job would.
func (w *workflow) tryJob(s scope, j *actionlint.Job) {
	for _, need := range j.Needs {
		s.need(need.Value, result{})
	}
	s.holds(j.If, progress{})
	w.terms(s, j)
	s.onMachine("", "")
	s = s.with(w.Env).with(j.Env)
	for _, st := range j.Steps {
		inStep := s.with(st.Env)
		inStep.holds(st.If, progress{})
		inStep.flag(st.ContinueOnError)
		if use, ok := st.Exec.(*actionlint.ExecAction); ok {
			inStep.inputs(use)
		} else {
			inStep.command(st, []*actionlint.Defaults{w.Defaults, j.Defaults})
		}
		s.ran(st, skipped, skipped, nil)
	}
	s.outputs(j)
}

func (w *workflow) listens(name string) bool {
	return slices.ContainsFunc(w.On, func(e actionlint.Event) bool { return e.EventName() == name })
}

// inputs returns the declared inputs, by their names in lower case.
func (w *workflow) inputs() map[string]*actionlint.DispatchInput {
	for _, e := range w.On {
		if d, ok := e.(*actionlint.WorkflowDispatchEvent); ok {
			return d.Inputs
		}
	}
	return nil
}

// accepts refuses a manual run whose inputs are not the declared ones.
func (w *workflow) accepts(e event) error {
	if e.name != dispatch {
		return nil
	}
	for name := range e.inputs {
		if w.inputs()[name] == nil {
			return fmt.Errorf("%s has no input %q; declare it under on.%s.inputs, or leave it out", workflowFile, name, dispatch)
		}
	}
	for name, in := range w.inputs() {
		if in.Required != nil && in.Required.Value && in.Default == nil && e.inputs[name] == "" {
			return fmt.Errorf("the input %s is required; add %s=VALUE to the command", name, name)
		}
	}
	return nil
}
