package workflow

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	lockBehavior = "lockBehavior"
	sequential   = "sequential"
	runLatest    = "runLatest"
	// exclusiveLock is the one key of an environment in environmentsFile.
	exclusiveLock = "exclusive-lock"
)

// pipeline is an Azure Pipelines file that keeps within the model.
type pipeline struct {
	// onPush is set if a push to main starts a run.
	onPush bool
	// stages has each stage after those that it depends on.
	stages []stage
}

// stage is a stage with its one job. Azure gives a lock to a whole stage, so this
// is what the scheduler calls a job.
type stage struct {
	name      string
	dependsOn []string
	condition *yaml.Node
	queueing  queueing
	// variables are the pipeline's, the stage's and the job's, by lower-case name.
	variables map[string]string
	steps     []pipelineStep
}

// pipelineStep is a script or, without one, a checkout.
type pipelineStep struct {
	script, folder, condition *yaml.Node
	env                       map[string]*yaml.Node
	continueOnError           bool
}

// pipelineReader builds a pipeline.
type pipelineReader struct {
	document
	pipeline
	// locked says whether each environment, by lower-case name, has an exclusive lock.
	locked map[string]bool
}

func parsePipeline(text, environments []byte) (*pipeline, error) {
	p := new(problems)
	r := pipelineReader{document: document{pipelineFile, p}, locked: readEnvironments(document{environmentsFile, p}, environments)}
	root := r.top(text)
	top := r.fields(root, "name", "trigger", "pr", "pool", "variables", lockBehavior, "stages", "jobs", "steps")
	if len(*p) > 0 {
		return nil, errors.Join(*p...)
	}
	r.onPush = r.triggers(top["trigger"])
	behavior := r.choice(top, lockBehavior, sequential, runLatest)
	variables := r.variables(nil, top["variables"])
	stages := r.list(top["stages"])
	switch {
	case len(slices.DeleteFunc([]string{"stages", "jobs", "steps"}, func(key string) bool { return isEmpty(top[key]) })) != 1:
		r.refuse(root, "a pipeline needs exactly one of stages, jobs and steps")
	case len(stages) > maxJobs:
		r.refuse(stages[maxJobs], "the limit is %d stages; remove some", maxJobs)
	case !isEmpty(top["steps"]):
		r.add(root, stage{name: "job", variables: variables, steps: r.steps(top["steps"], true)}, "")
	case !isEmpty(top["jobs"]):
		s := stage{variables: variables}
		r.job(&s, root, top["jobs"])
		r.add(root, s, behavior)
	case len(stages) == 0:
		r.refuse(top["stages"], "there are no stages; add one")
	default:
		for _, n := range stages {
			r.stage(n, variables, behavior)
		}
	}
	if len(*p) > 0 {
		return nil, errors.Join(*p...)
	}
	return &r.pipeline, nil
}

func readEnvironments(d document, text []byte) map[string]bool {
	locked := map[string]bool{}
	for _, pair := range d.pairs(d.top(text)) {
		checks := d.fields(pair[1], exclusiveLock)
		on := false
		if n := checks[exclusiveLock]; n != nil && (d.text(n) == "" || n.Decode(&on) != nil) {
			d.refuse(n, "%s cannot be %.40q; write true or false", exclusiveLock, n.Value)
		}
		locked[strings.ToLower(pair[0].Value)] = on
	}
	return locked
}

// triggers reports whether a push to main starts a run. With no trigger, a push to any branch does.
func (r *pipelineReader) triggers(n *yaml.Node) bool {
	hasMain := func(patterns *yaml.Node) bool {
		return slices.ContainsFunc(r.texts(patterns), func(pattern string) bool {
			matched, _ := path.Match(strings.TrimPrefix(pattern, "refs/heads/"), "main")
			return matched
		})
	}
	if isEmpty(n) || n.Kind != yaml.MappingNode {
		return isEmpty(n) || hasMain(n)
	}
	branches := r.fields(r.fields(n, "branches")["branches"], "include", "exclude")
	included, excluded := branches["include"] == nil || hasMain(branches["include"]), hasMain(branches["exclude"])
	return included && !excluded
}

// variables returns the outer ones with those of n, which is a mapping or a list.
func (r *pipelineReader) variables(outer map[string]string, n *yaml.Node) map[string]string {
	all := map[string]string{}
	maps.Copy(all, outer)
	set := func(name, value *yaml.Node) {
		all[strings.ToLower(r.text(name))] = r.text(value)
		if value != nil && macro.MatchString(value.Value) {
			r.refuse(value, "$(NAME) in a variable is not modelled here; write the value out")
		}
	}
	if n != nil && n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			f := r.fields(item, "name", "value")
			if len(f) > 0 && isEmpty(f["name"]) {
				r.refuse(item, "this variable has no name; add one")
			}
			set(f["name"], f["value"])
		}
		return all
	}
	for _, pair := range r.pairs(n) {
		set(pair[0], pair[1])
	}
	return all
}

func (r *pipelineReader) stage(n *yaml.Node, variables map[string]string, behavior string) {
	f := r.fields(n, "stage", "displayName", "pool", "dependsOn", "condition", "variables", lockBehavior, "jobs")
	s := stage{name: r.text(f["stage"]), condition: f["condition"], variables: r.variables(variables, f["variables"])}
	if s.name == "" || r.stageNamed(s.name) != "" {
		r.refuse(n, "each stage needs a name of its own; write stage: NAME")
	}
	if f["dependsOn"] == nil && len(r.stages) > 0 {
		s.dependsOn = []string{r.stages[len(r.stages)-1].name}
	}
	for _, name := range r.texts(f["dependsOn"]) {
		if s.dependsOn = append(s.dependsOn, r.stageNamed(name)); r.stageNamed(name) == "" {
			r.refuse(f["dependsOn"], "there is no stage %q above this one; correct dependsOn, or move the stage", name)
		}
	}
	own := r.choice(f, lockBehavior, sequential, runLatest)
	if own != "" {
		// An environment's lock replaces this one, as it already admits one run at a time.
		s.queueing = queueing{kind: "the lock on the stage", group: s.name}
	}
	r.job(&s, n, f["jobs"])
	r.add(n, s, cmp.Or(own, behavior))
}

