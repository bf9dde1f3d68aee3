package workflow

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"
)

// maxExpanded bounds a text, and an env block, with its expressions filled in.
// Each level of env can repeat the one above it thousands of times.
const maxExpanded = 128 << 10

// scope is what an expression can see.
type scope struct {
	// values are by dotted name, in lower case.
	values map[string]value
	// open lists the prefixes, such as "secrets.", under which an unknown name is empty.
	open []string
	env  []string
	// condition is set inside an if.
	condition *condition
	problems  *problems
}

// condition holds what success(), failure() and cancelled() answer from. asked is set once an
// expression has called a status function.
type condition struct {
	progress
	asked bool
}

// value is the result of an expression. It keeps its type, since the text "false" counts as true.
type value struct {
	text   string
	truth  bool
	isText bool
	number float64
}

func textValue(s string) value {
	number, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	if err != nil && s != "" {
		number = math.NaN()
	}
	return value{s, s != "", true, number}
}

func boolValue(b bool) value {
	if b {
		return value{text: "true", truth: true, number: 1}
	}
	return value{text: "false"}
}

// equals compares two texts in any letter case, and all else as numbers.
func (v value) equals(other value) bool {
	if v.isText && other.isText {
		return strings.EqualFold(v.text, other.text)
	}
	return v.number == other.number
}

func (s scope) clone() scope {
	s.values, s.open, s.env = maps.Clone(s.values), slices.Clone(s.open), slices.Clone(s.env)
	return s
}

func (s *scope) define(prefix string, texts map[string]string) {
	for name, text := range texts {
		s.values[prefix+strings.ToLower(name)] = textValue(text)
	}
}

// allow defines names as define does, and makes every other name under the prefix empty and not an error.
func (s *scope) allow(prefix string, texts map[string]string) {
	s.define(prefix, texts)
	s.open = append(s.open, prefix)
}

func (s *scope) setEnv(name, text string) {
	s.values["env."+strings.ToLower(name)] = textValue(text)
	// Secrets are empty here, and must not blank the lab's own credentials.
	if text != "" || !strings.HasPrefix(name, "AWS_") && !strings.HasPrefix(name, "ARM_") {
		s.env = append(s.env, name+"="+text)
	}
}

// with returns the scope inside an env block.
func (s scope) with(env *actionlint.Env) scope {
	if env == nil {
		return s
	}
	if env.Expression != nil {
		s.problems.add(env.Expression.Pos.Line, "env as one expression is not modelled here; list the variables")
	}
	inner, size := s.clone(), 0
	for _, name := range slices.Sorted(maps.Keys(env.Vars)) {
		text := s.expand(env.Vars[name].Value)
		inner.setEnv(env.Vars[name].Name.Value, text)
		if size += len(text); size > maxExpanded {
			s.tooLarge(env.Vars[name].Value)
			break
		}
	}
	return inner
}

// flag returns false for a key that is absent.
func (s scope) flag(b *actionlint.Bool) bool {
	if b != nil && b.Expression != nil {
		return s.expand(b.Expression) == "true"
	}
	return b != nil && b.Value
}

// holds evaluates an if. One that calls no status function also needs success().
func (s scope) holds(text *actionlint.String, p progress) bool {
	if text == nil {
		return p.succeeded()
	}
	s.condition = &condition{progress: p}
	source := strings.TrimSpace(text.Value)
	if source, _ = strings.CutPrefix(source, "${{"); !strings.HasSuffix(source, "}}") {
		source += "}}"
	}
	v, rest := s.evaluate(source, text.Pos.Line)
	if rest != "" {
		s.problems.add(text.Pos.Line, "this if has text after its }}; make it one expression")
	}
	return v.truth && (s.condition.asked || p.succeeded())
}

// expand pastes in the value of each ${{ }} with no quoting, as GitHub does.
func (s scope) expand(text *actionlint.String) string {
	var out strings.Builder
	for rest := text.Value; ; {
		before, source, found := strings.Cut(rest, "${{")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		var v value
		v, rest = s.evaluate(source, text.Pos.Line)
		if out.WriteString(v.text); out.Len() > maxExpanded {
			s.tooLarge(text)
			return out.String()
		}
	}
}

