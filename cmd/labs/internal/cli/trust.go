package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
)

// trust warns that a lab runs its author's commands, and asks whether to go on,
// unless the user has already agreed for the lab's folder or its whole course.
// A pack's folder is named after its contents, so a changed pack is asked about
// again. Without a terminal it warns and does not ask.
func (n namedLab) trust(ctx context.Context, streams Streams) error {
	if n.lab.Builtin() {
		return nil
	}
	folder, trusted, err := lookUpTrust(n.folder())
	if err != nil || trusted {
		return err
	}
	subject, lesson := "lab in "+folder, n.name
	if n.from != nil {
		if folder, trusted, err = lookUpTrust(n.from.Dir); err != nil || trusted {
			return err
		}
		subject, lesson = fmt.Sprintf("course %q, in %s,", n.from.Title, n.from.Path), n.from.Path
	}
	fmt.Fprintf(streams.Err, "The %s runs its author's commands as you, with your files and your network.\n", printable(subject))
	if !streams.canAsk() {
		return nil
	}
	fmt.Fprint(streams.Err, "Go on only if you trust them, or have read its files. Run it? [y/N] ")
	answer, err := readLine(ctx, streams.In)
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		return badInput{fmt.Errorf("nothing was run; to read the lesson first: labs show %s", shellWord(lesson))}
	}
	if err := progress.Trust(folder); err != nil {
		fmt.Fprintln(streams.Err, "You will be asked again, since the answer could not be saved:", err)
	}
	return nil
}

// trustAll asks about each lab that is in no course, and once about each course.
func trustAll(ctx context.Context, streams Streams, all []selection) error {
	var asked []namedLab
	for _, s := range all {
		covers := func(n namedLab) bool { return n.lab == s.lab || n.from != nil && n.from == s.from }
		if s.lab.Builtin() || slices.ContainsFunc(asked, covers) {
			continue
		}
		if err := s.trust(ctx, streams); err != nil {
			return err
		}
		// An earlier answer about this lab's own folder says nothing of the rest of its course.
		if _, trusted, _ := lookUpTrust(s.folder()); trusted {
			s.from = nil
		}
		asked = append(asked, s.namedLab)
	}
	return nil
}

// lookUpTrust returns a folder's real path, under which trust is kept, and whether the user trusts it.
func lookUpTrust(path string) (folder string, trusted bool, err error) {
	if folder, err = filepath.Abs(path); err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err == nil {
		trusted, err = progress.Trusted(folder)
	}
	return folder, trusted, err
}

// readLine returns a terminal's next line without its spaces, or "" at its end.
func readLine(ctx context.Context, in io.Reader) (string, error) {
	const longest = 4096
	line := make(chan string, 1)
	go func() {
		text, _ := bufio.NewReader(io.LimitReader(in, longest)).ReadString('\n')
		line <- strings.TrimSpace(text)
	}()
	select {
	case text := <-line:
		return text, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
