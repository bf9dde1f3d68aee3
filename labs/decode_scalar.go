package labs

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/statelabs/statelabs/internal/enum"
)

const (
	noBreakSpace = "\u00a0"
	retypeSpace  = "has a no-break space (U+00A0); type an ordinary space in its place"
)

// curlyQuoted matches a value whose quotes a word processor has changed.
var curlyQuoted = regexp.MustCompile(`^[“„‘][^“”]*[”“’]$`)

func (d *decoder) scalar(n *yaml.Node, v reflect.Value, k key) {
	if n.Kind != yaml.ScalarNode {
		d.problem(n.Line, "%s must be a single value; put quotes round a text that starts with { or [, or that has a colon", k.name)
		return
	}
	if n.Style == 0 && curlyQuoted.MatchString(n.Value) {
		d.problem(n.Line, `%s is in curly quotes, which YAML keeps as text; use straight ones, as in "text"`, k.name)
		return
	}
	remedy := ""
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		remedy = "; write it without quotes"
	}
	switch v.Kind() {
	case reflect.String:
		if k.name == "run" && strings.Contains(n.Value, noBreakSpace) {
			d.problem(n.Line, "the command %s", retypeSpace)
		}
		if words := enum.Of(k.tag); words != nil && !slices.Contains(words, n.Value) {
			d.problem(n.Line, "%s cannot be %.60q; %s", k.name, n.Value, suggest(n.Value, words))
		}
		if (k.tag.Get("required") != "" || k.tag.Get("supplies") != "") && strings.TrimSpace(n.Value) == "" {
			d.problem(n.Line, "%s is empty. %s", k.name, k.tag.Get("doc"))
		}
		v.SetString(n.Value)
	case reflect.Bool:
		// The library would also take yes and off, which an editor reads as texts.
		if n.Tag != "!!bool" || n.Decode(v.Addr().Interface()) != nil {
			d.problem(n.Line, "%s must be true or false, not %.60q%s", k.name, n.Value, remedy)
		}
	default:
		if n.Tag != "!!int" || n.Decode(v.Addr().Interface()) != nil {
			d.problem(n.Line, "%s must be a whole number, not %.60q%s", k.name, n.Value, remedy)
		}
	}
}
