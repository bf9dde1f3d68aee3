package labs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	sharing = `format: 1
id: demo
title: Demo
rules: rules.yaml
define:
  - &planned {label: A plan, ran: {command: plan}}
scenes:
  - id: one
    never: [keep]
    steps:
      - id: plan
        checks: [*planned]
        traps: [{name: rm, fails: keep, do: {in: A, run: rm terraform.tfstate}}]
`
	sharedFile = `- id: keep
  if: {state: {exists: false}}
  why: It is gone.
`
)

func loadSharing(lab, rules string) (*Lab, error) {
	return Load(fstest.MapFS{"lab.yaml": {Data: []byte(lab)}, "rules.yaml": {Data: []byte(rules)}}, "demo")
}

func TestASharedRuleIsAsIfWrittenInPlace(t *testing.T) {
	shared, err := loadSharing(sharing, sharedFile)
	if err != nil {
		t.Fatal(err)
	}
	inPlace, err := loadSharing(strings.Replace(sharing, "[keep]", "[{id: keep, if: {state: {exists: false}}, why: Other words.}]", 1), sharedFile)
	if err != nil {
		t.Fatal(err)
	}
	if shared.Version("one") != inPlace.Version("one") || shared.Edition("one") != inPlace.Edition("one") {
		t.Error("sharing a rule changed the scene's version")
	}
	if r := shared.Scenes[0].Never[0]; r.ID != "keep" || r.Why != "It is gone." {
		t.Errorf("the rule is %+v", r)
	}
}

func TestAMistakeInSharingIsReportedOnceWhereItIs(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"[keep]", "[keep, kep]", `demo/lab.yaml:9: rules.yaml has no rule "kep"; did you mean "keep"?`},
		{"[keep]", "[keep, {use: keep}]", `demo/lab.yaml:9: the id "keep" is already used`},
		{"rules: rules.yaml", "minutes: 1", `demo/lab.yaml:9: "keep" names a shared rule, and the lab has no file of them`},
		{"rules: rules.yaml", "rules: gone.yaml", "demo/lab.yaml:4: there is no file gone.yaml"},
		{"rules: rules.yaml", "rules: ../../rules.yaml", "demo/lab.yaml:4: rules must name a file beside lab.yaml or in the folder above"},
		{"rules: rules.yaml", "rules: /rules.yaml", "demo/lab.yaml:4: rules must name a file"},
		{"rules: rules.yaml", "rules: ../rules.yaml", "demo/lab.yaml:4: the lab was loaded without the folder above it"},
		{"exists: false", "of: shop", `demo/lab.yaml:9: the scene has no state "shop"`},
		{"exists: false", "exsts: false", `demo/rules.yaml:2: unknown key "exsts"`},
		{"  why: It is gone.\n", "", "demo/rules.yaml:1: a rule needs why"},
		{sharedFile, "", "demo/rules.yaml: the file is empty"},
		{sharedFile, "rules: []", "demo/rules.yaml:1: there is no list of rules here"},
		{sharedFile, sharedFile + "- keep", "demo/rules.yaml:4: a shared rule cannot use another"},
		{sharedFile, sharedFile + sharedFile, `demo/rules.yaml:4: the id "keep" is already used`},
		{sharedFile, strings.Repeat("#", maxFileSize+1), "demo/rules.yaml: larger than the limit of 1 MB"},
		{"scenes:", "  - {in: A}\nscenes:", "demo/lab.yaml:7: nothing can use this definition"},
		{"define:", "define:\n  - &planned text", "demo/lab.yaml:7: &planned is defined twice"},
		{"  - &planned", "  planned: &planned", "demo/lab.yaml:6: define must be a list"},
		{"label: A plan,", "lable: A plan,", `demo/lab.yaml:6: unknown key "lable" in checks`},
	} {
		_, err := loadSharing(strings.Replace(sharing, c.from, c.to, 1), strings.Replace(sharedFile, c.from, c.to, 1))
		if err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("with %.40q: got %v, want only %s", c.to, err, c.want)
		}
	}
}

func TestSharedRulesCannotBeALink(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "lab.yaml"), []byte(sharing), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("lab.yaml", filepath.Join(dir, "rules.yaml")); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "rules.yaml is a link") {
		t.Errorf("got %v", err)
	}
}
