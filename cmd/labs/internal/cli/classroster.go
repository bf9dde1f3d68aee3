package cli

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/class/board"
	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
	"github.com/statelabs/statelabs/internal/text"
)

// linkPlaceholder is printed in a join command where each person on a roster puts their own link.
const linkPlaceholder = "YOUR-LINK"

// people reads --roster. It returns nil if that was not given.
func (o classOptions) people() ([]board.Person, error) {
	if o.roster == "" {
		return nil, nil
	}
	r, err := roster.Read(o.roster)
	if err != nil {
		return nil, badInput{err}
	}
	if len(r.People) > board.MaxLearners {
		return nil, badInput{fmt.Errorf("%s has %d people, and a class holds %d; split it into several classes", o.roster, len(r.People), board.MaxLearners)}
	}
	var all []board.Person
	for _, p := range r.People {
		all = append(all, board.Person{Key: p.Key, Name: cmp.Or(p.Name, p.Email, p.ID), Email: p.Email, ID: p.ID})
	}
	return all, nil
}

// setRoster gives the class its people, if there are any, and says whose links have changed.
func setRoster(b *board.Board, people []board.Person, log io.Writer) error {
	if people == nil {
		return nil
	}
	before := b.Roster()
	if err := b.SetRoster(people); err != nil {
		return badInput{err}
	}
	if added := namesOnlyIn(people, before); added != "" && before != nil {
		fmt.Fprintf(log, "These people have new links to be sent: %s.\n", added)
	}
	if removed := namesOnlyIn(before, people); removed != "" {
		fmt.Fprintf(log, "The links that these people had no longer work: %s.\n", removed)
	}
	return nil
}

// namesOnlyIn lists the first few who are in one roster and not in another.
func namesOnlyIn(one, other []board.Person) string {
	const most = 10
	var names []string
	for _, p := range one {
		if !slices.ContainsFunc(other, func(q board.Person) bool { return q.Key == p.Key }) {
			names = append(names, printable(p.Name))
		}
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// linksTable returns a CSV for a mail merge: each person's link, and the line that joins with it.
func linksTable(people []board.Person, address string, line func(link string) string) []byte {
	// Without a byte-order mark, Excel misreads accents.
	table := bytes.NewBufferString("\uFEFF")
	out := csv.NewWriter(table)
	out.UseCRLF = true
	rows := [][]string{{"name", "email", "id", "link", "command"}}
	for _, p := range people {
		link := class.Link{Board: address, Code: p.Code}.String()
		rows = append(rows, []string{text.Cell(p.Name), text.Cell(p.Email), text.Cell(p.ID), link, text.Cell(line(link))})
	}
	_ = out.WriteAll(rows) // Writing to a buffer cannot fail.
	return table.Bytes()
}
