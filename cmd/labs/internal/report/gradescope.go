package report

import (
	"bufio"
	"fmt"
	"math"
	"strings"
)

// gradescopeText is the output format that Gradescope shows without markup.
const gradescopeText = "text"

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

func (g *gradescopeResults) fill(r result) {
	headline := r.Verdict() + ", " + r.Score() + "."
	if !r.Marked() {
		headline = fmt.Sprintf("%s. This %d is not a mark. Submit again, or tell your instructor.", r.Verdict(), r.Points)
	}
	g.Score, g.Output = r.Points, strings.Join(append([]string{r.Name() + ": " + headline, r.Setting()}, r.Notes()...), "\n")
	for i, scene := range r.Scenes {
		for j, step := range scene.Steps {
			if !scene.Marks(step) {
				continue
			}
			test := gradescopeTest{
				Name: scene.ID + ": " + step.Title, Number: fmt.Sprintf("%d.%d", i+1, j+1), Score: step.Points, Max: step.Max,
				Status: "passed", Output: strings.Join(reasons(step), "\n"), Format: gradescopeText,
			}
			if lost(scene, step) {
				test.Status = "failed"
			}
			g.Tests = append(g.Tests, test)
		}
	}
}
