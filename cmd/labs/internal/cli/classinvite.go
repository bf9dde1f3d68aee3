package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/class/board"
)

// invite prints how learners join, and returns the line for each lab. With a
// roster it also writes everyone's link to the class's folder.
func (o classOptions) invite(out io.Writer, b *board.Board, h handout, common class.Link) ([]board.Invitation, error) {
	link, hosted := common.String(), o.host.where != ""
	if people := b.Roster(); people != nil {
		path, err := b.SaveLinks(linksTable(people, common.Board, func(link string) string { return o.classLine(h, link) }))
		if err != nil {
			return nil, fmt.Errorf("cannot write the learners' links: %w; choose another --dir", err)
		}
		link = linkPlaceholder
		fmt.Fprintf(out, "Send each person their own link, from this private file of %d:\n\n  %s\n\n", len(people), emphasis(out, printable(path)))
		if hosted {
			fmt.Fprint(out, "They open it in a browser. ")
		}
	} else if hosted {
		fmt.Fprintf(out, "Learners open:\n\n  %s\n\n", emphasis(out, printable(link)))
	}
	show := func(line string) { fmt.Fprintf(out, "  %s\n", printable(line)) }
	if hosted {
		fmt.Fprint(out, "Or, with labs on their own machines, type:\n\n")
	} else {
		fmt.Fprint(out, "Learners type:\n\n")
		show = func(line string) { fmt.Fprintf(out, "  %s\n", emphasis(out, printable(line))) }
	}
	if len(h.packs) > 0 && len(h.taught) > 1 {
		show(o.classLine(h, link))
		fmt.Fprint(out, "\nThat plays their first unfinished lab. To choose one:\n\n")
	}
	var all []board.Invitation
	for _, s := range h.taught {
		invited := board.Invitation{Offer: class.Offer{Course: s.classCourse(), Seed: o.seedOf(s), Pack: h.digestOf[s.lab.ID]}, Line: o.labLine(s, link)}
		if len(h.taught) == 1 {
			invited.Line = o.classLine(h, link)
		}
		show(invited.Line)
		all = append(all, invited)
	}
	return all, nil
}

func (o classOptions) seedOf(s selection) int {
	if s.lab.Draw == 0 {
		return 0
	}
	return o.seed
}

// classLine returns the command that joins the class and plays the learner's next lab.
func (o classOptions) classLine(h handout, link string) string {
	if len(h.taught) == 1 && len(h.packs) == 0 {
		return o.labLine(h.taught[0], link)
	}
	return "labs run --join " + shellWord(link)
}

// labLine returns the command that joins the class in one lab. Learners type it on
// their own machines, so it names the lab by ID and not by the instructor's path.
func (o classOptions) labLine(s selection, link string) string {
	s.name = s.lab.ID
	line := "labs" + strings.TrimPrefix(s.runCommand(), program())
	if seed := o.seedOf(s); seed != 0 {
		line += fmt.Sprintf(" --seed %d", seed)
	}
	return line + " --join " + shellWord(link)
}
