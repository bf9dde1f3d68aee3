package grade

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

const keyedLab = `format: 1
id: keyed
title: Keyed
backends: [local, http]
tools: [terraform, tofu]
providers: {hashicorp/random: 3.7.2}
scenes:
  - id: first
    setup: [{in: A, run: terraform apply, until: prompt}]
    never: [{id: gone, why: It is needed., if: {file: {path: ruin}}}]
    steps:
      - {id: make, checks: {label: Made, file: {path: made}}, solution: {in: B, run: touch made}}
  - id: second
    steps:
      - {id: other, checks: {label: Other, file: {path: other}}, solution: {in: B, run: touch other}}
`

// keying is what a key is made from.
type keying struct {
	self    string
	config  engine.Config
	attempt engine.Attempt
}

// keyAfter returns the key of one attempt, after a change to the text of its lab
// and to the rest. The machine has no tool, and could not install one.
func keyAfter(t *testing.T, from, to string, change func(*keying)) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("XDG_CACHE_HOME", dir)
	noError(t, os.Mkdir(filepath.Join(dir, "files"), 0o700))
	for name, text := range map[string]string{
		"lab.yaml":      keyedLab,
		"lesson.md":     "# Keyed\n## Begin {#first}\nProse.\n### Make {#make}\n## Then {#second}\n### More {#other}\n",
		"files/main.tf": "# Empty\n",
	} {
		noError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.Replace(text, from, to, 1)), 0o600))
	}
	lab, err := labs.Open(dir)
	noError(t, err)
	k := keying{
		config:  engine.Config{Lab: lab, Target: labs.Target{Backend: "local", Tool: "terraform"}, Sandbox: true},
		attempt: engine.Attempt{Scene: "first", Actions: []labs.Action{{In: "B", Run: "touch made"}}},
	}
	if change != nil {
		change(&k)
	}
	lesson, err := content.Open(lab, k.config.Target)
	noError(t, err)
	l := (&Cache{self: k.self}).forLab(t.Context(), k.config, lesson)
	if l == nil {
		return ""
	}
	key, err := l.key(k.attempt)
	noError(t, err)
	return key
}

func TestTheKeyChangesWithAllThatDecidesAMark(t *testing.T) {
	base := keyAfter(t, "", "", nil)
	for from, to := range map[string]string{
		"3.7.2": "3.7.1", "until: prompt": "until: done", "path: ruin": "path: ruins", "It is needed": "Keep it",
		"label: Made": "label: Done", "path: made": "path: built", "# Empty": "# Bare", "## Begin": "## Start", "### Make": "### Build",
	} {
		if key := keyAfter(t, from, to, nil); key == base || key == "" {
			t.Errorf("with %q for %q, the key is %q", to, from, key)
		}
	}
	for name, change := range map[string]func(*keying){
		"labs":         func(k *keying) { k.self = "another" },
		"backend":      func(k *keying) { k.config.Target.Backend = "http" },
		"tool":         func(k *keying) { k.config.Target.Tool = "tofu" },
		"tool version": func(k *keying) { k.config.ToolVersion = "1.14.0" },
		"runtime":      func(k *keying) { k.config.Runtime = "container" },
		"action":       func(k *keying) { k.attempt.Actions[0].Run = "touch  made" },
		"claim":        func(k *keying) { k.attempt.Seen = []engine.Claim{{Step: "make", Points: 1}} },
		"help":         func(k *keying) { k.attempt.Shown = []string{"make"} },
		"edition":      func(k *keying) { k.attempt.Edition = "older" },
	} {
		if key := keyAfter(t, "", "", change); key == base || key == "" {
			t.Errorf("with another %s, the key is %q", name, key)
		}
	}
	for from, to := range map[string]string{"label: Other": "label: Else", "Prose.": "Words."} {
		if keyAfter(t, from, to, nil) != base {
			t.Errorf("%q for %q changed the key", to, from)
		}
	}
	if keyAfter(t, "", "", func(k *keying) { k.config.Sandbox = false }) != "" {
		t.Error("the cache is used with no sandbox")
	}
}

// Keys are made from JSON, so a field that JSON leaves out needs thought.
func TestTheKeyMissesNoField(t *testing.T) {
	accountedFor := []string{
		"labs.Action.When",  // Lab.For has applied it.
		"labs.Action.Until", // It is in Waits.
		"labs.Lab.Folder",   // What a scene uses of it is in Files.
		"labs.Lab.builtin",
	}
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(of reflect.Type) {
		if seen[of] {
			return
		}
		seen[of] = true
		switch of.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(of.Elem())
		case reflect.Struct:
			for i := range of.NumField() {
				field := of.Field(i)
				if field.Anonymous || field.IsExported() && field.Tag.Get("json") != "-" {
					visit(field.Type)
				} else if name := of.String() + "." + field.Name; !slices.Contains(accountedFor, name) {
					t.Errorf("%s is not in the cache's key; add it to sceneInputs if it can change a mark", name)
				}
			}
		}
	}
	visit(reflect.TypeFor[sceneInputs]())
	visit(reflect.TypeFor[engine.Attempt]())
}

func TestWhatIsKeptAndUsedAgain(t *testing.T) {
	earning := func(points int) engine.Replay {
		return engine.Replay{Status: engine.Status{Steps: []engine.StepStatus{{Points: points, Max: 2}}}}
	}
	printing := func(text string) engine.Replay {
		return engine.Replay{Transcripts: map[string]string{"A": text}}
	}
	for name, c := range map[string]struct {
		replay  engine.Replay
		id      string
		changed bool
		took    time.Duration
		tool    string
		hit     bool
	}{
		"full marks":                      {replay: earning(2), hit: true},
		"a loss that the learner saw":     {replay: earning(0), id: "x", hit: true},
		"a loss in an older file":         {replay: earning(0)},
		"a loss in a changed scene":       {replay: earning(0), id: "x", changed: true},
		"less than the learner saw":       {replay: engine.Replay{Differs: &engine.Difference{}}, id: "x"},
		"diverged or timed out":           {replay: engine.Replay{Status: earning(2).Status, Diverged: "still going"}, id: "x"},
		"longer than is now allowed":      {replay: earning(2), took: time.Hour},
		"another tool than was planned":   {replay: earning(2), tool: "1.9.0"},
		"a program that is still missing": {replay: printing("bash: terrafrom: command not found"), id: "x", hit: true},
		"a program that is there now":     {replay: printing("bash: ls: command not found"), id: "x"},
	} {
		l := &labCache{cache: &Cache{dir: t.TempDir()}, timeout: time.Minute}
		attempt := engine.Attempt{ID: c.id}
		l.put(attempt, c.replay, timedScene{Scene{Max: 2, Changed: c.changed}, c.took}, c.tool)
		if _, hit := l.get(attempt); hit != c.hit {
			t.Errorf("%s: a hit is %t", name, hit)
		}
	}
}
