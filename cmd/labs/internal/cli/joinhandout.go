package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/class/member"
	"github.com/statelabs/statelabs/cmd/labs/internal/course"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
)

// fromClass turns the arguments of labs run --join into the name of the lab to
// play, which it gets from the board if need be. With no argument, that is the
// class's first unfinished lab, played as the instructor set it.
func (o *runOptions) fromClass(ctx context.Context, streams Streams, args []string) ([]string, error) {
	id := o.join.lab
	if o.join.link == nil || ownCopy(id) {
		return args, nil
	}
	all, err := o.join.askLabs(ctx, streams)
	i := slices.IndexFunc(all.Labs, func(offer class.Offer) bool { return offer.Lab == id })
	var n namedLab
	switch {
	case i >= 0:
		n, err = all.open(ctx, all.Labs[i])
	case course.Builtin(id) != nil:
		// A built-in lab needs nothing from the board. If the board is down, enrol says so.
		return args, nil
	case err != nil:
	case id != "":
		err = badInput{fmt.Errorf("the class has no lab %.40q; choose from %s, or leave the name out", id, all.ids())}
	default:
		var offer class.Offer
		if offer, n, err = all.firstUnfinished(ctx); o.backend == "" {
			o.backend, o.tool = offer.Backend, cmp.Or(o.tool, offer.Tool)
		}
		if o.Scene == "" {
			o.Seed = cmp.Or(o.Seed, offer.Seed)
		}
	}
	if err != nil {
		return nil, err
	}
	o.join.handed = n.from
	return []string{n.name}, o.join.trust(ctx, streams, n)
}

// ownCopy reports whether a name is that of a folder or a pack, and not a lab's ID.
func ownCopy(name string) bool {
	if name == "" || course.Builtin(name) != nil {
		return false
	}
	_, err := os.Stat(filepath.Join(name, "lab.yaml"))
	return err == nil || strings.ContainsAny(name, "/.") || course.Is(name)
}

// classLabs is a class's labs, and the means to get them.
type classLabs struct {
	member.Handout
	client member.Client
	// folder is the learner's state folder.
	folder string
	// unreached is set if the labs are those that the board listed last time.
	unreached error
}

// askLabs asks the board for the class's labs. If that cannot be reached, it
// returns those that it listed last.
func (j *joinFlags) askLabs(ctx context.Context, streams Streams) (c classLabs, err error) {
	c.client.Link = *j.link
	if c.folder, err = progress.Folder(); err != nil {
		return c, err
	}
	if c.client.Identity, err = member.Recall(c.folder, j.link.Code); err != nil {
		return c, badInput{err}
	}
	if c.Handout, err = member.RecallHandout(c.folder, j.link.Code); err != nil {
		return c, badInput{err}
	}
	offers, err := c.client.Labs(ctx)
	if errors.Is(err, member.ErrNoAnswer) && c.needBoard(j.lab) {
		fmt.Fprintln(streams.Err, "The board has not answered; trying once more.")
		offers, err = c.client.AwaitLabs(ctx)
	}
	switch {
	case errors.Is(err, member.ErrOlderBoard):
		return classLabs{}, badInput{fmt.Errorf("%w; type their whole line, with a built-in lab or your own copy of their folder: labs run LAB%s", err, j.repeat())}
	case errors.As(err, new(member.Refusal)):
		return classLabs{}, badInput{fmt.Errorf("cannot join %s: %w", j.link, err)}
	case err == nil:
		c.Labs = offers
		return c, nil
	}
	if j.unreached, c.unreached = err, err; len(c.Labs) == 0 {
		return c, c.cannotGet(err)
	}
	return c, nil
}

// needBoard reports whether a lab is missing from this machine. With no ID, any of the class's may be.
func (c *classLabs) needBoard(id string) bool {
	if course.Builtin(id) != nil {
		return false
	}
	wanted := slices.DeleteFunc(slices.Clone(c.Labs), func(offer class.Offer) bool { return id != "" && offer.Lab != id })
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(offer class.Offer) bool { return offer.Pack != "" && c.Folders[offer.Pack] == "" })
}

func (c *classLabs) cannotGet(err error) error {
	return fmt.Errorf("cannot get the class's labs from %s: %w; check the link, and ask whether the board is running", c.client.Link.Board, err)
}

func (c *classLabs) ids() string {
	var ids []string
	for _, offer := range c.Labs {
		ids = append(ids, class.Line(offer.Lab))
	}
	return strings.Join(ids, ", ")
}

// open returns one of the labs, and keeps what is needed to open it with the board off.
func (c *classLabs) open(ctx context.Context, offer class.Offer) (namedLab, error) {
	var courses []*course.Course
	if offer.Pack != "" {
		from, err := course.Open(c.Folders[offer.Pack])
		if err != nil {
			from, err = c.download(ctx, offer.Pack)
		}
		if err != nil {
			return namedLab{}, err
		}
		courses, c.Folders[offer.Pack] = append(courses, from), from.Dir
	}
	n, err := handedLab(offer.Lab, courses...)
	return n, cmp.Or(err, c.Keep(c.folder, c.client.Link.Code))
}

func (c *classLabs) download(ctx context.Context, digest string) (*course.Course, error) {
	if c.unreached != nil {
		return nil, c.cannotGet(c.unreached)
	}
	pack, err := c.client.Pack(ctx, digest, course.MaxSize)
	if err != nil {
		return nil, c.cannotGet(err)
	}
	received, err := course.Receive(bytes.NewReader(pack))
	if err != nil {
		return nil, fmt.Errorf("cannot use the course from %s: %w", c.client.Link.Board, err)
	}
	return received, nil
}

// firstUnfinished returns the first lab that the learner has not finished, or else
// the last one. It downloads no pack that only later labs need.
func (c *classLabs) firstUnfinished(ctx context.Context) (offer class.Offer, n namedLab, err error) {
	for _, offer = range c.Labs {
		if n, err = c.open(ctx, offer); err != nil || !(selection{n, offer.Target}).finished() {
			break
		}
	}
	return offer, n, err
}

// trust asks about a lab that came from the board. Unlike a lab that the learner
// named, it does not run if there is no terminal to ask on.
func (j joinFlags) trust(ctx context.Context, streams Streams, n namedLab) error {
	if n.from == nil || n.lab.Builtin() {
		return nil
	}
	if _, trusted, err := lookUpTrust(n.from.Dir); err != nil || trusted {
		return err
	}
	if !streams.canAsk() {
		return badInput{fmt.Errorf("the course from %s runs its author's commands as you; run this line in a terminal, which asks whether you trust it", j.link.Board)}
	}
	fmt.Fprintf(streams.Err, "The class at %s has handed out its labs.\n", printable(j.link.Board))
	if !j.link.Encrypted() {
		fmt.Fprintln(streams.Err, "They came as plain HTTP, so you are trusting this network too.")
	}
	return n.trust(ctx, streams)
}

// runCommand is selection.runCommand, except that it names a lab from the board by its ID, not by its path in the cache.
func (j joinFlags) runCommand(s selection) string {
	if j.handed != nil && filepath.Dir(s.name) == j.handed.Path {
		s.name = s.lab.ID
	}
	return s.runCommand()
}
