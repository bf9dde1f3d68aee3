// Package grade replays submissions and marks what happens.
package grade

import (
	"github.com/statelabs/statelabs/cmd/labs/internal/diagram"
	"github.com/statelabs/statelabs/engine"
)

// Outcome is what became of a submission.
type Outcome string

// Only Passed and Failed are marks. The others come with a Problem.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Outdated means that passing depends on scenes that have changed since
	// they were played.
	Outdated Outcome = "outdated"
	// Invalid means that the file is not a submission that can be replayed.
	Invalid Outcome = "invalid"
	// Unchecked means that the machine, a tool or a backend failed.
	Unchecked Outcome = "unchecked"
)

// Flag marks something for the instructor to look at.
type Flag string

// The flags that a result can have.
const (
	// Diverged means that the replay could not follow the attempt to its end.
	Diverged Flag = "diverged"
	// Changed means that the scene is not the one that was played.
	Changed Flag = "changed"
	// Picked means that the learner chose a scene in place of a draw.
	Picked Flag = "picked"
	// Partial means that the learner's machine left scenes out.
	Partial Flag = "left_out"
	// Differs means that the replay earned less than the learner saw.
	Differs Flag = "differs"
	// Added means that the work is not marked on scenes that are newer than it.
	Added Flag = "added"
	// Adjusted means that an instructor has corrected a step's points.
	Adjusted Flag = "adjusted"
	// Witnessed means that a class's host judged the work as it was done.
	Witnessed Flag = "witnessed"
	// Paired means that the learner had a partner in a hosted class.
	Paired Flag = "paired"
)

// The values of Result.Sandbox.
const (
	SandboxBubblewrap = "bubblewrap"
	SandboxNone       = "none"
)

// Result is one submission's mark. Its JSON form is a public interface. Any
// text in it may come from the learner.
type Result struct {
	// File is the path as the grader was given it, and is unique in a class.
	File string `json:"file"`
	// Learner, Lab, Backend and Tool may be empty if the file is invalid.
	Learner     string `json:"learner"`
	Lab         string `json:"lab"`
	Backend     string `json:"backend"`
	Tool        string `json:"tool"`
	ToolVersion string `json:"tool_version,omitempty"`
	// Sandbox is empty if nothing was replayed.
	Sandbox string  `json:"sandbox,omitempty"`
	Outcome Outcome `json:"outcome"`
	Problem string  `json:"problem,omitempty"`
	Points  int     `json:"points"`
	// Max leaves out Excluded, which is what the unmarked steps of changed scenes are worth.
	Max      int    `json:"max"`
	Excluded int    `json:"excluded,omitempty"`
	Flags    []Flag `json:"flags,omitempty"`
	// LeftOut names the scenes that, by its own account, the learner's machine
	// could not run. They are in neither Scenes nor the total.
	LeftOut []string `json:"left_out,omitempty"`
	// Added names the scenes that would be marked, had the lab had them when the
	// work was done. They are in neither Scenes nor the total.
	Added []string `json:"added,omitempty"`
	// Differs has an entry for each scene that came out lower than the learner
	// saw, even if the result is Unchecked.
	Differs []Difference `json:"differs,omitempty"`
	// Seed is the draw, in a lab that has one, unless a scene was Picked instead.
	Seed   int    `json:"seed,omitempty"`
	Picked string `json:"picked,omitempty"`
	// Witnessed and Partners come from the records of a hosted class, and never
	// from the submission. Records can be forged too, so neither affects the points.
	Witnessed bool     `json:"witnessed,omitempty"`
	Partners  []string `json:"partners,omitempty"`
	// Person is the learner's key in the roster of their class. It too comes from
	// the class's records.
	Person string `json:"person,omitempty"`
	// Digest identifies the work apart from the name. It is empty if there is none.
	Digest string `json:"digest,omitempty"`
	// Origin tells apart short pieces of work that have the same Digest by chance.
	Origin string `json:"origin,omitempty"`
	// Twins holds the File of up to 20 others that have the same Digest and Origin
	// under another name, other than a partner's. A Spool fills it in.
	Twins   []string `json:"twins,omitempty"`
	Seconds float64  `json:"seconds"`
	// Scenes has all of the lab's scenes, or none if the result is Invalid or
	// Unchecked.
	Scenes []Scene `json:"scenes,omitempty"`
}

