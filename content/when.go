package content

import (
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/internal/backends"
	"github.com/statelabs/statelabs/internal/enum"
	"github.com/statelabs/statelabs/labs"
)

// directive takes any letter case, but leaves a comment that starts "When you...".
var directive = regexp.MustCompile(`^\s*<!--\s*(?:((?i:else|end))|(when\b.*?|(?i:when\s+(?:backend|tool|lock|has)\s*:).*?))\s*-->\s*$`)

type line struct {
	number int
	text   string
}

// passage is a <!-- when --> that has not ended.
type passage struct {
	line            int
	outer, met, alt bool // whether its surroundings show, its condition holds, and its else has begun
}

// applicable returns the lines that are for the parser's target.
func (p *parser) applicable(text string) []line {
	var lines []line
	var open []passage
	showing := true
	for i, text := range strings.Split(text, "\n") {
		number := i + 1
		m := directive.FindStringSubmatch(text)
		switch {
		case m == nil:
			if showing {
				lines = append(lines, line{number, text})
			}
		case m[2] != "":
			met := p.condition(number, m[2][len("when"):])
			open = append(open, passage{line: number, outer: showing, met: met})
			showing = showing && met
		case len(open) == 0:
			p.garble(number, "<!-- %s --> has no <!-- when --> before it; add one, or remove this line", m[1])
		case strings.EqualFold(m[1], "else"):
			last := &open[len(open)-1]
			if last.alt {
				p.garble(number, "the passage from line %d already has an <!-- else -->; nest another <!-- when --> instead", last.line)
			}
			last.alt = true
			showing = last.outer && !last.met
		default:
			showing, open = open[len(open)-1].outer, open[:len(open)-1]
		}
	}
	for _, unended := range open {
		p.garble(unended.line, "this passage never ends; add <!-- end -->")
	}
	return lines
}

func (p *parser) condition(line int, text string) bool {
	key, list, _ := strings.Cut(text, ":")
	values := strings.Fields(strings.ReplaceAll(list, ",", " "))
	var when labs.When
	var known []string
	switch key = strings.ToLower(strings.TrimSpace(key)); key {
	case "backend":
		when.Backend, known = values, allowed("Backend")
	case "lock":
		when.Lock, known = values, allowed("Lock")
		if err := backends.Contradiction(values); err != nil {
			p.garble(line, "%v", err)
		}
	case "has":
		if len(values) > 0 {
			return !slices.ContainsFunc(values, func(program string) bool { return !p.has(program) })
		}
	case "tool":
		when.Tool, known = values, allowed("Tool")
	}
	if known == nil || len(values) == 0 {
		p.garble(line, "write a condition as <!-- when backend: s3, pg -->, <!-- when lock: forceable -->, <!-- when tool: tofu --> or <!-- when has: az -->")
		return true
	}
	for _, value := range values {
		if !slices.Contains(known, value) {
			p.garble(line, "unknown %s %.40q; choose from %s", key, value, strings.Join(known, ", "))
		}
	}
	return when.Applies(p.target)
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// allowed returns what lab.yaml accepts for a field of when, so that the two
// files cannot disagree.
func allowed(field string) []string {
	f, _ := reflect.TypeFor[labs.When]().FieldByName(field)
	return enum.Of(f.Tag)
}
