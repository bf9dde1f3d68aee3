package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/course"
	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

type packOptions struct {
	output      string
	noSolutions bool
}

func newPack(streams Streams) *cobra.Command {
	var o packOptions
	cmd := &cobra.Command{
		Use:   "pack DIR -o FILE",
		Short: "Put a course or a lab in one file, to hand out",
		Long: `Check a course or a single lab as labs validate does, and write it to one file.
Every command that takes the folder takes that file too.

A course is a folder of labs with a course.yaml:

  format: 1
  title: Locks at Acme
  labs: [locking, friday-outage]

A pack holds each lab's lab.yaml, lesson, shared rules and starting files, and
nothing else. With --no-solutions, its checks, hints and right answers can still
be read. docs/making-a-course.md says more.`,
		Example: `  labs pack ./acme -o acme.labs
  labs pack ./acme --no-solutions -o learners.labs`,
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) != 1 || args[0] == "":
				return errors.New("name one folder, of a course or a lab; to pack several labs, list them in a course.yaml")
			case o.output == "":
				return errors.New("name the file to write, as in -o course.labs")
			}
			return nil
		},
		ValidArgsFunction: completeFolders,
		RunE:              func(_ *cobra.Command, args []string) error { return o.run(streams, authorsFolder(args[0])) },
	}
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write the pack to `FILE`")
	cmd.Flags().BoolVar(&o.noSolutions, "no-solutions", false, "leave out the solutions, other ways and traps")
	return cmd
}

func (o packOptions) run(streams Streams, path string) error {
	v, err := validate([]string{path})
	if err != nil {
		return err
	}
	var problems labs.Problems
	for _, r := range v.Results {
		problems = append(problems, r.Problems...)
	}
	if len(problems) > 0 {
		return problems
	}
	c, err := course.Open(path)
	if err != nil {
		return err
	}
	if err := o.checkOutput(streams, path); err != nil {
		return badInput{err}
	}
	out, err := openOutput(o.output, streams.Out)
	if err != nil {
		return err
	}
	defer out.discard()
	var strays []string
	err = course.Pack(out, c, course.Options{NoSolutions: o.noSolutions, LeftOut: func(path string) { strays = append(strays, path) }})
	if errors.As(err, new(course.Refusal)) {
		return badInput{err}
	} else if err != nil {
		return err
	}
	if err := out.keep(); err != nil {
		return err
	}
	for _, path := range strays {
		fmt.Fprintf(streams.Err, "Left out %s. It is among the starting files, so remove it there too, or grading with the folder will say that the scene has changed.\n", printable(path))
	}
	if o.output != "-" {
		solutions := "with its solutions (--no-solutions leaves them out)"
		if o.noSolutions || c.NoSolutions() {
			solutions = "without solutions"
		}
		fmt.Fprint(streams.Err, printable(fmt.Sprintf("Wrote %s: %s, %s, %s.\nLearners play it with: labs run %s\n",
			o.output, c.Title, text.Plural(len(c.Labs), "lab"), solutions, shellWord(asFolder(filepath.Base(o.output))))))
	}
	return nil
}

// checkOutput refuses an -o that would cost the author something.
func (o packOptions) checkOutput(streams Streams, path string) error {
	if _, onScreen := terminal(streams.Out); o.output == "-" && onScreen {
		return errors.New("a pack is not text; give -o a file")
	}
	target, targetErr := os.Stat(o.output)
	source, sourceErr := os.Stat(path)
	switch extension := filepath.Ext(o.output); {
	case targetErr == nil && sourceErr == nil && os.SameFile(source, target):
		return fmt.Errorf("%s is what is being packed; give -o another name, such as course.labs", o.output)
	case extension == ".yaml" || extension == ".md":
		return fmt.Errorf("a pack is not text, and %s may be a lab's own file; give -o a name such as course.labs", o.output)
	}
	return nil
}

// needSolutions refuses a lab that was packed without them. The verb says what they are needed for.
func (n namedLab) needSolutions(verb string) error {
	if !n.entry().NoSolutions {
		return nil
	}
	return badInput{fmt.Errorf("%s was packed with --no-solutions, so it has no solutions to %s; use the author's folder or a full pack", n.from.Path, verb)}
}