func (s scope) tooLarge(text *actionlint.String) {
	s.problems.add(text.Pos.Line, "this passes the limit of %d KB once its expressions are filled in; shorten it", maxExpanded>>10)
}

// evaluate reads an expression up to its }}, and returns what follows too.
func (s scope) evaluate(source string, line int) (value, string) {
	lexer := actionlint.NewExprLexer(source)
	tree, err := actionlint.NewExprParser().Parse(lexer)
	if err != nil {
		s.problems.add(line, "%s", err.Message)
		return value{}, ""
	}
	return s.node(tree, line), source[lexer.Offset():]
}

// node evaluates an expression. It evaluates both sides of every operator, so that a problem
// on the unused side is reported too.
func (s scope) node(n actionlint.ExprNode, line int) value {
	what := "the expression at " + strconv.Quote(n.Token().Value)
	switch n := n.(type) {
	case *actionlint.StringNode:
		return textValue(n.Value)
	case *actionlint.BoolNode:
		return boolValue(n.Value)
	case *actionlint.IntNode:
		return value{text: strconv.Itoa(n.Value), truth: n.Value != 0, number: float64(n.Value)}
	case *actionlint.NullNode:
		return value{}
	case *actionlint.NotOpNode:
		return boolValue(!s.node(n.Operand, line).truth)
	case *actionlint.LogicalOpNode:
		left, right := s.node(n.Left, line), s.node(n.Right, line)
		if left.truth == (n.Kind == actionlint.LogicalOpNodeKindOr) {
			return left
		}
		return right
	case *actionlint.CompareOpNode:
		if n.Kind == actionlint.CompareOpNodeKindEq || n.Kind == actionlint.CompareOpNodeKindNotEq {
			equal := s.node(n.Left, line).equals(s.node(n.Right, line))
			return boolValue(equal == (n.Kind == actionlint.CompareOpNodeKindEq))
		}
		what = "the operator " + n.Kind.String()
	case *actionlint.FuncCallNode:
		return s.call(n, line)
	case *actionlint.VariableNode, *actionlint.ObjectDerefNode:
		return s.lookUp(dotted(n), line)
	}
	s.problems.add(line, "%s is not modelled here; use only names, 'text', whole numbers, ==, !=, !, && and ||", what)
	return value{}
}

func (s scope) lookUp(name string, line int) value {
	if v, ok := s.values[name]; ok {
		return v
	}
	if slices.Contains(s.open, name[:strings.LastIndexByte(name, '.')+1]) {
		return textValue("")
	}
	if len(*s.problems) >= maxProblems {
		return value{}
	}
	known := slices.Collect(maps.Keys(s.values))
	for _, prefix := range s.open {
		known = append(known, prefix+"NAME")
	}
	slices.Sort(known)
	context, _, _ := strings.Cut(name, ".")
	if near := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return !strings.HasPrefix(k, context+".") }); len(near) > 0 {
		known = near
	}
	s.problems.add(line, "%s is not modelled here; use only %s", name, strings.Join(known, ", "))
	return value{}
}

func (s scope) call(n *actionlint.FuncCallNode, line int) value {
	name := strings.ToLower(n.Callee)
	tests := map[string]func(a, b string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix}
	if test := tests[name]; test != nil && len(n.Args) == 2 {
		return boolValue(test(strings.ToLower(s.node(n.Args[0], line).text), strings.ToLower(s.node(n.Args[1], line).text)))
	}
	if c := s.condition; c != nil && len(n.Args) == 0 {
		answers := map[string]bool{"success": c.succeeded(), "failure": c.failed, "cancelled": c.cancelled, "always": true}
		if answer, ok := answers[name]; ok {
			c.asked = true
			return boolValue(answer)
		}
	}
	s.problems.add(line, "%s() is not modelled here; use only contains, startsWith and endsWith on two texts, "+
		"and in an if, success(), failure(), cancelled() and always()", n.Callee)
	return value{}
}

func dotted(n actionlint.ExprNode) string {
	switch n := n.(type) {
	case *actionlint.VariableNode:
		return strings.ToLower(n.Name)
	case *actionlint.ObjectDerefNode:
		return dotted(n.Receiver) + "." + strings.ToLower(n.Property)
	}
	return "(...)"
}
