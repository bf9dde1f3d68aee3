package checks

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"
)

func TestEveryCodeIsDistinctAndHasASentence(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	declaration, seen := regexp.MustCompile(`\w +Code = "([\w.]+)"`), map[Code]bool{}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range declaration.FindAllSubmatch(source, -1) {
			code := Code(m[1])
			if seen[code] || sentence(code, Values{}) == string(code) {
				t.Errorf("%s is declared twice, or has no case in sentence.go", code)
			}
			seen[code] = true
		}
	}
	if !seen[lockStatus] {
		t.Errorf("the search found only %v", seen)
	}
}

func TestEveryFieldOfAConditionIsAKind(t *testing.T) {
	untried := map[string]bool{"ran": true, "running": true, "request": true}
	for field := range reflect.TypeFor[Condition]().Fields() {
		var c Condition
		reflect.ValueOf(&c).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		if v := c.Test(Facts{}, 0); c.Kind() == "" || v.Passed != (v.Code == "") || v.Untried() != untried[c.Kind()] {
			t.Errorf("%s has the kind %q, and in an empty world gives %+v", field.Name, c.Kind(), v)
		}
	}
	if two := (Condition{Lock: &LockIs{}, File: &FileIs{}}); two.Kind() != "" || two.Test(Facts{}, 0).Code != notOneKind {
		t.Error("a condition with two kinds was taken")
	}
}
