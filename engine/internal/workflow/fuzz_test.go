package workflow

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rhysd/actionlint"
)

// These only parse and evaluate. No step or scenario is run.

func FuzzWorkflow(f *testing.F) {
	paths, _ := filepath.Glob("../../../labs/pipeline/*/" + workflowFile)
	if len(paths) == 0 {
		f.Fatal("the pipeline lab has no workflows")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	// Each @ stands for a value, which is in turn left empty or given another shape.
	shape := strings.Split("{name: @, on: {push: @, workflow_dispatch: {inputs: {a: @, b: {default: @, required: @}}}}, env: {A: @}, concurrency: @, "+
		"jobs: {a: {runs-on: @, if: @, needs: @, env: @, concurrency: {group: @, cancel-in-progress: @}, steps: [@, {if: @, run: @}]}, b: @, "+
		"c: {runs-on: x, environment: @, defaults: @, timeout-minutes: @, outputs: {a: @}, concurrency: {group: x, queue: @}, "+
		"steps: [{id: @, uses: @, with: {a: @}, continue-on-error: @}, {run: x, shell: @, working-directory: @}]}}}", "@")
	sound := []string{"x", "{}", "{}", "x", "true", "x", "x", "x", "true", "b", "{B: x}", "x", "true", "{run: x}", "true", "x", "{runs-on: x, steps: [run: x]}",
		"x", "{run: {shell: bash}}", "1", "x", "max", "x", "azure/login@v2", "x", "true", "bash", "x", ""}
	for i := range sound {
		for _, odd := range []string{"", "''", "{}", "[]", "[[]]", "{run: }", "{name: x}", "'${{ true }}'", "!!binary x"} {
			text := ""
			for j, value := range slices.Replace(slices.Clone(sound), i, i+1, odd) {
				text += shape[j] + value
			}
			f.Add([]byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		w, err := parse(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), workflowFile+":") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		if len(w.jobs) != len(w.Jobs) {
			t.Errorf("%d of %d jobs are in order", len(w.jobs), len(w.Jobs))
		}
		for _, name := range []string{push, pullRequest, dispatch} {
			s := w.scope(event{name: name, folder: "a"}, 1)
			for _, j := range w.jobs {
				w.tryJob(s.clone(), j)
			}
			// Only these depend on the values that an event brings.
			*s.problems = slices.DeleteFunc(*s.problems, func(err error) bool {
				return strings.Contains(err.Error(), "queue: max") || strings.Contains(err.Error(), "once its expressions are filled in")
			})
			if len(*s.problems) > 0 {
				t.Errorf("it was accepted, and fails on %s: %v", name, *s.problems)
			}
		}
	})
}

func FuzzPipeline(f *testing.F) {
	text, err := os.ReadFile("../../../labs/pipeline/files-azure/" + pipelineFile)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(text, []byte("production: {exclusive-lock: true}"))
	// Each value in turn is left empty or given another shape.
	sound := "{trigger: {branches: {include: [main]}}, lockBehavior: sequential, variables: [{name: a, value: b}], stages: [" +
		"{stage: a, condition: always(), jobs: [{job: j, variables: {c: d}, steps: [{checkout: self}, {bash: $(a), env: {A: b}, workingDirectory: c}]}]}, " +
		"{stage: b, dependsOn: a, jobs: [{deployment: d, environment: {name: open}, strategy: {runOnce: {deploy: {steps: [{script: ls}]}}}}]}]}"
	f.Add([]byte(sound), []byte(twoEnvironments))
	for _, at := range regexp.MustCompile(`: [^{\[,}]+`).FindAllStringIndex(sound, -1) {
		for _, odd := range []string{"", "''", "{}", "[]", "[[]]", "{name: }", "'${{ a }}'", "!!binary x"} {
			f.Add([]byte(sound[:at[0]]+": "+odd+sound[at[1]:]), []byte(twoEnvironments))
		}
	}
	f.Fuzz(func(t *testing.T, text, environments []byte) {
		p, err := parsePipeline(text, environments)
		if err != nil {
			if !strings.HasPrefix(err.Error(), pipelineFile+":") && !strings.HasPrefix(err.Error(), environmentsFile+":") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		plan, err := p.plan(event{name: dispatch}, 1)
		if err != nil || len(plan.jobs) == 0 || len(plan.jobs) > maxJobs {
			t.Fatalf("it was accepted, and plans %d jobs: %v", len(plan.jobs), err)
		}
		for i, j := range plan.jobs {
			j.shouldRun(upstream{})
			for _, need := range j.needs {
				if !slices.ContainsFunc(plan.jobs[:i], func(earlier jobPlan) bool { return earlier.name == need }) {
					t.Errorf("%s needs %q, which does not come before it", j.name, need)
				}
			}
		}
	})
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{"github.ref == 'a' || !true", "'it''s }} é'", "a[0].*", "${{", "(('x')) && ''"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		expand := func(source string) (string, bool) {
			s := scope{values: map[string]value{"inputs.id": textValue(text), "github.ref": textValue("main")}, problems: new(problems)}
			return s.expand(&actionlint.String{Value: source, Pos: &actionlint.Pos{}}), len(*s.problems) == 0
		}
		if got, _ := expand("${{ inputs.id }}"); got != text {
			t.Errorf("an input became %q", got)
		}
		if got, ok := expand("${{ '" + strings.ReplaceAll(text, "'", "''") + "' }}"); got != text && (ok || utf8.ValidString(text) && !strings.Contains(text, "\x00")) {
			t.Errorf("a quoted text became %q", got)
		}
		plain, valid := expand("${{ " + text + " }}")
		if got, ok := expand("${{ (" + text + ") }}"); valid && ok && got != plain && !strings.Contains(text, "}}") {
			t.Errorf("brackets made %q of %q", got, plain)
		}
	})
}

func FuzzScenario(f *testing.F) {
	f.Add("# x\npush a\nworkflow_dispatch b id=1\nlaptop a ls -l\nshell ls\nkill 2\nwait\n")
	f.Fuzz(func(t *testing.T, text string) {
		events, err := parseScenario("s", text, nil)
		spaced, errSpaced := parseScenario("s", strings.ReplaceAll(text, " ", "\t\u00a0 "), nil)
		if (err == nil) != (errSpaced == nil) || len(spaced) != len(events) || len(events) > maxLines {
			t.Fatalf("got %v, %v, and with more spaces %v, %v", events, err, spaced, errSpaced)
		}
		for i, e := range events {
			if e.name == verbKill && (e.run < 1 || e.run > i) || e.folder != spaced[i].folder && e.name != verbKill {
				t.Errorf("got %+v", e)
			}
		}
	})
}
