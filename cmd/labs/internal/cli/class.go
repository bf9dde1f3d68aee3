package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/class/board"
	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

// maxOtherAddresses limits the addresses listed, so that the join line stays in sight.
const maxOtherAddresses = 3

type classOptions struct {
	targetFlags
	dir, listen, url string
	roster           string
	seed             int
	tls              tlsFlags
	host             hostFlags
}

func newClass(streams Streams) *cobra.Command {
	var o classOptions
	cmd := &cobra.Command{
		Use:   "class [LAB|COURSE...]",
		Short: "Serve a live board for a workshop, and collect the work",
		Long: `Serve a live board of who is on which step, who is stuck, raised hands and the
room's predictions, and print the line that learners type to join. Their work is
collected in a folder that labs grade reads. Start it again on the same folder,
and the class carries on.

It prints a line for each LAB, or for the first lab of the course. Learners can
join in any built-in lab. A lab's folder, a course or a pack that you name here is
handed to those who join, solutions and all unless it was packed without them.

With --roster, each person gets their own link, which fixes their name. The links
are written to a file in the class's folder, for you to send out.

With --host, learners need only a browser. It prints one link, and runs each
learner's LABs on this machine, in a sandbox. With --host=kubernetes, which is for
the Helm chart, it runs them in a pod each.

The board speaks plain HTTP, and only to this machine unless you give --listen.
For TLS, give --tls-cert and --tls-key, or a proxy's address as --url.`,
		Example: `  labs class locking --host --listen 0.0.0.0
  labs class --listen 0.0.0.0
  labs class locking on-call --seed 42 --listen 0.0.0.0 --dir monday
  labs class ./my-course --roster people.csv --listen 0.0.0.0
  labs class ./my-lab --url https://example.com/class/`,
		Args:              o.host.args,
		ValidArgsFunction: completeLabs,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), streams, args) },
	}
	o.add(cmd)
	o.host.add(cmd)
	o.tls.add(cmd)
	cmd.Flags().StringVar(&o.dir, "dir", "class", "keep the class and its submissions in `FOLDER`")
	cmd.Flags().StringVar(&o.listen, "listen", "", "listen on `HOST[:PORT]`; 0.0.0.0 is every network (default: 127.0.0.1)")
	cmd.Flags().StringVar(&o.url, "url", "", "the `ADDRESS` that learners reach the board at, as through a proxy or a tunnel")
	cmd.Flags().StringVar(&o.roster, "roster", "", "admit only the people in `FILE`, each by their own link")
	completeFlag(cmd, "dir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	completeFlag(cmd, "listen", cobra.NoFileCompletions)
	completeFlag(cmd, "url", cobra.NoFileCompletions)
	seedFlag(cmd, &o.seed, "in a lab that draws its scenes, give everyone those of this `NUMBER`")
	return cmd
}

func (o classOptions) run(ctx context.Context, streams Streams, names []string) error {
	accepted, err := labs.Builtin()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = []string{accepted[0].ID}
	}
	named, err := openLabs(names)
	if err != nil {
		return err
	}
	taught, err := o.taught(named)
	if err != nil {
		return err
	}
	people, err := o.people()
	if err != nil {
		return err
	}
	if o.url != "" {
		if o.url, err = class.ParseBoard(o.url); err != nil {
			return badInput{fmt.Errorf("--url: %w; give the board's address as learners reach it, such as https://example.com/class/", err)}
		}
	}
	if o.dir == "" {
		return badInput{errors.New("--dir is empty; name a folder")}
	}
	secure, err := o.tls.config()
	if err != nil {
		return err
	}
	unpacked, remove, err := newPacksFolder()
	if err != nil {
		return err
	}
	defer remove()
	h, err := handOut(taught, unpacked, streams.Err)
	if err != nil {
		return err
	}
	for _, s := range h.taught {
		accepted = slices.Insert(accepted, 0, s.lab)
	}
	provider, err := o.provider(ctx, streams, taught, h)
	if err != nil {
		return err
	}
	b, err := board.Open(o.dir, accepted, streams.Err)
	if err != nil {
		return badInput{err}
	}
	defer b.Close()
	if err := setRoster(b, people, streams.Err); err != nil {
		return err
	}
	listener, moved, err := b.Listen(o.listen)
	if err != nil {
		return badInput{err}
	}
	defer listener.Close()

	at := listener.Addr().(*net.TCPAddr)
	addresses := board.Addresses(at)
	// The instructor's link holds the board's secret, so it uses loopback where it can.
	local := addresses[0]
	if at.IP.IsUnspecified() {
		local = fmt.Sprintf("http://127.0.0.1:%d/", at.Port)
	}
	if secure != nil {
		addresses = []string{certifiedAddress(secure, at)}
		local = cmp.Or(o.url, addresses[0])
	}
	link := class.Link{Board: cmp.Or(o.url, addresses[0]), Code: b.Code()}
	options := board.Options{Link: link, Packs: h.byDigest(), Proxied: o.url != "", TLS: secure}
	closeHost := func() {}
	if provider != nil {
		hosted, err := o.openHost(ctx, streams, b, h, provider)
		if err != nil {
			return err
		}
		options.Host, closeHost = hosted, hosted.Close
		if o.host.where == hostKubernetes {
			local = link.Board
		}
	}
	if options.Invitations, err = o.invite(streams.Out, b, h, link); err != nil {
		closeHost()
		return err
	}
	instructor, projector := b.Pages()
	fmt.Fprintf(streams.Out, "\nProjector, without names:  %s\nYour board, keep private:  %s\n\n", local+projector, local+instructor)
	fmt.Fprint(streams.Err, printable(o.advice(b, h, at, addresses, moved)))

	err = b.Serve(ctx, listener, options)
	if closeHost(); err != nil {
		return err
	}
	learners, submissions := b.Size()
	fmt.Fprintf(streams.Out, "\n%s joined, and %s holds %s.", text.Plural(learners, "learner"), printable(o.dir), text.Plural(submissions, "submission"))
	if submissions > 0 {
		fmt.Fprintf(streams.Out, " To mark the work: %s", printable(o.gradeLine(names, h)))
	}
	fmt.Fprintln(streams.Out)
	return nil
}

