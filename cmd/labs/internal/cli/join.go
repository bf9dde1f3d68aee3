package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/class/member"
	"github.com/statelabs/statelabs/cmd/labs/internal/course"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
)

const whatIsSent = `While this lab is open, your instructor's board is sent:
  - your name, step, time on it, checklist, points, predictions and raised hand
  - your last three Terraform commands, and how they ended
  - your saved work in this lab, from earlier runs too, as labs submit writes
    it: what you typed in its terminals, the files you edited there, your
    answers, and the hints and solutions you took
It is not sent your screen, anything typed at a password prompt, or anything
from outside the lab. Nobody can type into your terminals.
`

// joinFlags are --join and --learner.
type joinFlags struct {
	typed, learner string
	// lab is the one that was named, if any was.
	lab string
	// link is nil unless there is a class to join.
	link *class.Link
	// handed is the course that the lab came in, if it came from the board.
	handed *course.Course
	// unreached is set once the board has failed to answer, so that it is waited for only once.
	unreached error
}

func (j *joinFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&j.typed, "join", "", "join the class at this `URL`, from your instructor, and get its labs")
	cmd.Flags().StringVar(&j.learner, "learner", "", "your `NAME` in the class (default: ask, once)")
	completeFlag(cmd, "join", cobra.NoFileCompletions)
	completeFlag(cmd, "learner", cobra.NoFileCompletions)
}

// args checks the flags and the lab's name, which is optional with --join. If the
// class's code was typed with a space in it, the rest arrives as arguments, and is joined back on.
func (j *joinFlags) args(cmd *cobra.Command, args []string) error {
	if !cmd.Flags().Changed("join") {
		if cmd.Flags().Changed("learner") {
			return errors.New("--learner is your name in a class; give --join too, or leave it out")
		}
		return oneLab(cmd, args)
	}
	link, err := class.ParseLink(j.typed)
	for named := min(1, len(args)); err != nil && named >= 0; named-- {
		if mended, still := class.ParseLink(j.typed + strings.Join(args[named:], "")); still == nil {
			link, args, err = mended, args[:named], nil
		}
	}
	if err != nil {
		return fmt.Errorf("--join: %w", err)
	}
	if j.link = &link; cmd.Flags().Changed("learner") {
		if j.learner, err = learnerName(j.learner); err != nil {
			return err
		}
		if len(args) > 1 {
			return errors.New(`put a name of several words in quotes, as in --learner "First Last"`)
		}
	}
	if len(args) == 0 {
		return nil
	}
	j.lab = args[0]
	return oneLab(cmd, args)
}

// repeat returns the flag for a command that is suggested to the learner.
func (j joinFlags) repeat() string {
	if j.link == nil {
		return ""
	}
	return " --join " + shellWord(j.link.String())
}

// enrol says what is sent and, the first time, waits for the learner to agree.
// Only a board's own refusal stops the lab. It returns nil if there is no class.
func (j joinFlags) enrol(ctx context.Context, streams Streams, s selection) (*member.Client, error) {
	if j.link == nil {
		return nil, nil
	}
	folder, err := progress.Folder()
	if err != nil {
		return nil, err
	}
	client := &member.Client{Link: *j.link, Course: s.classCourse()}
	if client.Identity, err = member.Recall(folder, j.link.Code); err != nil {
		return nil, badInput{err}
	}
	rostered, unreached := "", j.unreached
	if unreached == nil {
		rostered, unreached = client.Check(ctx)
	}
	if errors.As(unreached, new(member.Refusal)) {
		return nil, badInput{fmt.Errorf("cannot join %s: %w", j.link, unreached)}
	}
	// The screen that follows is on standard output, wherever errors go.
	streams.Err = streams.Out
	fmt.Fprintf(streams.Out, "Joining the class at %s\n\n%s", printable(j.link.Board), whatIsSent)
	if !j.link.Encrypted() {
		fmt.Fprintln(streams.Out, "It goes as plain HTTP, which others on this network may be able to read.")
	}
	if unreached != nil {
		fmt.Fprintf(streams.Out, "\nThe board cannot be reached now: %v.\nThe lab runs anyway, and catches up when it can.\n", unreached)
	}
	fmt.Fprintln(streams.Out)

	name := cmp.Or(rostered, j.learner, client.Name)
	if j.learner != "" && name != j.learner {
		fmt.Fprintf(streams.Out, "This link is for %s, so --learner does not apply.\n", printable(name))
	}
	if name == "" {
		name = askName(ctx, streams)
	} else if client.Secret == "" {
		fmt.Fprintf(streams.Out, "Press Enter to join as %s, or Ctrl-C to stop. ", printable(name))
		_, _ = readLine(ctx, streams.In) // Its only error is the context's.
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if name, err = learnerName(name); err != nil {
		return nil, err
	}
	client.Identity, err = member.Enrol(folder, j.link.Code, name)
	return client, err
}

// attend starts sending the learner's progress to the board. It returns nil if there is no class.
func attend(client *member.Client, s selection, store *progress.Store) *member.Member {
	if client == nil {
		return nil
	}
	return member.Join(*client, func() ([]byte, error) {
		if sub := submission.FromProgress(s.lab, store, client.Name); len(sub.Scenes) > 0 {
			return sub.Encode()
		}
		return nil, nil
	})
}

// leave stops reporting to the board. It returns a message on whether the work
// arrived, and if not, what to do. again is the command that resumes the lab.
func leave(m *member.Member, s selection, again string) string {
	if m == nil {
		return ""
	}
	submit := strings.Replace(s.runCommand(), " run ", " submit ", 1) + " -o " + s.lab.ID + ".json"
	switch collected, err := m.Leave(); {
	case err != nil:
		return printable(fmt.Sprintf("Your latest work could not be sent to the board: %v.\n"+
			"It is saved here, and is sent the next time you run:\n  %s\nOr hand it in as a file:\n  %s\n", err, again, submit))
	case collected:
		return "The board has your work.\n"
	}
	return ""
}
