package workflow

import (
	"context"
	"fmt"
	"slices"
)

// status is how far a run or a job has got.
type status string

const (
	fresh       status = ""
	pending     status = "pending"
	inReview    status = "waiting for approval"
	running     status = "running"
	succeeded   status = "succeeded"
	failed      status = "failed"
	skipped     status = "skipped"
	cancelled   status = "cancelled"
	replaced    status = "replaced while pending"
	interrupted status = "interrupted"
	killed      status = "killed"
)

// member is what runs and jobs share: either can be in a concurrency group.
type member struct {
	queueing
	label  string
	status status
	// waited is set if it found its group busy.
	waited bool
	// ending is the status that it will have, once it has been told to stop.
	ending status
	stop   func(status)
}

func (m *member) over() bool {
	return !slices.Contains([]status{fresh, pending, inReview, running}, m.status)
}

type run struct {
	member
	event event
	jobs  []*job
	// review is the reviewer's answer, verbApprove or verbReject, once there is one.
	review string
	// store is a folder that its jobs share.
	store string
}

type job struct {
	member
	plan    jobPlan
	terms   terms
	needs   []*job
	outputs map[string]string
	// lockID is from the last Lock Info in its log.
	lockID string

	// Each of these is done once the job has been stopped in that way.
	cancelled, interrupted, killed context.Context
	cancel, interrupt, kill        context.CancelFunc
	// stopping is set while the job is reacting to a signal. It may still look blocked then,
	// and must not be counted as such.
	stopping bool
	// skip is set while its step is ignoring a signal. Closing it skips the wait for the next signal.
	skip chan struct{}
}

func (u *run) add(plan jobPlan) {
	j := &job{member: member{label: u.label + " " + plan.name}, plan: plan}
	j.cancelled, j.cancel = context.WithCancel(context.Background())
	j.interrupted, j.interrupt = context.WithCancel(context.Background())
	j.killed, j.kill = context.WithCancel(context.Background())
	j.stop = j.end
	for _, earlier := range u.jobs {
		if slices.Contains(plan.needs, earlier.plan.name) {
			j.needs = append(j.needs, earlier)
		}
	}
	u.jobs = append(u.jobs, j)
}

func (j *job) end(as status) {
	switch {
	case j.over() || j.ending == as || j.ending == killed:
		return
	case j.status != running:
		j.status = as
		return
	case as == killed:
		j.kill()
	case as == interrupted:
		j.interrupt()
	default:
		j.cancel()
	}
	j.ending, j.stopping, j.skip = as, true, nil
}

// end stops a run. Cancelling spares the jobs whose condition still holds, such as always().
func (u *run) end(as status) {
	if u.over() {
		return
	}
	u.ending = as
	for _, j := range u.jobs {
		if as != cancelled || u.status == pending || j.status != fresh && !j.plan.shouldRun(u.upstream(j)) {
			j.end(as)
		}
	}
	if u.status == pending {
		u.status = as
	}
}

// upstream says how the jobs that j needs have gone. Its progress also covers the jobs that
// they need in turn.
func (u *run) upstream(j *job) upstream {
	up := upstream{progress{cancelled: u.ending == cancelled}, map[string]result{}}
	for _, need := range j.needs {
		up.needs[need.plan.name] = result{need.status, need.outputs}
	}
	before := slices.Clone(j.needs)
	for _, other := range slices.Backward(u.jobs) {
		if slices.Contains(before, other) {
			before = append(before, other.needs...)
			up.incomplete = up.incomplete || other.status != succeeded
			up.failed = up.failed || other.status == failed || other.status == killed
		}
	}
	return up
}

// outcome is the worst of its jobs'.
func (u *run) outcome() status {
	for _, s := range []status{killed, interrupted, cancelled, failed, replaced, succeeded} {
		if s == u.ending || slices.ContainsFunc(u.jobs, func(j *job) bool { return j.status == s }) {
			return s
		}
	}
	return skipped
}

// queue returns a group's members in order of arrival. It is the first one's turn.
func (r *runner) queue(group string) []*member {
	r.groups[group] = slices.DeleteFunc(r.groups[group], (*member).over)
	return r.groups[group]
}

func (r *runner) hasTurn(m *member) bool { return m.group == "" || r.queue(m.group)[0] == m }

// enqueue puts m at the end of its group's queue.
func (r *runner) enqueue(m *member) {
	m.status = pending
	if m.group == "" {
		return
	}
	ahead := r.queue(m.group)
	if m.room > 0 && len(ahead) > m.room {
		r.say(m.label, fmt.Sprintf("cancelled: the group %s already has %d pending", m.group, m.room))
		m.stop(cancelled)
		return
	}
	for i, other := range ahead {
		switch {
		case i == 0 && m.cancels:
			r.say(other.label, "cancelling: "+m.label+" has cancel-in-progress")
			other.stop(cancelled)
		case i > 0 && m.room == 0:
			r.say(other.label, "cancelled: "+m.label+" takes its place in the queue")
			other.stop(replaced)
		}
	}
	r.groups[m.group] = append(r.groups[m.group], m)
	if m.waited = !r.hasTurn(m); m.waited {
		r.say(m.label, "pending: "+m.kind+" "+m.group+" is busy")
	}
}

// advance starts and ends runs and jobs until there is no change left to make.
func (r *runner) advance() {
	for slices.ContainsFunc(r.runs, r.move) {
	}
}

// move makes one change to a run, and reports whether there was one to make.
func (r *runner) move(u *run) bool {
	if u.status == pending && r.hasTurn(&u.member) {
		u.status = running
		return true
	}
	if u.status != running {
		return false
	}
	for _, j := range u.jobs {
		switch {
		case j.status == fresh && !slices.ContainsFunc(j.needs, func(n *job) bool { return !n.over() }):
			r.admit(u, j)
		case j.status == pending && r.hasTurn(&j.member) && j.terms.environment != "":
			r.say(j.label, "waiting for a reviewer of the environment "+j.terms.environment)
			j.status = inReview
		case j.status == pending && r.hasTurn(&j.member):
			r.launch(u, j)
		case j.status == inReview && u.review == verbApprove:
			r.say(j.label, "approved")
			r.launch(u, j)
		case j.status == inReview && u.review == verbReject:
			r.say(j.label, "failed: the reviewer rejected it")
			j.status = failed
		default:
			continue
		}
		return true
	}
	if slices.ContainsFunc(u.jobs, func(j *job) bool { return !j.over() }) {
		return false
	}
	u.status = u.outcome()
	return true
}

// admit queues a job whose needs are over, or skips it if its condition is false.
func (r *runner) admit(u *run, j *job) {
	up := u.upstream(j)
	if !j.plan.shouldRun(up) {
		j.status = skipped
		return
	}
	var err error
	j.terms, err = j.plan.terms(up)
	switch j.queueing = j.terms.queueing; {
	case err != nil:
		r.say(j.label, "failed: "+err.Error())
		j.status = failed
	case j.group != "" && j.group == u.group:
		r.say(j.label, "deadlock: its own run holds the group "+j.group+"; set concurrency on the workflow or on the job")
		j.status = failed
	default:
		r.enqueue(&j.member)
	}
}

func (r *runner) launch(u *run, j *job) {
	j.status = running
	up := u.upstream(j)
	go func() {
		outputs, err := r.execute(u, j, up)
		r.ended <- ending{j, outputs, err}
	}()
}