// classCourse returns the lab and target as the board names them.
func (s selection) classCourse() class.Course { return class.Course{Lab: s.lab.ID, Target: s.target} }

// taught returns each lab on the target that the flags choose, and checks that they can be taught together.
func (o classOptions) taught(named []namedLab) ([]selection, error) {
	var all []selection
	for _, n := range named {
		s, err := n.on(o.targetFlags)
		if err == nil {
			err = s.checkScene("")
		}
		if err == nil {
			_, err = s.lesson()
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(other selection) bool { return other.lab.ID == s.lab.ID }) {
			return nil, badInput{fmt.Errorf("two of these labs have the ID %s; name only one", s.lab.ID)}
		}
		all = append(all, s)
	}
	if o.seed != 0 && !slices.ContainsFunc(all, func(s selection) bool { return s.lab.Draw > 0 }) {
		return nil, badInput{errors.New("none of these labs draws its scenes; leave out --seed")}
	}
	return all, nil
}

// gradeLine returns the command that marks this class. names are the arguments that labs class was given.
func (o classOptions) gradeLine(names []string, h handout) string {
	line := program() + " grade " + shellWord(o.dir)
	if o.seed != 0 {
		line += fmt.Sprintf(" --seed %d", o.seed)
	}
	if len(h.packs) > 0 {
		for _, name := range names {
			line += " --lab " + shellWord(name)
		}
	}
	if o.roster != "" {
		line += " --roster " + shellWord(o.roster)
	}
	return line
}

// advice returns the notes for the instructor that follow the links. moved says that the port differs from last time.
func (o classOptions) advice(b *board.Board, h handout, at *net.TCPAddr, addresses []string, moved bool) string {
	var lines []string
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if learners, _ := b.Size(); learners > 0 {
		say("Carrying on with the %s in %s.", text.Plural(learners, "learner"), o.dir)
	}
	if slices.ContainsFunc(h.taught, func(s selection) bool { return !s.lab.Builtin() && !s.entry().NoSolutions }) {
		say("Whoever joins can read your labs' solutions. To keep them back, give a pack from labs pack --no-solutions.")
	}
	if o.roster == "" && b.Roster() != nil {
		say("The class keeps the roster that it was last given. To admit anyone again, remove %s.", b.RosterFile())
	}
	if moved && b.Roster() != nil {
		say("The port is not the one used last time, so the links that you sent do not work. Free that port and give it to --listen, or send the new links.")
	} else if moved {
		say("The port is not the one used last time. Those who joined on the old one must quit and type the new line.")
	}
	switch others := addresses[1:]; {
	case o.url != "":
		say("Have %s lead to %s.", o.url, addresses[0])
	case at.IP.IsLoopback():
		say("Only this machine can connect. For a room, add --listen 0.0.0.0, or --url behind a proxy or a tunnel.")
	case len(others) > 0:
		say("If learners cannot reach that address, try another with --url: %s", strings.Join(others[:min(len(others), maxOtherAddresses)], " "))
	}
	switch {
	case o.tls.cert != "":
	case (class.Link{Board: o.url}).Encrypted():
		say("The board speaks plain HTTP, so only the way to your proxy is encrypted.")
	case o.host.where != "":
		say("The class goes as plain HTTP: whoever can watch the network can read it, and use a learner's link. For TLS, give --tls-cert and --tls-key.")
	default:
		say("The board speaks plain HTTP: whoever can watch the network can read the code, names and work.")
	}
	say("Submissions are collected in %s. Ctrl-C stops the board.", o.dir)
	return strings.Join(lines, "\n") + "\n"
}
