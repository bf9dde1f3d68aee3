package world

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/statelabs/statelabs/engine/internal/helper"
)

// This file is the world's side of `ci start`, `ci list` and `ci logs`.

const (
	maxRuns = 50
	// maxLog is how much of the end of a log is kept.
	maxLog = 256 << 10
	// defaultRunner is who a run is without an alias that has a host.
	defaultRunner = "runner@ci"
)

// ciRun is a command that `ci start` ran in a hidden terminal.
type ciRun struct {
	id, line, runner, terminal string
	started                    time.Time
	log                        []byte
	// first and end bound the world's commands that began while `ci start` was alive.
	first, end int
	// gone is set once `ci start` has ended, and reported if it first said how its command did.
	gone, reported bool
	exit           int
	cancelled      bool
}

// status returns a word for the listing, and a sentence for the end of the log.
func (r *ciRun) status(all []*command) (word, sentence string) {
	switch {
	case !r.gone || slices.ContainsFunc(all[r.first:r.end], func(c *command) bool { return c.Terminal == r.terminal && c.live() }):
		return "running", "is still running"
	case !r.reported:
		return "lost", "has ended, and its runner never said how"
	case r.exit == 0:
		return "passed", "passed"
	case r.cancelled:
		return "cancelled", fmt.Sprintf("was cancelled, and ended with exit code %d", r.exit)
	}
	return "failed", fmt.Sprintf("failed with exit code %d", r.exit)
}

func (w *World) serveRuns(conn net.Conn, pid int, terminal, verb string, args []string) error {
	var reply string
	var err error
	switch {
	case verb == "start" && len(args) >= 2:
		return w.followRun(conn, terminal, args[0], args[1], args[2:])
	case verb == "count":
		w.mu.Lock()
		reply = strconv.Itoa(len(w.runs))
		w.mu.Unlock()
	case verb == "list":
		w.offerHelper(pid, helper.CI, verb)
		reply = w.listRuns(terminal)
	case verb == "logs" && len(args) == 1:
		w.offerHelper(pid, helper.CI, verb, args[0])
		reply, err = w.describeRun(terminal, args[0])
	default:
		err = errors.New("unknown message")
	}
	if err != nil {
		return err
	}
	return helper.Send(conn, helper.ReplyOK, reply)
}

// followRun follows one `ci start` to its end. It tells it who to be, and keeps its log.
func (w *World) followRun(conn net.Conn, terminal, id, line string, env []string) error {
	if err := hiddenOnly(terminal, "start"); err != nil {
		return err
	}
	alias, err := parseAlias(env)
	if err != nil {
		return err
	}
	who := cmp.Or(alias.Who, defaultRunner)
	_, runner, _ := strings.Cut(who, "@")
	if runner == "" {
		return fmt.Errorf("%s names no runner; make it USER@HOST", helper.WhoVar)
	}
	run := &ciRun{id: id, line: Shorten(line), runner: runner, terminal: terminal, started: time.Now().Add(-alias.Age)}
	if err := w.addRun(run); err != nil {
		return err
	}
	var m []string
	for err = helper.Send(conn, helper.ReplyOK, who); err == nil; {
		if m, err = helper.Receive(conn); err != nil || m[0] != helper.MsgOutput || len(m) != 2 {
			break
		}
		w.mu.Lock()
		run.log = append(run.log, m[1]...)
		run.log = run.log[max(0, len(run.log)-maxLog):]
		w.mu.Unlock()
	}
	w.mu.Lock()
	run.gone, run.end = true, len(w.commands.all)
	if err == nil && len(m) == 3 && m[0] == helper.MsgEnded {
		run.exit, err = strconv.Atoi(m[1])
		run.reported, run.cancelled = err == nil, m[2] == "true"
	}
	w.mu.Unlock()
	return cmp.Or(err, helper.Send(conn, helper.ReplyOK))
}

func (w *World) addRun(run *ciRun) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case !shortName.MatchString(run.id):
		return fmt.Errorf("%.40q cannot name a run; use up to 20 lower-case letters, digits and dashes", run.id)
	case w.runNamed(run.id) != nil:
		return fmt.Errorf("there is already a run %s; give this one another number", run.id)
	case len(w.runs) >= maxRuns:
		return fmt.Errorf("a scene can have %d runs; start fewer", maxRuns)
	}
	run.first = len(w.commands.all)
	w.runs = append(w.runs, run)
	return nil
}

func (w *World) runNamed(id string) *ciRun {
	if i := slices.IndexFunc(w.runs, func(r *ciRun) bool { return r.id == id }); i >= 0 {
		return w.runs[i]
	}
	return nil
}

// listRuns lists the runs, the newest first.
func (w *World) listRuns(terminal string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.runs) == 0 {
		return "No runs are on record.\n"
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tSTATUS\tRUNNER\tSTARTED")
	for _, r := range slices.SortedStableFunc(slices.Values(w.runs), func(a, b *ciRun) int { return b.started.Compare(a.started) }) {
		status, _ := r.status(w.commands.all)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", r.id, status, r.runner, ago(time.Since(r.started)))
	}
	_ = table.Flush()
	w.inquired(terminal, "ci list", "done")
	return out.String()
}

// describeRun returns a run's log, between how it started and how it stands.
func (w *World) describeRun(terminal, id string) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := w.runNamed(id)
	if r == nil {
		return "", fmt.Errorf("there is no run %.40q; see ci list", id)
	}
	status, sentence := r.status(w.commands.all)
	w.inquired(terminal, "ci logs "+id, status)
	return fmt.Sprintf("Run %s started on %s at %s\n%s\nRun %s %s.\n", id, r.runner, r.started.UTC().Format("2006-01-02 15:04:05 MST"),
		strings.TrimSpace("$ "+r.line+"\n"+string(r.log)), id, sentence), nil
}

func ago(d time.Duration) string {
	switch minutes := int(d.Minutes()); {
	case minutes < 1:
		return "just now"
	case minutes < 60:
		return fmt.Sprintf("%dm ago", minutes)
	case minutes < 48*60:
		return fmt.Sprintf("%dh%02dm ago", minutes/60, minutes%60)
	default:
		return fmt.Sprintf("%d days ago", minutes/(24*60))
	}
}
