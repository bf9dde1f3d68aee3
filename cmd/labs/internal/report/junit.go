package report

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
)

type junitSuite struct {
	XMLName    xml.Name        `xml:"testsuite"`
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Time       string          `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Out        string          `xml:"system-out"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	Time    int          `xml:"time,attr"`
	Failure *junitReason `xml:"failure"`
	Error   *junitReason `xml:"error"`
	Skipped *junitReason `xml:"skipped"`
}

// junitReason has the reason as an attribute and as text, since some readers show only one.
type junitReason struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func junitReasonOf(text string) *junitReason { return &junitReason{line(text), text} }

func writeJUnit(w *bufio.Writer, c *class) error {
	fmt.Fprintf(w, "%s<testsuites name=\"labs\" time=\"%.3f\">\n", xml.Header, c.Seconds)
	encoder := xml.NewEncoder(w)
	encoder.Indent("  ", "  ")
	for r := range c.Results() {
		if err := encoder.Encode(suiteOf(r)); err != nil {
			return err
		}
	}
	fmt.Fprint(w, "\n</testsuites>\n")
	return nil
}

func suiteOf(r result) junitSuite {
	suite := junitSuite{
		Name: r.Who(), Time: fmt.Sprintf("%.3f", r.Seconds), Out: strings.Join(slices.Concat(r.hosting(), r.Notes(), []string{notice}), "\n"),
		Properties: []junitProperty{
			{"outcome", string(r.Outcome)}, {"score", r.Score()}, {"lab", r.Lab}, {"backend", r.Backend}, {"tool", r.Tool}, {"sandbox", r.Sandbox},
		},
	}
	add := func(name string, test junitCase) {
		// GitLab drops cases of the same name.
		test.Class, test.Name = r.Who(), name+" ["+r.File+"]"
		suite.Cases = append(suite.Cases, test)
		suite.Tests++
	}
	switch r.Outcome {
	case grade.Unchecked:
		suite.Errors++
		add("replay", junitCase{Error: junitReasonOf("could not check: " + r.Problem)})
	case grade.Invalid:
		suite.Failures++
		add("submission", junitCase{Failure: junitReasonOf("invalid file: " + r.Problem)})
	default:
	}
	for _, scene := range r.Scenes {
		for _, step := range scene.Steps {
			var test junitCase
			if !scene.Marks(step) {
				suite.Skipped++
				test.Skipped = junitReasonOf(changedScene)
			} else if lost(scene, step) {
				suite.Failures++
				why := reasons(step)
				// Many readers show only the failures.
				if i := slices.IndexFunc(r.Differs, func(d grade.Difference) bool { return d.Scene == scene.ID }); i >= 0 {
					why = append(why, r.difference(r.Differs[i]))
				}
				test.Failure = junitReasonOf(strings.Join(why, "\n"))
			}
			add(scene.ID+"/"+step.ID, test)
		}
	}
	return suite
}