// Percent is the share of the lab's points that was earned. Excluded steps count in
// the total. Otherwise a learner could raise it by claiming that a scene had changed.
func (r Result) Percent() float64 {
	if r.Max+r.Excluded == 0 {
		return 0
	}
	return 100 * float64(r.Points) / float64(r.Max+r.Excluded)
}

// Difference is a scene whose replay came out lower than the learner saw.
type Difference struct {
	Scene string `json:"scene"`
	// Replayed is the points that the replay earned.
	Replayed int `json:"replayed"`
	engine.Difference
}

// Scene is the mark for one scene.
type Scene struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	Points    int    `json:"points"`
	Max       int    `json:"max"`
	Attempted bool   `json:"attempted"`
	// Diverged says where the replay could no longer follow the attempt.
	Diverged string `json:"diverged,omitempty"`
	// Changed is set if the scene was played at another version. It is replayed
	// all the same. Unless that earns full marks it is Excluded: only the steps that
	// passed or were adjusted count. The rest have no losses, and are left out of the result's Max.
	Changed  bool           `json:"changed,omitempty"`
	Excluded bool           `json:"excluded,omitempty"`
	Steps    []Step         `json:"steps"`
	Timeline []engine.Event `json:"timeline,omitempty"`
	// Diagram shows who had the lock when, if anyone ran Terraform or held it.
	Diagram *diagram.Diagram `json:"diagram,omitempty"`
	// Revealed is set if the lab has shown the learner the scene's verdicts and its lock.
	// A drill, or a scene that hides the lock, keeps them back until it is over.
	Revealed bool `json:"revealed,omitempty"`
	// Transcripts holds the last that terminals A and B printed.
	Transcripts map[string]string `json:"transcripts,omitempty"`
}

// Marks reports whether one of the scene's steps has a mark.
func (s Scene) Marks(step Step) bool { return !s.Excluded || step.Points > 0 || step.Adjusted != nil }

// Step is the mark for one step: all of Max or nothing, unless it is Adjusted.
type Step struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Points int    `json:"points"`
	Max    int    `json:"max"`
	// Hints and Shown are self-reported.
	Hints int  `json:"hints,omitempty"`
	Shown bool `json:"shown,omitempty"`
	// Tries has each question that took more than one answer.
	Tries []Tries `json:"tries,omitempty"`
	// Cautions explain risky moves, which cost no points.
	Cautions []string `json:"cautions,omitempty"`
	// Losses are the replay's, and stay when the step is Adjusted.
	Losses   []Loss      `json:"losses,omitempty"`
	Adjusted *Adjustment `json:"adjusted,omitempty"`
}

// Tries counts the answers that were given to a question.
type Tries struct {
	ID    string `json:"id"`
	Ask   string `json:"ask"`
	Count int    `json:"count"`
}

// Adjustment says that a step's points are an instructor's, and not the replay's.
type Adjustment struct {
	// Replayed is the points that the step had from the replay.
	Replayed int    `json:"replayed"`
	Reason   string `json:"reason"`
}

// Loss is one reason why a step earned nothing.
type Loss struct {
	// Kind is "check", "question", "rule" (one was broken), "shown" (the solution
	// was), "unreached" (an earlier step was not done) or "unattempted".
	Kind string `json:"kind"`
	// ID names the check, question or rule.
	ID string `json:"id,omitempty"`
	// Ask is the question, whose right answer is in Expected.
	Ask      string `json:"ask,omitempty"`
	Expected string `json:"expected"`
	Seen     string `json:"seen"`
	// Told is the part of Seen that the lab tells the learner, for a check or a rule.
	Told string `json:"told,omitempty"`
	// Untried is set if the work stops before the command that a check looks for.
	Untried bool `json:"untried,omitempty"`
}

// Summary describes a class. Its JSON form is a public interface.
type Summary struct {
	// MinScore is the pass mark, in percent.
	MinScore float64 `json:"min_score"`
	// Shard is zero for a whole class.
	Shard       Shard `json:"shard,omitzero"`
	Submissions int   `json:"submissions"`
	Passed      int   `json:"passed"`
	Failed      int   `json:"failed"`
	Outdated    int   `json:"outdated"`
	Invalid     int   `json:"invalid"`
	Unchecked   int   `json:"unchecked"`
	// Seconds is the sum over the results.
	Seconds float64 `json:"seconds"`
}

// Shard is part Index, counting from 1, of a class that is split Count ways.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// ClassSize is the number of submissions in all the shards together.
	ClassSize int `json:"class_size"`
}
