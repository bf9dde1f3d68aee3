package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

// validation is the result of labs validate. Its JSON form is a public interface.
type validation struct {
	Format int `json:"format"`
	// Outcome is failed if any lab has a problem, and otherwise passed.
	Outcome string      `json:"outcome"`
	Results []validated `json:"results"`
}

type validated struct {
	Lab      string        `json:"lab"`
	Problems labs.Problems `json:"problems"`
	// Warnings are looked for only if there are no problems.
	Warnings labs.Problems `json:"warnings"`
}

func newValidate(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate DIR...",
		Short: "Find the mistakes in a lab's files, without running it",
		Long: `Report every problem in lab.yaml and lesson.md as file:line, on each backend and
tool that the lab declares. DIR may be a course or a pack. Nothing is installed or
run, so it is safe on a lab that you have not read. Only labs test shows that the
lab works.

Problems are this command's result: they go to standard output, and the exit
code is 1, checked and did not pass. It is 2 if DIR holds no lab to check. A key
that has no effect gets a warning, which does not change the exit code.`,
		Example: `  labs validate ./my-lab
  labs validate ./my-course --format json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a lab's folder, or . for this one")
			}
			return nil
		},
		ValidArgsFunction: completePaths,
	}
	format := formatFlag(cmd, formatText, formatJSON)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		v, err := validate(args)
		if err != nil {
			return err
		}
		if format.value == formatJSON {
			err = writeJSON(streams.Out, v)
		} else {
			err = v.writeText(streams.Out)
		}
		if err == nil && v.Outcome == outcomeFailed {
			return errNotPassed
		}
		return err
	}
	return cmd
}

func validate(names []string) (validation, error) {
	v := validation{Format: 1, Outcome: outcomePassed}
	var absent []error
	var drafts []draft
	for _, name := range names {
		found, err := readDrafts(authorsFolder(name))
		drafts, absent = append(drafts, found...), append(absent, err)
	}
	for _, d := range drafts {
		name, lab, problems := d.name, d.lab, d.problems
		if slices.ContainsFunc(v.Results, func(r validated) bool { return r.Lab == name }) {
			continue
		}
		if lab == nil {
			if len(problems) > 0 {
				v.Outcome = outcomeFailed
			}
			v.Results = append(v.Results, validated{Lab: name, Problems: append(labs.Problems{}, problems...), Warnings: labs.Problems{}})
			continue
		}
		n, warnings := namedLab{name: name, lab: lab}, labs.Problems{}
		if problems = append(problems, n.locate(content.Check(lab))...); len(problems) > 0 {
			v.Outcome = outcomeFailed
		} else {
			warnings = append(warnings, n.locate(lab.Warnings())...)
		}
		v.Results = append(v.Results, validated{name, append(labs.Problems{}, problems...), warnings})
	}
	return v, errors.Join(absent...)
}

func (v validation) writeText(w io.Writer) error {
	var b strings.Builder
	for _, r := range v.Results {
		for _, warning := range r.Warnings {
			warning.Message = "warning: " + warning.Message
			fmt.Fprintln(&b, warning)
		}
		switch {
		case len(r.Warnings) > 0:
			fmt.Fprintf(&b, "ok    %s: %s\n", r.Lab, text.Plural(len(r.Warnings), "warning"))
		case len(r.Problems) == 0:
			fmt.Fprintf(&b, "ok    %s\n", r.Lab)
		default:
			fmt.Fprintf(&b, "%v\nFAIL  %s: %s\n", r.Problems, r.Lab, text.Plural(len(r.Problems), "problem"))
		}
	}
	_, err := io.WriteString(w, printable(b.String()))
	return err
}
