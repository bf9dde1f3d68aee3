package checks

import (
	"slices"
	"strings"
)

// Request is something that a program other than Terraform asked of a backend
// or of the practice cloud.
type Request struct {
	// Text is its line in the timeline, with its outcome.
	Text string
	// Entry is the log entry that first shows it, or -1 during set-up.
	Entry int
	// Identity says who made it, on azurerm and s3.
	Identity Identity
}

// Requested describes a request.
type Requested struct {
	Matches  []string `yaml:"matches" required:"true" doc:"Texts that are all in its line of the timeline, in any letter case."`
	Identity `yaml:",inline"`
}

const (
	noRequest    Code = "request.none"
	otherRequest Code = "request.other"
)

func (w *Requested) test(f Facts, since int) Verdict {
	last, byAnother := "", Verdict{}
	for _, r := range f.Requests {
		if r.Entry < since {
			continue
		}
		line := strings.ToLower(r.Text)
		if !slices.ContainsFunc(w.Matches, func(part string) bool { return !strings.Contains(line, strings.ToLower(part)) }) {
			if byAnother = w.judgeIdentity(r.Identity); byAnother.Passed {
				return pass()
			}
			byAnother.Values.Subject = r.Text
		}
		last = r.Text
	}
	if byAnother.Code != "" {
		return byAnother
	}
	if last == "" {
		return fail(noRequest, Values{})
	}
	return fail(otherRequest, Values{Got: last})
}
