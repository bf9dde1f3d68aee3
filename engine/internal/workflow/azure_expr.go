package workflow

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"
	"go.yaml.in/yaml/v3"
)

var (
	macro = regexp.MustCompile(`\$\([\w.]+\)`)
	// predefined matches the lower-case names of the variables that Azure sets.
	predefined = regexp.MustCompile(`^(agent|build|environment|pipeline|system)\.`)
)

// variables is what a stage's macros and conditions can see.
type variables struct {
	document
	// byName has the names in lower case.
	byName map[string]string
}

// values returns a stage's variables in one run, whose commit goes in sources.
func (s stage) values(e event, number int, sources string) variables {
	reason := "IndividualCI"
	if e.name == dispatch {
		reason = "Manual"
	}
	byName := maps.Clone(s.variables)
	maps.Copy(byName, map[string]string{
		"build.reason": reason, "build.buildid": strconv.Itoa(number),
		"build.sourcebranch": "refs/heads/main", "build.sourcebranchname": "main",
		"build.sourcesdirectory": sources, "system.defaultworkingdirectory": sources,
	})
	return variables{document{pipelineFile, new(problems)}, byName}
}

func (v variables) lookUp(at *yaml.Node, name string) (text string, known bool) {
	text, known = v.byName[strings.ToLower(name)]
	if !known && predefined.MatchString(strings.ToLower(name)) {
		v.refuse(at, "the variable %s is not modelled here; use only your own, Build.Reason, Build.BuildId, Build.SourceBranch, "+
			"Build.SourceBranchName, Build.SourcesDirectory and System.DefaultWorkingDirectory", name)
	}
	return text, known
}

// expand fills in each $(NAME). As in Azure, one that names no variable is left for bash.
func (v variables) expand(n *yaml.Node) string {
	size := 0
	return macro.ReplaceAllStringFunc(v.text(n), func(written string) string {
		text, known := v.lookUp(n, written[2:len(written)-1])
		if size += len(text); size > maxExpanded {
			v.refuse(n, "this passes the limit of %d KB once its variables are filled in; shorten it", maxExpanded>>10)
		} else if known {
			return text
		}
		return written
	})
}

// environment has each variable under its name in capitals, as every step gets it.
func (v variables) environment() (env []string) {
	for _, name := range slices.Sorted(maps.Keys(v.byName)) {
		env = append(env, strings.ToUpper(strings.ReplaceAll(name, ".", "_"))+"="+v.byName[name])
	}
	return env
}

// command fills in a script step.
func (v variables) command(st pipelineStep) step {
	c := step{script: v.expand(st.script), folder: v.expand(st.folder), ignoreErrors: true}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(st.env)) {
		text := v.expand(st.env[name])
		if size += len(text); size > maxExpanded {
			v.refuse(st.env[name], "this env passes the limit of %d KB once its variables are filled in; shorten it", maxExpanded>>10)
			break
		}
		c.env = append(c.env, name+"="+text)
	}
	return c
}

// holds evaluates a condition. Unlike GitHub's if, a condition does not imply succeeded().
// Azure writes calls, strings and indexes as GitHub does, so GitHub's parser is used.
func (v variables) holds(n *yaml.Node, p progress) bool {
	source := v.text(n)
	if source == "" {
		return p.succeeded()
	}
	lexer := actionlint.NewExprLexer(source + "}}")
	tree, err := actionlint.NewExprParser().Parse(lexer)
	if err != nil || lexer.Offset() != len(source+"}}") {
		v.refuse(n, "this condition cannot be read; check its brackets, its commas and its 'single quotes'")
		return false
	}
	return v.evaluate(n, tree, p).truth
}

func (v variables) evaluate(at *yaml.Node, n actionlint.ExprNode, p progress) value {
	variable := func(name string) value {
		text, _ := v.lookUp(at, name)
		return textValue(text)
	}
	switch n := n.(type) {
	case *actionlint.StringNode:
		return textValue(n.Value)
	case *actionlint.BoolNode, *actionlint.VariableNode:
		if word := strings.ToLower(n.Token().Value); word == "true" || word == "false" {
			return boolValue(word == "true")
		}
	case *actionlint.ObjectDerefNode:
		if dotted(n.Receiver) == "variables" {
			return variable(n.Property)
		}
	case *actionlint.IndexAccessNode:
		if name, ok := n.Index.(*actionlint.StringNode); ok && dotted(n.Operand) == "variables" {
			return variable(name.Value)
		}
	case *actionlint.FuncCallNode:
		var args []value
		for _, arg := range n.Args {
			args = append(args, v.evaluate(at, arg, p))
		}
		if answer, known := callAzure(strings.ToLower(n.Callee), args, p); known {
			return boolValue(answer)
		}
	}
	v.refuse(at, "the expression at %q is not modelled here; use only variables['NAME'], 'text', true, false, "+
		"eq(A, B), ne(A, B), in, notIn, and, or, not, succeeded(), failed(), succeededOrFailed() and always()", n.Token().Value)
	return value{}
}

func callAzure(name string, args []value, p progress) (answer, known bool) {
	if len(args) == 0 {
		answer, known = map[string]bool{"succeeded": p.succeeded(), "failed": p.failed, "succeededorfailed": !p.cancelled, "always": true}[name]
		return answer, known
	}
	// Azure converts each later argument to the type of the first.
	found := slices.ContainsFunc(args[1:], func(other value) bool {
		if args[0].isText {
			return strings.EqualFold(args[0].text, other.text)
		}
		return args[0].truth == other.truth
	})
	switch name {
	case "eq", "ne":
		return found == (name == "eq"), len(args) == 2
	case "in", "notin":
		return found == (name == "in"), true
	case "not":
		return !args[0].truth, len(args) == 1
	case "and":
		return !slices.ContainsFunc(args, func(a value) bool { return !a.truth }), len(args) > 1
	case "or":
		return slices.ContainsFunc(args, func(a value) bool { return a.truth }), len(args) > 1
	}
	return false, false
}
