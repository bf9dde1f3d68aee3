package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

// submissionHolds tells the learner what they are handing in.
const submissionHolds = `It holds your name, what you typed in the lab's terminals, each line's exit
status, your answers, the points you saw, and the hints and solutions you took.
It holds the lab's files that you changed, even from outside the lab. What you
typed at a hidden prompt is replaced by a substitute, unless it is one of the lab's
own words.`

var errNoWork = errors.New("there is no saved work to submit")

type submitOptions struct {
	targetFlags
	machine         machineFlags
	learner, output string
	noCheck         bool
}

func newSubmit(streams Streams) *cobra.Command {
	var o submitOptions
	cmd := &cobra.Command{
		Use:   "submit LAB",
		Short: "Write your work to a file, to hand in",
		Long: `Write your best attempt at each scene to one text file, which you can read, commit
or mail. Nothing is sent anywhere. Your instructor replays it to get your mark.
Of a course, it writes a file for each lab that you played, in the folder -o names.

` + submissionHolds + `

Once the file is written, the replay is tried here, in the sandbox. Any scene that
comes out lower than you saw is named, so that you can play it again.`,
		Example: `  labs submit locking --learner "Ada Lovelace" -o ada.json
  labs submit locking --backend s3 --learner ada -o ada.json
  labs submit acme.labs --learner ada -o my-work`,
		Args:              oneLab,
		ValidArgsFunction: completeOneLab,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), streams, args[0]) },
	}
	o.define(cmd, "the one you played", nil, nil)
	o.machine.add(cmd)
	cmd.Flags().BoolVar(&o.noCheck, "no-check", false, "skip the trial replay")
	cmd.Flags().StringVar(&o.learner, "learner", "", "your `NAME`, as your instructor knows it (default: ask)")
	completeFlag(cmd, "learner", cobra.NoFileCompletions)
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write the submission to `FILE`, or a course's to that folder")
	return cmd
}

func (o submitOptions) run(ctx context.Context, streams Streams, name string) error {
	all, err := openLabs([]string{name})
	if err != nil {
		return err
	}
	if len(all) > 1 {
		return o.runCourse(ctx, streams, all)
	}
	s, err := all[0].on(o.targetFlags)
	if err != nil {
		return err
	}
	return o.submit(ctx, streams, s)
}

func (o submitOptions) submit(ctx context.Context, streams Streams, s selection) error {
	store, err := o.played(s, streams.Err)
	if err != nil {
		return err
	}
	if o.learner == "" {
		o.learner = askName(ctx, streams)
	}
	learner, err := learnerName(o.learner)
	if err != nil {
		return err
	}
	out, err := openOutput(o.output, streams.Out)
	if err != nil {
		return err
	}
	defer out.discard()
	sub := submission.FromProgress(s.lab, store, learner)
	if err := writeSubmission(out, sub); err != nil {
		return err
	}
	if out.Writer != streams.Out {
		fmt.Fprintf(streams.Err, "Wrote %s. ", printable(o.output))
	}
	fmt.Fprint(streams.Err, printable(describeSubmission(sub, store.Lab(s.lab), store)))
	if !o.noCheck {
		s.target = sub.Target
		o.check(ctx, streams.Err, s, sub, store)
	}
	return nil
}

// askName returns "" if there is no terminal to ask on, or no answer.
func askName(ctx context.Context, streams Streams) string {
	if !streams.canAsk() {
		return ""
	}
	fmt.Fprint(streams.Err, "Your name, as your instructor knows it: ")
	name, _ := readLine(ctx, streams.In) // Its only error is the context's.
	return name
}

func learnerName(flag string) (string, error) {
	name := strings.TrimSpace(flag)
	if err := submission.CheckLearner(name); err != nil {
		return "", badInput{fmt.Errorf("%w; give it as --learner \"First Last\"", err)}
	}
	return name, nil
}

func writeSubmission(out output, sub submission.Submission) error {
	data, err := sub.Encode()
	if err != nil {
		return badInput{err}
	}
	if _, err := out.Write(data); err != nil {
		return err
	}
	return out.keep()
}

// played returns the progress on the one target that has work and fits the flags.
func (o submitOptions) played(s selection, warnings io.Writer) (*progress.Store, error) {
	stores, err := s.progress().All(s.lab)
	if err != nil {
		return nil, err
	}
	stores = slices.DeleteFunc(stores, func(store *progress.Store) bool {
		t := store.Target()
		if o.backend != "" && o.backend != t.Backend || o.tool != "" && o.tool != t.Tool {
			return true
		}
		if notice := store.Notice(); notice != "" {
			fmt.Fprintln(warnings, "labs:", printable(notice))
		}
		return len(submission.FromProgress(s.lab, store, "").Scenes) == 0
	})
	switch len(stores) {
	case 0:
		return nil, badInput{fmt.Errorf("%w; play the lab first: %s", errNoWork, s.runCommand())}
	case 1:
		return stores[0], nil
	}
	choices := s.name + " has been played in more than one way; choose with"
	for _, store := range stores {
		t, points := store.Target(), store.Card(s.lab).Score().Points
		choices += fmt.Sprintf("\n  --backend %s --tool %s  (%s)", t.Backend, t.Tool, text.Plural(points, "point"))
	}
	return nil, badInput{errors.New(choices)}
}

func describeSubmission(sub submission.Submission, lab *labs.Lab, store *progress.Store) string {
	var b strings.Builder
	where := fmt.Sprintf(", on %s with %s", sub.Backend, sub.Tool)
	if sub.Tool == labs.NoTool {
		where = ""
	}
	fmt.Fprintf(&b, "This is %s's work in %s%s:\n\n", sub.Learner, sub.Lab, where)
	added, column := sub.Added(lab), 0
	for _, scene := range lab.Scenes {
		column = max(column, len(scene.ID))
	}
	for _, scene := range lab.Scenes {
		saved, _ := store.Scene(scene.ID)
		notes := []string{"not attempted"}
		if slices.Contains(added, scene.ID) {
			notes = []string{"added since you played, so it is not marked"}
		}
		if a := saved.Attempt; submission.Attempted(a) {
			notes = []string{fmt.Sprintf("%d of %s", store.CardIn(lab).Points(scene), text.Plural(scene.Points(), "point"))}
			hints := 0
			for _, n := range saved.Past().Hints {
				hints += n
			}
			if hints > 0 {
				notes = append(notes, text.Plural(hints, "hint"))
			}
			if attempts := saved.Past().Attempts; attempts > 1 {
				notes = append(notes, text.Plural(attempts, "attempt"))
			}
			if saved.Known != nil {
				notes = append(notes, "not finished, so its points are not shown")
			}
			if len(a.Shown) > 0 {
				notes = append(notes, text.Plural(len(a.Shown), "solution")+" shown")
			}
			if !lab.Unchanged(scene.ID, a.Version, a.Edition) {
				notes = append(notes, "changed since you played it: play it again to be sure of the points")
			}
		}
		fmt.Fprintf(&b, "  %-*s  %s\n", column, scene.ID, strings.Join(notes, ", "))
	}
	for _, id := range sub.LeftOut {
		fmt.Fprintf(&b, "  %-*s  left out, since it cannot run here\n", column, id)
	}
	fmt.Fprintf(&b, "\n%s\nIt is plain text, so read it before you hand it in. Your mark comes from replaying it.\n", submissionHolds)
	return b.String()
}
