package checks

import (
	"slices"
	"strings"
)

// Policy says what a backend lets its clients do. The last grant that matches
// a request decides it, and with none it is allowed.
type Policy []Grant

// Grant allows or denies "read", "write" or "delete" on the keys that match a
// pattern, in which * stands for any text.
type Grant struct {
	Allow         bool
	Verb, Pattern string
}

// Permits reports whether the policy allows a verb on a key.
func (p Policy) Permits(verb, key string) bool {
	for _, g := range slices.Backward(p) {
		if g.Verb == verb && matches(g.Pattern, key) {
			return g.Allow
		}
	}
	return true
}

func matches(pattern, key string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(key, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		ok = ok && found
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// PolicyIs describes the backends' policy.
type PolicyIs struct {
	Allows []string `yaml:"allows" doc:"Requests that it allows, each as read, write or delete, a space and a key."`
	Denies []string `yaml:"denies" doc:"Requests that it denies."`
}

const (
	policyAllows Code = "policy.allows"
	policyDenies Code = "policy.denies"
)

func (w *PolicyIs) test(f Facts, _ int) Verdict {
	for _, request := range w.Allows {
		if verb, key, _ := strings.Cut(request, " "); !f.Policy.Permits(verb, key) {
			return fail(policyDenies, Values{Subject: key, Part: verb})
		}
	}
	for _, request := range w.Denies {
		if verb, key, _ := strings.Cut(request, " "); f.Policy.Permits(verb, key) {
			return fail(policyAllows, Values{Subject: key, Part: verb})
		}
	}
	return pass()
}
