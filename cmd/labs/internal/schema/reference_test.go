package schema

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/labs"
)

const (
	root          = "../../../../"
	referencePage = root + "docs/format.md"
)

var (
	update = flag.Bool("update", false, "rewrite the tables of keys in docs/format.md")

	headingOrTable = regexp.MustCompile(`(?m)^#+ (.+)$|^<!-- keys of (\w+) -->\n(?s:.*?)<!-- end of keys -->$`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// structs returns t and every struct beneath it, by name.
func structs(t reflect.Type, found map[string]reflect.Type) map[string]reflect.Type {
	found[t.Name()] = t
	for _, k := range keysOf(t) {
		if k.value.Kind() == reflect.Struct {
			structs(k.value, found)
		}
	}
	return found
}

// links holds, for each struct, a link to the heading above its table.
type links map[string]string

func (l links) table(t reflect.Type) string {
	rows, after := "| Key | Value | Meaning |\n|---|---|---|\n", ""
	keys := keysOf(t)
	if condition := reflect.TypeFor[checks.Condition](); isCondition(t) && t != condition {
		keys = slices.DeleteFunc(keys, func(k key) bool {
			return slices.ContainsFunc(keysOf(condition), func(kind key) bool { return kind.name == k.name })
		})
		after = "\nBeside these, it has the one key of a " + l[condition.Name()] + ".\n"
	}
	for _, k := range keys {
		name := "`" + k.name + "`"
		if k.short {
			after = "\nIt may be written as just its " + name + ".\n"
		}
		if k.required {
			name = "**" + name + "**"
		}
		rows += fmt.Sprintf("| %s | %s | %s |\n", name, l.value(k), strings.ReplaceAll(k.doc, "|", `\|`))
	}
	return rows + after
}

func (l links) value(k key) string {
	text := map[reflect.Kind]string{
		reflect.String: "text", reflect.Int: "number", reflect.Bool: "`true`, `false`",
		reflect.Map: "names with texts", reflect.Struct: l[k.value.Name()],
	}[k.value.Kind()]
	if k.enum != nil {
		text = "`" + strings.Join(k.enum, "`, `") + "`"
	}
	if k.anchors {
		text = "[definitions](#definitions)"
	}
	if k.list {
		return "list of " + text
	}
	return text
}

func TestTheReferenceHasEveryKey(t *testing.T) {
	page, all := read(t, referencePage), structs(reflect.TypeFor[labs.Lab](), map[string]reflect.Type{})
	l, heading := links{}, ""
	for _, m := range headingOrTable.FindAllStringSubmatch(page, -1) {
		switch {
		case m[1] != "":
			heading = m[1]
		case all[m[2]] == nil:
			t.Fatalf("the format has no %s; remove its table", m[2])
		default:
			l[m[2]] = fmt.Sprintf("[%s](#%s)", heading, anchor(heading))
		}
	}
	for name, s := range all {
		if l[name] == "" {
			t.Errorf("add a heading, and under it the lines <!-- keys of %s --> and <!-- end of keys -->", name)
		}
		for _, k := range keysOf(s) {
			if k.doc == "" {
				t.Errorf("%s of %s has no doc tag", k.name, name)
			}
		}
	}
	want := headingOrTable.ReplaceAllStringFunc(page, func(text string) string {
		name := headingOrTable.FindStringSubmatch(text)[2]
		if name == "" {
			return text
		}
		return "<!-- keys of " + name + " -->\n" + l.table(all[name]) + "<!-- end of keys -->"
	})
	if *update {
		if err := os.WriteFile(referencePage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(page, want); diff != "" {
		t.Errorf("docs/format.md differs from the struct tags; run: go test ./cmd/labs/internal/schema -update\n%s", diff)
	}
}

func anchor(heading string) string {
	return strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(heading))
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range []string{"format.md", "writing.md"} {
		for _, m := range regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`).FindAllStringSubmatch(read(t, root+"docs/"+page), -1) {
			if m[1] == "" {
				m[1] = page
			}
			headings := headingOrTable.FindAllStringSubmatch(read(t, root+"docs/"+m[1]), -1)
			if m[2] != "" && !slices.ContainsFunc(headings, func(h []string) bool { return anchor(h[1]) == m[2] }) {
				t.Errorf("%s links to #%s, which %s lacks", page, m[2], m[1])
			}
		}
	}
}
