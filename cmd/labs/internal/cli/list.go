package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

// listing is the result of labs list. Its JSON form is a public interface.
type listing struct {
	Format int `json:"format"`
	// Title is that of the course that was named, if one was.
	Title string      `json:"title,omitempty"`
	Labs  []listedLab `json:"labs"`
	// Next is the command to run next, or empty when everything is finished.
	Next string `json:"next"`
	// Begun is absent if a course was named.
	Begun []begunCourse `json:"begun,omitzero"`
}

type listedLab struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Summary  string   `json:"summary"`
	Minutes  int      `json:"minutes"`
	After    []string `json:"after"`
	Backends []string `json:"backends"`
	Tools    []string `json:"tools"`
	Scenes   []string `json:"scenes"`
	// Draw is how many of the scenes a sitting has, if not all.
	Draw     int        `json:"draw,omitempty"`
	Progress []standing `json:"progress"`
}

func newList(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [COURSE]",
		Aliases: []string{"ls"},
		Short:   "List the labs, your progress, and what to run next",
		Long: `List the built-in labs with your progress, and then the courses and the labs from
folders that you have begun. With COURSE, a folder or a pack, list its labs.`,
		Example: `  labs list
  labs list acme.labs
  labs list --format json | jq -r '.labs[].id'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeOneLab,
	}
	format := formatFlag(cmd, formatText, formatJSON)
	forgotten := cmd.Flags().String("forget", "", "stop listing the course or lab at `PATH`; its progress stays")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("forget") {
			if err := forget(*forgotten, streams.Err); err != nil {
				return err
			}
		}
		all, err := openLabs(args)
		if err != nil {
			return err
		}
		l, err := list(all)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			l.Begun = listBegun()
		} else if all[0].from != nil {
			l.Title = all[0].from.Title
		}
		if format.value == formatJSON {
			return writeJSON(streams.Out, l)
		}
		return l.writeText(streams.Out)
	}
	return cmd
}

func list(all []namedLab) (listing, error) {
	l := listing{Format: 1}
	for _, n := range all {
		lab := n.lab
		saved, err := n.standings()
		if err != nil {
			return l, err
		}
		l.Labs = append(l.Labs, listedLab{
			ID: lab.ID, Title: lab.Title, Summary: lab.Summary, Minutes: lab.Minutes,
			After: append([]string{}, lab.After...), Backends: lab.Backends, Tools: lab.Tools,
			Scenes: lab.For(lab.Targets()[0]).SceneIDs(),
			Draw:   lab.Draw, Progress: saved,
		})
	}
	next, err := suggestions(all, nil)
	if len(next) > 0 {
		l.Next = next[0].runCommand()
	}
	return l, err
}

func (l listing) writeText(w io.Writer) error {
	var b strings.Builder
	if l.Title != "" {
		b.WriteString(emphasis(w, l.Title) + "\n\n")
	}
	for i, lab := range l.Labs {
		// A vertical line joins each lab to the next, to show their order.
		rail := "│  "
		if i == len(l.Labs)-1 {
			rail = "   "
		}
		fmt.Fprintf(&b, "%s  %s  %s\n", lab.mark(), emphasis(w, lab.ID), text.OneLine(lab.Title))
		for _, detail := range lab.details() {
			for _, line := range text.Wrap(printable(detail), width(w)-3) {
				b.WriteString(rail + line + "\n")
			}
		}
		b.WriteString(strings.TrimSpace(rail) + "\n")
	}
	if l.Next == "" {
		b.WriteString("You have finished every lab. To play one again, run it with --restart.\n")
	} else {
		b.WriteString("Next: " + emphasis(w, printable(l.Next)) + "\n")
	}
	for i, c := range l.Begun {
		if i == 0 {
			b.WriteString("\nYou have also begun:\n")
		}
		b.WriteString("\n")
		c.writeText(&b, w)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (l listedLab) mark() string {
	mark := "○"
	for _, s := range l.Progress {
		if s.Finished {
			return "✓"
		}
		mark = "●"
	}
	return mark
}

func (l listedLab) details() []string {
	facts := []string{fmt.Sprintf("%d min", l.Minutes), text.Plural(len(l.Scenes), "scene"), "on " + strings.Join(l.Backends, ", ")}
	if l.Draw > 0 {
		facts[1] = fmt.Sprintf("%d of %s", l.Draw, facts[1])
	}
	if l.Minutes == 0 {
		facts = facts[1:]
	}
	if len(l.After) > 0 {
		facts = append(facts, "after "+strings.Join(l.After, ", "))
	}
	lines := []string{strings.Join(facts, " · ")}
	if l.Summary != "" {
		lines = slices.Insert(lines, 0, l.Summary)
	}
	for _, s := range l.Progress {
		lines = append(lines, s.String())
	}
	return lines
}

func (s standing) String() string {
	state := fmt.Sprintf("%d of %d scenes, %d of %d points", s.Complete, s.Scenes, s.Points, s.Max)
	switch {
	case s.Problem != "":
		state = s.Problem
	case s.Finished:
		state = fmt.Sprintf("finished, %d of %d points", s.Points, s.Max)
	}
	if s.Tool == labs.NoTool {
		return "Progress: " + state
	}
	return fmt.Sprintf("On %s with %s: %s", s.Backend, s.Tool, state)
}
