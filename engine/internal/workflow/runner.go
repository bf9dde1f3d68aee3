package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var errInterrupted = errors.New("interrupted, and its runs were stopped")

// runner plays a scenario. Only the goroutine that called play changes a status.
type runner struct {
	plan planner
	env  []string
	// tool is the program that both terraform and tofu stand for in a step.
	tool string
	// blocked returns once n of the jobs' commands wait for something.
	blocked func(ctx context.Context, n int) error
	signals <-chan os.Signal

	// temp holds the runs' folders.
	temp    string
	runs    []*run
	groups  map[string][]*member
	ended   chan ending
	notices chan notice

	printing sync.Mutex
	out      io.Writer
}

type ending struct {
	job     *job
	outputs map[string]string
	err     error
}

// notice says that a job's step carries on although the job was told to stop. skip is set if
// the step has ignored a signal, and is waiting for the next.
type notice struct {
	job  *job
	skip chan struct{}
}

func newRunner(plan planner, out io.Writer, env []string, blocked func(context.Context, int) error) *runner {
	return &runner{
		plan: plan, out: out, env: env, tool: tool(), blocked: blocked,
		groups: map[string][]*member{}, ended: make(chan ending), notices: make(chan notice),
	}
}

// play runs a scenario, and leaves nothing running. A second interrupt kills what the first has not ended.
func (r *runner) play(events []event) (err error) {
	if r.temp, err = os.MkdirTemp("", "ci-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.temp)
	for _, e := range append(events, event{name: verbWait}) {
		if err = r.do(e); err != nil {
			break
		}
	}
	for as := interrupted; ; as = killed {
		for _, u := range r.runs {
			u.end(as)
		}
		if r.wait(false) == nil {
			return err
		}
	}
}

func (r *runner) do(e event) error {
	switch e.name {
	case verbWait:
		return r.wait(false)
	case verbShell:
		cmd := exec.CommandContext(context.Background(), "bash", "-e", "-c", e.script)
		cmd.Env = r.env
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("the scenario's line %q failed (%w); retry the scene\n%s", e.script, err, output)
		}
		return nil
	case verbApprove, verbReject:
		r.runs[e.run-1].review = e.name
	case verbCancel:
		r.stop(r.runs[e.run-1], cancelled, "cancelling: someone pressed Cancel")
	case verbKill:
		r.stop(r.runs[e.run-1], killed, "its runner is lost: SIGKILL")
	default:
		if err := r.start(e); err != nil {
			return err
		}
	}
	return r.wait(true)
}

func (r *runner) stop(u *run, as status, why string) {
	if !u.over() {
		r.say(u.label, why)
		u.end(as)
	}
}

func (r *runner) start(e event) error {
	number, planFor := len(r.runs)+1, r.plan
	if e.name == verbLaptop {
		planFor = planLaptop
	}
	plan, err := planFor(e, number)
	if err != nil {
		return err
	}
	u := &run{event: e, member: member{label: "run " + strconv.Itoa(number), queueing: plan.queueing}}
	u.stop, u.store = u.end, filepath.Join(r.temp, strconv.Itoa(number))
	if !e.reviewedLater {
		u.review = verbApprove
	}
	for _, j := range plan.jobs {
		u.add(j)
	}
	r.runs = append(r.runs, u)
	r.say(u.label, e.String())
	r.enqueue(&u.member)
	return nil
}

// planLaptop plans a shell line as a run of its own, in no group.
func planLaptop(e event, _ int) (runPlan, error) {
	return runPlan{jobs: []jobPlan{{
		name:      verbLaptop,
		shouldRun: func(up upstream) bool { return up.succeeded() },
		terms:     func(upstream) (terms, error) { return terms{}, nil },
		perform: func(m *machine, _ upstream) (map[string]string, error) {
			return nil, m.run(step{script: e.script})
		},
	}}}, nil
}

func (r *runner) active() []*job {
	var active []*job
	for _, u := range r.runs {
		for _, j := range u.jobs {
			if j.status == running {
				active = append(active, j)
			}
		}
	}
	return active
}

// wait returns when no job is running or, if orBlocked is set, when every running job is
// blocked. While they all are, it skips the wait before a cancelled step's next signal.
func (r *runner) wait(orBlocked bool) error {
	for {
		r.advance()
		active := r.active()
		if len(active) == 0 {
			return nil
		}
		ctx, cancel := context.WithCancel(context.Background())
		answer := make(chan error, 1)
		signalDue := slices.ContainsFunc(active, func(j *job) bool { return j.skip != nil })
		if (orBlocked || signalDue) && !slices.ContainsFunc(active, func(j *job) bool { return j.stopping }) {
			go func() { answer <- r.blocked(ctx, len(active)) }()
		}
		select {
		case e := <-r.ended:
			cancel()
			r.finish(e)
		case n := <-r.notices:
			cancel()
			n.job.stopping, n.job.skip = false, n.skip
		case err := <-answer:
			if cancel(); err != nil || !signalDue {
				return err
			}
			for _, j := range active {
				j.skipWait()
			}
		case <-r.signals:
			cancel()
			return errInterrupted
		}
	}
}

func (j *job) skipWait() {
	if j.skip != nil {
		close(j.skip)
		j.stopping, j.skip = j.ending != fresh, nil
	}
}

func (r *runner) finish(e ending) {
	j, cause := e.job, ""
	j.status, j.outputs = cmp.Or(j.ending, succeeded), e.outputs
	switch {
	case j.ending != fresh || e.err == nil:
	case errors.Is(e.err, errJobTimeout):
		j.status, cause = cancelled, ": "+e.err.Error()
	default:
		j.status, cause = failed, ": "+e.err.Error()
	}
	r.say(j.label, string(j.status)+cause)
}

func (r *runner) results() string {
	var text strings.Builder
	for _, u := range r.runs {
		turn := ""
		if u.status == succeeded && (u.waited || slices.ContainsFunc(u.jobs, func(j *job) bool { return j.waited })) {
			turn = " in its turn"
		}
		fmt.Fprintf(&text, "  %s %s%s (%s)\n", u.label, u.status, turn, u.event)
	}
	return text.String()
}

// refusal repeats the ID of the last lock that failed a job, since a small
// terminal has long since scrolled it away.
func (r *runner) refusal() (text string) {
	for _, u := range r.runs {
		for _, j := range u.jobs {
			if j.status == failed && j.lockID != "" {
				text = fmt.Sprintf("The lock that refused %s:\n  ID: %s\n", u.label, j.lockID)
			}
		}
	}
	return text
}

// say prints whole lines, so that jobs do not break into each other's.
func (r *runner) say(label, text string) {
	r.printing.Lock()
	defer r.printing.Unlock()
	for line := range strings.SplitSeq(text, "\n") {
		_, _ = fmt.Fprintf(r.out, "[%s] %s\n", label, line)
	}
}
