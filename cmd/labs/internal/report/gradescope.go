package report

import (
	"bufio"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	// gradescopeText is the output format that Gradescope shows without markup.
	gradescopeText = "text"
	// gradescopeHidden is the visibility of a test that only instructors see. Unlike
	// "after_published", it still lets the learner see their total.
	gradescopeHidden = "hidden"
)

type gradescopeResults struct {
	Score   int              `json:"score"`
	Seconds int              `json:"execution_time"`
	Output  string           `json:"output"`
	Format  string           `json:"output_format"`
	Tests   []gradescopeTest `json:"tests,omitempty"`
}

type gradescopeTest struct {
	Name   string `json:"name"`
	Number string `json:"number"`
	Score  int    `json:"score"`
	Max    int    `json:"max_score"`
	Status string `json:"status"`
	Output string `json:"output,omitempty"`
	Format string `json:"output_format"`
	// Visibility is empty for a test that the learner sees.
	Visibility string `json:"visibility,omitempty"`
}

// writeGradescope always gives a score, since Gradescope has no way to say that
// there is none. The output says so instead.
func writeGradescope(w *bufio.Writer, c *class) error {
	results := gradescopeResults{
		Seconds: int(math.Ceil(c.Seconds)), Format: gradescopeText,
		Output: fmt.Sprintf("This 0 is not a mark: Gradescope's format holds one submission, and there were %d. Grade one file at a time.", c.Submissions),
	}
	if c.Submissions == 1 {
		for r := range c.Results() {
			results.fill(r)
		}
	}
	results.Output += "\n" + c.Conditions() + "\n" + notice
	defer fmt.Fprintln(w)
	return encode(w, "", results)
}

// fill writes for the learner, since Gradescope shows them this file. Its text is that
// of a feedback page, and the reason if there is no mark. The rest is in hidden tests.
func (g *gradescopeResults) fill(r result) {
	var feedback labFeedback
	feedback.fill(r, 1)
	g.Score, g.Output = r.Points, gradescopeSummary(r, feedback)
	for i, scene := range r.Scenes {
		for j, step := range scene.Steps {
			if !scene.Marks(step) {
				continue
			}
			test := gradescopeTest{
				Name: scene.ID + ": " + step.Title, Number: fmt.Sprintf("%d.%d", i+1, j+1), Score: step.Points, Max: step.Max,
				Status: "passed", Format: gradescopeText,
			}
			if lost(scene, step) {
				test.Status = "failed"
			}
			if listed := feedback.Scenes[i].Steps; len(listed) > 0 {
				test.Output = listed[j].text()
			} else {
				test.Visibility = gradescopeHidden
			}
			g.Tests = append(g.Tests, test)
		}
	}
	r.Problem = "" // The summary has it.
	if notes := append(r.pairing(), r.Notes()...); len(notes) > 0 {
		g.Tests = append(g.Tests, gradescopeTest{
			Name: "Notes for the instructor", Number: strconv.Itoa(len(r.Scenes) + 1), Status: "passed",
			Output: strings.Join(notes, "\n"), Format: gradescopeText, Visibility: gradescopeHidden,
		})
	}
}

// gradescopeSummary gives the mark, and a line for each scene that has notes or hidden steps.
func gradescopeSummary(r result, feedback labFeedback) string {
	headline := r.Verdict() + ", " + r.Score() + "."
	if !r.Marked() {
		headline = fmt.Sprintf("%s. This %d is not a mark. Submit again, or tell your instructor.", r.Verdict(), r.Points)
	}
	r.Partners = nil // Setting would name them.
	lines := []string{r.Name() + ": " + headline, r.Setting()}
	if r.Problem != "" {
		lines = append(lines, r.Problem)
	}
	lines = append(lines, feedback.Notes...)
	for _, scene := range feedback.Scenes {
		if len(scene.Notes) > 0 || len(scene.Steps) == 0 {
			lines = append(lines, strings.Join(append([]string{scene.Title + ": " + scene.Score + "."}, scene.Notes...), " "))
		}
	}
	return strings.Join(lines, "\n")
}
