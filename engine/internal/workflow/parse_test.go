package workflow

import (
	"strings"
	"testing"

	"github.com/rhysd/actionlint"
)

func mustParse(t *testing.T, text string) *workflow {
	t.Helper()
	w, err := parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestRefusesByNameAndLine(t *testing.T) {
	const start = "on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n      - run: ls\n"
	for text, want := range map[string]string{
		"": "workflow is empty",
		start + "      - uses: actions/github-script@v7":                            `:7: the action "actions/github-script@v7" is not modelled`,
		start + "      - {uses: actions/checkout@v4, with: {ref: x}}":               `:7: the input "ref" of actions/checkout`,
		start + "        shell: pwsh":                                               `:7: the shell "pwsh" is not modelled`,
		start + "defaults: {run: {shell: sh}}":                                      `:7: the shell "sh" is not modelled`,
		start + "    strategy: {matrix: {a: [1]}}":                                  `:7: "strategy" is not modelled`,
		start + "    container: alpine":                                             `:7: "container" is not modelled`,
		start + "    timeout-minutes: 361":                                          ":7: the limit of timeout-minutes is 360",
		start + "concurency: x":                                                     `:7: unexpected key "concurency"`,
		start + "concurrency: {group: g, queu: max}":                                `"group", "queue"`,
		start + "concurrency: {group: g, queue: 5}":                                 `:7: queue cannot be "5"`,
		start + "    concurrency: {group: g, queue: max, cancel-in-progress: true}": ":7: GitHub does not allow queue: max",
		start + "    queue: max":                                                    `:7: unexpected key "queue"`,
		start + "    if: github.event.label == 'x'":                                 ":7: github.event.label is not modelled",
		start + "    if: needs.b.result == 'success'":                               ":7: needs.b.result is not modelled",
		start + "        if: steps.later.outcome":                                   ":7: steps.later.outcome is not modelled",
		start + "        if: hashFiles('x')":                                        ":7: hashFiles() is not modelled",
		start + "      - run: echo ${{ always() }}":                                 ":7: always() is not modelled",
		start + "    if: ${{ true }} && false":                                      ":7: this if has text after",
		start + "      - run: echo ${{ true || matrix.OS }}":                        ":7: matrix.os is not modelled",
		start + "      - run: echo ${{ inputs.undeclared }}":                        ":7: inputs.undeclared is not modelled",
		start + "concurrency: a-${{ github.ref":                                     ":7: ",
		start + "    needs: b":                                                      `:7: job "a" needs "b"`,
		start + "    needs: a":                                                      `:7: job "a" needs "a"`,
		strings.Replace(start, "push", "[push, release]", 1):                        `:1: the event "release"`,
		strings.Replace(start, "push", "{push: {tags: v1}}", 1):                     `:1: "tags" is not modelled`,
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestExpressions(t *testing.T) {
	w := mustParse(t, "name: shop\non: {workflow_dispatch: {inputs: {ID: {}, size: {default: small}, dry: {type: boolean, default: false}}}}\njobs: {a: {runs-on: x, steps: [run: ls]}}")
	s := w.scope(event{name: dispatch, inputs: map[string]string{"id": "$(é) ${{ github.ref }}"}}, 7)
	for text, want := range map[string]string{
		"${{ github.workflow }}-${{github.ref}}-${{ github.run_id }}":             "shop-refs/heads/main-7",
		"é '${{ inputs.Id }}' é":                                                  "é '$(é) ${{ github.ref }}' é",
		"${{ !inputs.dry }} ${{ !github.event.inputs.dry }}":                      "true false",
		"${{ '2' == 2 }} ${{ 'true' == true }} ${{ secrets.A == null }}":          "true false true",
		"${{ startsWith(github.ref, 'REFS/heads/') }} ${{ endsWith('ab', 'a') }}": "true false",
		"${{ github.event.inputs.size }}":                                         "small",
		"${{ github.head_ref || github.ref_name }}":                               "main",
		"${{ github.event_name == 'WORKFLOW_DISPATCH' && 'a}}' }}":                "a}}",
		"${{ github.event_name != 'push' && !'false' }}":                          "false",
	} {
		if got := s.expand(&actionlint.String{Value: text, Pos: &actionlint.Pos{}}); got != want || len(*s.problems) > 0 {
			t.Errorf("%s is %q, want %q (%v)", text, got, want, *s.problems)
		}
	}
}

func TestBadScenarios(t *testing.T) {
	for text, want := range map[string]string{
		"# title\njump":                      "s:2: write push FOLDER",
		"push":                               "s:1: write push FOLDER",
		"push a\nkill 2":                     "s:2: give kill the number",
		"workflow_dispatch a id":             `s:1: "id" is not INPUT=VALUE`,
		"push a":                             "starts no manual run",
		strings.Repeat("wait\n", maxLines+1): "the limit is",
	} {
		if _, err := parseScenario("s", text, map[string]string{"id": "1"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}
