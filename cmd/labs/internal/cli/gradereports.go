package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/report"
)

// formatGradescope needs special care: Gradescope must get a valid file even if grading fails.
const formatGradescope = "gradescope"

func reportFormats() []string { return slices.Concat(report.Formats(), peopleFormats()) }

// reportFlags are --format, -o and --report.
type reportFlags struct {
	format *choice
	output string
	more   []string
}

func (f *reportFlags) add(cmd *cobra.Command) {
	f.format = formatFlag(cmd, reportFormats()...)
	// The list is too wide to stand beside the flag.
	cmd.Flags().Lookup("format").Usage = "write the result in this `FORMAT`: " + strings.Join(f.format.allowed, ", ")
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write the result to `FILE`")
	cmd.Flags().StringArrayVar(&f.more, "report", nil, "also write a report, as `FORMAT=FILE` or feedback=DIR; may be repeated")
}

type reportFile struct {
	format, path string
	out          output
	written      bool
	// plan is set for a report that fills in an export from Canvas or Moodle.
	plan *report.Export
	// notes tell the instructor what an export or the feedback pages came to hold.
	notes []string
}

func (r *reportFile) toStdout() bool { return r.path == "" || r.path == "-" }

// reports are all that one run writes.
type reports []*reportFile

func (f *reportFlags) list() (reports, error) {
	all := reports{{format: f.format.value, path: f.output}}
	for _, flag := range f.more {
		format, path, _ := strings.Cut(flag, "=")
		if path == "" || format != formatFeedback && !slices.Contains(reportFormats(), format) {
			return nil, badInput{fmt.Errorf("--report is %.80q; give FORMAT=FILE, with one of %s, or feedback=DIR", flag, strings.Join(reportFormats(), ", "))}
		}
		r := &reportFile{format: format, path: path}
		if slices.ContainsFunc(all, func(other *reportFile) bool {
			return r.toStdout() && other.toStdout() || samePath(other.path, path)
		}) {
			return nil, badInput{fmt.Errorf("two reports would go to %s; give each its own file", path)}
		}
		all = append(all, r)
	}
	return all, nil
}

// samePath reports whether two paths, which need not exist yet, name one file.
func samePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// checkOverwrite returns an error if a report would overwrite one of the inputs.
func (all reports) checkOverwrite(inputs []string) error {
	for _, r := range all {
		target, err := os.Stat(r.path)
		if err != nil || !target.Mode().IsRegular() {
			continue
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, target) {
				return badInput{fmt.Errorf("the %s report would replace %s, which is being read; choose another file", r.format, input)}
			}
		}
	}
	return nil
}

func (all reports) open(stdout io.Writer) (err error) {
	for _, r := range all {
		if r.format == formatFeedback {
			if err := r.checkFeedback(); err != nil {
				return err
			}
			continue
		}
		// Gradescope kills the grader at its time limit, so write a report for that case first.
		if info, err := os.Lstat(r.path); !r.toStdout() && (err != nil || info.Mode().IsRegular()) {
			reports{r}.writeFailure(errors.New("grading was stopped before it finished"), stdout)
		}
		if r.out, err = openOutput(r.path, stdout); err != nil {
			return err
		}
	}
	return nil
}

func (all reports) discard() {
	for _, r := range all {
		if r.out.discard != nil {
			r.out.discard()
		}
	}
}

// write goes on to the other reports if one fails, since replaying again is slow.
func (all reports) write(class *grade.Spool) (failures error) {
	for _, r := range all {
		err := r.write(r.out, class)
		if r.written = err == nil; err != nil {
			failures = errors.Join(failures, fmt.Errorf("cannot write the %s report: %w", r.format, err))
		}
	}
	return failures
}

func (r *reportFile) write(out output, class *grade.Spool) (err error) {
	if r.format == formatFeedback {
		return r.writeFeedback(class)
	}
	buffered := bufio.NewWriter(out)
	switch {
	case r.plan != nil:
		r.notes, err = r.plan.Write(buffered, class.Gradebook())
	case r.format == formatGradebook:
		err = report.WriteGradebook(buffered, class.Gradebook())
	default:
		err = report.Write(buffered, r.format, class)
	}
	if err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return out.keep()
}

// writeFailure writes a Gradescope report that says why there is no mark, if one
// was asked for. It drops its own errors, since the caller reports cause, which matters more.
func (all reports) writeFailure(cause error, stdout io.Writer) {
	for _, r := range all {
		if r.format != formatGradescope || r.written {
			continue
		}
		class, err := grade.NewSpool(100, grade.Shard{})
		if err != nil {
			return
		}
		_ = class.Add(grade.Result{File: "submission", Outcome: grade.Unchecked, Problem: cause.Error()})
		if out, err := openOutput(r.path, stdout); err == nil {
			_ = r.write(out, class)
			out.discard()
		}
		_ = class.Close()
	}
}
