package workflow

import "time"

// A reader turns one vendor's file into plans, and the scheduler runs them. The two share only
// the types in this file.

// planner says what a run does. A run that the event does not trigger has no jobs.
type planner func(e event, number int) (runPlan, error)

type runPlan struct {
	queueing queueing
	// jobs has each job after those that it needs.
	jobs []jobPlan
}

// queueing is how a run or a job waits for its turn in a concurrency group. With no group, it
// does not wait.
type queueing struct {
	// kind is what the log says before the name of the group.
	kind, group string
	// cancels makes it cancel whatever is in the group.
	cancels bool
	// room is how many may be pending in the group, itself included. If it is 0, a newcomer
	// replaces those that are pending.
	room int
}

type jobPlan struct {
	name  string
	needs []string
	// shouldRun evaluates the job's condition. It is called once the jobs that it needs are
	// over, and again if its run is cancelled.
	shouldRun func(upstream) bool
	// terms is called once shouldRun has returned true.
	terms func(upstream) (terms, error)
	// perform runs its steps, and returns its outputs.
	perform func(*machine, upstream) (map[string]string, error)
}

// terms are what a job waits for, and how long it may then take.
type terms struct {
	queueing queueing
	// environment, if there is one, needs a reviewer's approval.
	environment string
	timeout     time.Duration
}

// progress is how the jobs or steps before this one have gone.
type progress struct {
	// incomplete is set if any did not succeed, and failed if any failed.
	incomplete, failed bool
	cancelled          bool
}

func (p progress) succeeded() bool { return !p.incomplete && !p.cancelled }

// upstream is what a job knows of those before it.
type upstream struct {
	progress
	needs map[string]result
}

type result struct {
	status  status
	outputs map[string]string
}
