package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/report"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

const (
	sandboxAuto = "auto"
	// maxSkipsNamed limits the skipped files listed, since Git checkouts have many.
	maxSkipsNamed = 20
)

type gradeOptions struct {
	targetFlags
	machine  machineFlags
	reports  reportFlags
	roster   rosterFlags
	labs     []string
	minScore float64
	jobs     int
	seed     int
	sandbox  choice
	timeout  time.Duration
	shard    string
	merge    bool
	adjust   string
	noCache  bool
}

func newGrade(streams Streams) *cobra.Command {
	o := gradeOptions{sandbox: choice{value: sandboxAuto, allowed: []string{sandboxAuto, grade.SandboxNone}}}
	cmd := &cobra.Command{
		Use:   "grade PATH...",
		Short: "Replay submissions and mark them",
		Long: `Replay each scene of each submission in a sandbox, against real Terraform, and
mark what happens with your own copy of the lab. Nothing that a file claims
earns a point. PATH is a submission, or a folder or zip to search for them.
Each scene's result is cached, so grading again replays only what has changed.

Exit codes, of which the highest that applies is given:
  0  everyone passed
  1  someone did not pass
  2  bad usage, a submission is invalid or was made for an older lab, a
     correction could not be applied, or work could not be matched to the roster
  3  something could not be checked, which is never scored against a learner`,
		Example: `  labs grade ada.json
  labs grade class/ --lab locking --min-score 80 --report html=class.html --report csv=marks.csv
  labs grade submissions.zip --roster export.csv --report canvas=upload.csv --report gradebook=marks.csv
  labs grade class/ --adjust corrections.csv
  labs grade class/ --shard 1/4 --format json -o shard-1.json
  labs grade --merge shard-*.json --format html -o class.html`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a submission, or a folder or zip of them")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, streams, args) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.labs, "lab", nil, "accept only this `LAB`, a built-in name, a folder or a pack; may be repeated (default: any built-in one)")
	flags.Float64Var(&o.minScore, "min-score", 100, "the pass mark, in `PERCENT`")
	flags.IntVar(&o.jobs, "jobs", min(runtime.GOMAXPROCS(0), maxJobs), "replay `N` scenes at once")
	flags.Lookup("jobs").DefValue = "one for each core"
	flags.Var(&o.sandbox, "sandbox", "none runs one submission's commands as you: only for a throw-away container")
	flags.DurationVar(&o.timeout, "timeout", 5*time.Minute, "stop replaying a scene after this `TIME`")
	flags.BoolVar(&o.noCache, "no-cache", false, "replay every scene, and neither read nor write the cache of graded scenes")
	flags.StringVar(&o.shard, "shard", "", "grade only part `I/N` of the class")
	flags.BoolVar(&o.merge, "merge", false, "replay nothing, and join the JSON reports that PATH names")
	flags.StringVar(&o.adjust, "adjust", "", "apply the corrections in this CSV `FILE`, with the columns learner, lab, step, points and reason")
	seedFlag(cmd, &o.seed, "in a lab that draws its scenes, accept only the draw of this `NUMBER`")
	o.define(cmd, "any that the lab has", nil, nil)
	o.machine.add(cmd)
	o.reports.add(cmd)
	o.roster.add(cmd)
	completeFlag(cmd, "lab", completeLabs)
	completeFlag(cmd, "sandbox", cobra.FixedCompletions(o.sandbox.allowed, cobra.ShellCompDirectiveNoFileComp))
	for _, name := range []string{"min-score", "jobs", "timeout", "shard"} {
		completeFlag(cmd, name, cobra.NoFileCompletions)
	}
	return cmd
}

func (o gradeOptions) run(cmd *cobra.Command, streams Streams, paths []string) error {
	wanted, err := o.reports.list()
	if err != nil {
		return err
	}
	found := &submission.Found{}
	if err = o.check(cmd); err == nil && !o.merge {
		found, err = findSubmissions(paths, streams)
	}
	defer found.Close()
	if clash := wanted.checkOverwrite(slices.Concat(paths, found.Files, found.Zips, []string{o.adjust, o.roster.path})); clash != nil {
		return clash
	}
	defer wanted.discard()
	var class *grade.Spool
	var corrections []grade.Correction
	var people *enrolment
	if err == nil {
		if people, err = o.roster.read(wanted, o.shard != ""); err != nil {
			err = badInput{err}
		}
	}
	if err == nil {
		corrections, err = o.corrections()
	}
	if err == nil {
		err = wanted.open(streams.Out)
	}
	if err == nil && o.merge {
		if class, err = mergeReports(paths); err == nil {
			err = people.plan(func() []grade.Lab { return class.Gradebook().Labs })
		}
	} else if err == nil {
		class, err = o.replay(cmd.Context(), streams, paths, found, people)
	}
	if class != nil {
		defer class.Close()
	}
	var unused []grade.RowError
	if err == nil && len(corrections) > 0 {
		unused, err = class.Adjust(corrections, otherShards(class.Summary().Shard, found.Files), found)
	}
	var unassigned []error
	if err == nil {
		unassigned = class.SetRoster(people.roster, people.owners)
		err = wanted.write(class)
	}
	if err != nil {
		wanted.writeFailure(err, streams.Out)
		return err
	}
	wanted.tellFeedback(streams.Err)
	verdict := conclude(class.Summary(), streams, wanted)
	if people.roster != nil || wanted.byPeople() {
		verdict = worse(verdict, people.summarise(class.Gradebook(), unassigned, streams), streams)
	}
	return worse(verdict, o.reportUnused(unused, streams), streams)
}

// worse returns whichever error has the higher exit code. fault is a badInput or
// nil. If verdict wins, fault is printed here, so that the user still sees it.
func worse(verdict, fault error, streams Streams) error {
	switch {
	case fault == nil:
		return verdict
	case verdict == nil || errors.Is(verdict, errNotPassed):
		return fault
	}
	fmt.Fprintln(streams.Err, "labs:", fault)
	return verdict
}

func (o gradeOptions) check(cmd *cobra.Command) error {
	for _, name := range []string{"lab", "min-score", "seed", "sandbox", "timeout", "no-cache", "shard", "backend", "tool", "tool-path", "tool-version", "runtime"} {
		if o.merge && cmd.Flags().Changed(name) {
			return badInput{fmt.Errorf("--merge replays nothing, so --%s would have no effect; give it when grading the shards", name)}
		}
	}
	switch {
	case !(o.minScore >= 0 && o.minScore <= 100):
		return badInput{fmt.Errorf("--min-score is %g; choose from 0 to 100", o.minScore)}
	case o.jobs < 1 || o.jobs > maxJobs:
		return badInput{fmt.Errorf("--jobs is %d; choose from 1 to %d", o.jobs, maxJobs)}
	case o.timeout < time.Second:
		return badInput{fmt.Errorf("--timeout is %s; give 1s or more", o.timeout)}
	}
	return nil
}

func findSubmissions(paths []string, streams Streams) (*submission.Found, error) {
	skips := 0
	found, err := submission.Find(paths, func(path, why string) {
		if skips++; skips <= maxSkipsNamed {
			fmt.Fprintf(streams.Err, "Skipped %s: %s\n", printable(path), why)
		}
	})
	if skips > maxSkipsNamed {
		fmt.Fprintf(streams.Err, "Skipped %d more\n", skips-maxSkipsNamed)
	}
	if err == nil && len(found.Files) == 0 {
		err = errors.New("found no submissions; learners make them with labs submit")
	}
	if err != nil {
		return &submission.Found{}, badInput{err}
	}
	return found, nil
}

// accepted returns the labs that submissions may choose from.
func (o gradeOptions) accepted() ([]*labs.Lab, error) {
	fit, err := fitting(o.labs, o.only)
	var all []*labs.Lab
	for _, s := range fit {
		if slices.ContainsFunc(all, func(lab *labs.Lab) bool { return lab.ID == s.lab.ID }) {
			return nil, badInput{fmt.Errorf("--lab names two labs called %s; give one", s.lab.ID)}
		}
		if _, err := s.lesson(); err != nil {
			return nil, err
		}
		all = append(all, s.lab)
	}
	return all, err
}

func (o gradeOptions) replay(ctx context.Context, streams Streams, paths []string, found *submission.Found, people *enrolment) (*grade.Spool, error) {
	files := found.Files
	var shard grade.Shard
	if o.shard != "" {
		var err error
		if shard, err = grade.ParseShard(o.shard); err != nil {
			return nil, badInput{err}
		}
		shard.ClassSize = len(files)
	}
	if o.sandbox.value == grade.SandboxNone && len(files) > 1 {
		return nil, badInput{fmt.Errorf("--sandbox none is for one submission, and there are %d: each could change the others' marks; give each its own container", len(files))}
	}
	accepted, err := o.accepted()
	if err != nil {
		return nil, err
	}
	graded := o.gradedLabs(accepted)
	if err := people.plan(func() []grade.Lab { return handedIn(graded, found) }); err != nil {
		return nil, err
	}
	class, err := grade.NewSpool(o.minScore, shard)
	if err != nil {
		return nil, err
	}
	class.AddLabs(graded)
	files = shard.Pick(files)
	cache := o.openCache(streams.Err)
	defer closeCache(cache, streams.Err)
	meter, label := newMeter(streams.Err), "Grading "+text.Plural(len(files), "submission")
	defer meter.clear()
	meter.count(label, 0, len(files))
	err = grade.Class(ctx, files, grade.Options{
		Labs: accepted, Only: labs.Target{Backend: o.backend, Tool: o.tool}, Seed: o.seed, Jobs: o.jobs, Named: paths, Found: found, Cache: cache,
		Done: func(done, total int) { meter.count(label, done, total) },
		Config: func(lab *labs.Lab, target labs.Target) engine.Config {
			c := o.machine.config(selection{namedLab{name: lab.ID, lab: lab}, target}, meter)
			// --tool-path and --tool-version apply to one tool, and submissions may use either.
			if target.Tool != cmp.Or(o.tool, lab.Tools[0]) {
				c.ToolPath, c.ToolVersion = "", ""
			}
			c.Sandbox, c.ReplayLimit = o.sandbox.value == sandboxAuto, o.timeout
			return c
		},
	}, class)
	if errors.Is(err, engine.ErrNoSandbox) {
		err = fmt.Errorf("%w\nA submission is someone else's shell commands, so none was replayed. In a throw-away container, one submission can be graded with --sandbox none", err)
	}
	return class, err
}

func mergeReports(files []string) (*grade.Spool, error) {
	class, err := grade.NewSpool(0, grade.Shard{})
	if err != nil {
		return nil, err
	}
	for _, path := range files {
		file, err := os.Open(path)
		if err == nil {
			err = errors.Join(report.ReadJSON(file, class), file.Close())
		}
		if err != nil {
			return class, badInput{fmt.Errorf("cannot merge %s: %w", path, err)}
		}
	}
	if err := class.CheckWhole(); err != nil {
		return class, badInput{err}
	}
	return class, nil
}

// conclude chooses the exit code, and prints the totals unless a text report has.
func conclude(s grade.Summary, streams Streams, written reports) error {
	if !slices.ContainsFunc(written, func(r *reportFile) bool { return r.format == formatText && r.toStdout() }) {
		line := fmt.Sprintf("%d of %d passed", s.Passed, s.Submissions)
		for _, c := range []struct {
			n       int
			outcome grade.Outcome
		}{{s.Failed, grade.Failed}, {s.Outdated, grade.Outdated}, {s.Invalid, grade.Invalid}, {s.Unchecked, grade.Unchecked}} {
			if c.n > 0 {
				line += fmt.Sprintf(", %d %s", c.n, c.outcome)
			}
		}
		fmt.Fprintln(streams.Err, line)
	}
	switch unmarked := s.Invalid + s.Outdated; {
	case s.Unchecked > 0:
		return errNotChecked
	case unmarked > 0:
		return badInput{fmt.Errorf("%s could not be marked; the report says why", text.Plural(unmarked, "submission"))}
	case s.Failed > 0:
		return errNotPassed
	}
	return nil
}
