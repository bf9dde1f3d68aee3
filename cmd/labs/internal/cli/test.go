package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/engine"
)

const maxJobs = 64

type testOptions struct {
	targetFlags
	machine         machineFlags
	scene, output   string
	record, learner string
	jobs            int
	format          *choice
}

func newTest(streams Streams) *cobra.Command {
	var o testOptions
	cmd := &cobra.Command{
		Use:   "test [LAB...]",
		Short: "Prove that labs work on this machine",
		Long: `Play labs without a screen, through the same terminals that a learner gets, and
prove three things of every step: doing nothing fails, each trap fails, and the
solution and any other way pass. The lesson must also have a section for every
step. What cannot be tried for lack of a program is named, and the exit code is 3.
The solution of a lab from a folder must also keep its points in the sandbox
that labs grade uses, if this machine has one.

LAB is a built-in name, a folder or a pack. Of a course it tests every lab that
the flags fit, and with no LAB, every such built-in one. Your own progress is
not touched.`,
		Example: `  labs test
  labs test ./my-lab --scene first
  labs test locking --backend all --format json -o proofs.json
  labs test locking --record sample.json --learner Sample`,
		ValidArgsFunction: completeLabs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.jobs > maxJobs || (o.jobs < 1 && cmd.Flags().Changed("jobs")) {
				return badInput{fmt.Errorf("--jobs is %d; choose from 1 to %d", o.jobs, maxJobs)}
			}
			return o.run(cmd.Context(), streams, args)
		},
	}
	o.add(cmd, every)
	o.machine.add(cmd)
	sceneFlag(cmd, &o.scene, "test only the scene with this `ID`")
	o.format = formatFlag(cmd, formatText, formatJSON)
	cmd.Flags().IntVar(&o.jobs, "jobs", 0, "play `N` scenes at once (default: one for each core, or 1 without PID namespaces)")
	completeFlag(cmd, "jobs", cobra.NoFileCompletions)
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write the result to `FILE`")
	cmd.Flags().StringVar(&o.record, "record", "", "if the lab passes, write its solution to `FILE` as a submission")
	cmd.Flags().StringVar(&o.learner, "learner", "", "the `NAME` on that submission")
	completeFlag(cmd, "learner", cobra.NoFileCompletions)
	return cmd
}

func (o testOptions) run(ctx context.Context, streams Streams, names []string) error {
	selections, err := o.selections(names)
	if err != nil {
		return err
	}
	if err := trustAll(ctx, streams, selections); err != nil {
		return err
	}
	out, err := openOutput(o.output, streams.Out)
	if err != nil {
		return err
	}
	defer out.discard()
	recording, err := o.openRecord(selections)
	if err != nil {
		return err
	}
	defer recording.discard()

	report := testReport{Format: 1}
	for _, s := range selections {
		result, err := o.prove(ctx, s, newMeter(streams.Err))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if errors.Is(err, engine.ErrSetting) {
			return err
		}
		// One backend's failure does not keep the others from being tested.
		result.conclude(err)
		report.add(result)
		if o.format.value == formatText {
			if err := result.writeText(out); err != nil {
				return err
			}
		}
		if o.format.value != formatText || out.Writer != streams.Out {
			fmt.Fprintln(streams.Err, result.summary())
		}
		if result.NoSandbox != "" {
			fmt.Fprintln(streams.Err, printable("Grading the solution was not tried: "+result.NoSandbox))
		}
	}
	if o.format.value == formatJSON {
		if err := writeJSON(out, report); err != nil {
			return err
		}
	}
	if err := out.keep(); err != nil {
		return err
	}
	if err := report.err(); err != nil || o.record == "" {
		return err
	}
	return o.recordSolution(ctx, selections[0], recording, newMeter(streams.Err))
}

// selections returns what to test, having checked every lab before any is played.
func (o testOptions) selections(names []string) ([]selection, error) {
	all, err := fitting(names, o.targets)
	if err != nil {
		return nil, err
	}
	for _, s := range all {
		if err := s.needSolutions("test"); err != nil {
			return nil, err
		}
		if _, err := s.lesson(); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// targets returns the lab on each backend that was asked for and has the
// scene, or the reason why there is none.
func (o testOptions) targets(n namedLab) (found []selection, err error) {
	if o.tool == every {
		// In labs test only --backend accepts "all". This error lists the lab's tools.
		_, err = n.on(targetFlags{tool: o.tool})
		return nil, err
	}
	all, err := o.targetsOf(n)
	for _, s := range all {
		if err = s.checkScene(o.scene); err == nil {
			found = append(found, s)
		}
	}
	if len(found) == 0 {
		return nil, err
	}
	return found, nil
}

func (o testOptions) prove(ctx context.Context, s selection, meter *meter) (result testResult, err error) {
	defer meter.clear()
	result = testResult{Lab: s.name, Target: s.target}
	config := o.machine.config(s, meter)
	runner, err := engine.Open(ctx, config)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, runner.Close()) }()
	result.ToolVersion = runner.ToolVersion()
	if o.scene == "" {
		result.LeftOut = runner.LeftOut()
	}

	jobs := o.jobs
	if jobs == 0 {
		jobs = 1
		if runner.Isolated() {
			jobs = min(runtime.GOMAXPROCS(0), maxJobs)
		}
	}
	label, start := "Testing "+result.subject(), time.Now()
	result.Proofs, err = runner.Prove(ctx, engine.ProveOptions{
		Scene: o.scene, Jobs: jobs,
		Done: func(done, total int) { meter.count(label, done, total) },
	})
	if err == nil && !s.lab.Builtin() && len(result.failures()) == 0 {
		var lost []engine.Proof
		lost, err = o.proveInSandbox(ctx, runner, config, jobs)
		result.Proofs = append(result.Proofs, lost...)
		if errors.Is(err, engine.ErrNoSandbox) {
			result.NoSandbox, err = err.Error(), nil
		}
	}
	result.Seconds = float64(time.Since(start).Milliseconds()) / 1000
	return result, err
}