// stageNamed returns an earlier stage's own spelling of its name, or "".
func (r *pipelineReader) stageNamed(name string) string {
	for _, s := range r.stages {
		if strings.EqualFold(s.name, name) {
			return s.name
		}
	}
	return ""
}

// add completes a stage, and refuses what would fail in a run of it.
func (r *pipelineReader) add(n *yaml.Node, s stage, behavior string) {
	if behavior == sequential {
		s.queueing.room = math.MaxInt
	}
	for _, other := range r.stages {
		if s.queueing.group != "" && other.queueing.group == s.queueing.group && other.queueing.room != s.queueing.room {
			r.refuse(n, "the stages %s and %s share a lock and differ in %s, which is not modelled here; give them the same", other.name, s.name, lockBehavior)
		}
	}
	v := s.values(event{}, 0, "")
	v.document = r.document
	v.holds(s.condition, progress{})
	for _, st := range s.steps {
		v.holds(st.condition, progress{})
		v.command(st)
	}
	r.stages = append(r.stages, s)
}

// job reads the only job of a stage, or of a pipeline that names no stage.
func (r *pipelineReader) job(s *stage, owner, list *yaml.Node) {
	jobs := r.list(list)
	if len(jobs) == 0 {
		r.refuse(owner, "there is no job here; add one under jobs")
		return
	}
	if len(jobs) > 1 {
		r.refuse(jobs[1], "a second job in a stage is not modelled here; give it a stage of its own")
	}
	n := jobs[0]
	if key, _ := entry(n, "deployment"); key == nil {
		f := r.fields(n, "job", "displayName", "pool", "variables", "steps")
		s.name, s.variables = cmp.Or(s.name, r.text(f["job"]), "job"), r.variables(s.variables, f["variables"])
		s.steps = r.steps(cmp.Or(f["steps"], missingFrom(n)), true)
		return
	}
	f := r.fields(n, "deployment", "displayName", "pool", "variables", "environment", "strategy")
	s.name, s.variables = cmp.Or(s.name, r.text(f["deployment"]), "job"), r.variables(s.variables, f["variables"])
	if name := r.environment(cmp.Or(f["environment"], missingFrom(n))); r.locked[name] {
		s.queueing = queueing{kind: "the exclusive lock on", group: "the environment " + name}
	}
	inner := f["strategy"]
	for _, key := range []string{"runOnce", "deploy", "steps"} {
		inner = r.fields(inner, key)[key]
	}
	s.steps = r.steps(cmp.Or(inner, missingFrom(n)), false)
}

// missingFrom stands for a required key that n lacks, so that the problem has a line.
func missingFrom(n *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: n.Line}
}

func (r *pipelineReader) environment(n *yaml.Node) string {
	named := n
	if n.Kind == yaml.MappingNode {
		named = r.fields(n, "name")["name"]
	}
	name := strings.ToLower(r.text(named))
	if _, exists := r.locked[name]; name == "" {
		r.refuse(n, "a deployment job needs an environment; add environment: NAME")
	} else if !exists {
		r.refuse(n, "%s has no environment %q; correct the name, or add it there", environmentsFile, name)
	}
	return name
}

// steps reads a job's steps. If implied is set and none of them is a checkout, it adds one at the start.
func (r *pipelineReader) steps(list *yaml.Node, implied bool) (steps []pipelineStep) {
	items, checkouts := r.list(list), 0
	if len(items) == 0 {
		r.refuse(list, "this job has no steps; in a deployment job they go under strategy, runOnce, deploy")
	}
	for _, n := range items {
		if key, _ := entry(n, "download"); key != nil {
			r.choice(r.fields(n, "download", "displayName"), "download", "none")
		} else if key, _ := entry(n, "checkout"); key == nil {
			steps = append(steps, r.script(n))
		} else if checkouts++; checkouts > 1 {
			r.refuse(n, "a second checkout is not modelled here; remove it")
		} else if r.choice(r.fields(n, "checkout", "displayName", "clean", "fetchDepth", "persistCredentials"), "checkout", "self", "none") == "self" {
			steps = append(steps, pipelineStep{})
		}
	}
	if implied && checkouts == 0 {
		steps = slices.Insert(steps, 0, pipelineStep{})
	}
	return steps
}

func (r *pipelineReader) script(n *yaml.Node) pipelineStep {
	if key, task := entry(n, "task"); key != nil {
		r.refuse(key, "the task %q is not modelled here; Terraform is installed, so run it in a script step", task.Value)
		return pipelineStep{}
	}
	f := r.fields(n, "script", "bash", "name", "displayName", "condition", "env", "workingDirectory", "continueOnError")
	if isEmpty(f["script"]) == isEmpty(f["bash"]) {
		r.refuse(n, "a step needs exactly one of script, bash and checkout")
	}
	st := pipelineStep{
		script: cmp.Or(f["script"], f["bash"]), folder: f["workingDirectory"], condition: f["condition"],
		env: map[string]*yaml.Node{}, continueOnError: r.flag(f, "continueOnError"),
	}
	if strings.Contains(r.text(st.script), "##vso[") {
		r.refuse(st.script, "the logging command ##vso is not modelled here; remove it")
	}
	for _, pair := range r.pairs(f["env"]) {
		st.env[pair[0].Value] = pair[1]
	}
	return st
}
