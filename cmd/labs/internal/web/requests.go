package web

import (
	"context"
	"errors"
	"fmt"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

// handle does what a request asks.
func (c *connection) handle(ctx context.Context, r request) reply {
	var file play.File
	var err error
	switch lab := c.session.now().lab; {
	case c.role.forbids(r) != nil:
		err = c.role.forbids(r)
	case r.Type == "course":
		c.session.showCourse()
	case r.Type == "open":
		c.session.open(r.Choice)
	case lab == nil:
		err = errors.New("no lab is open")
	case r.Terminal != "":
		err = c.handleTerminal(ctx, lab, r)
	default:
		file, err = handleLab(lab, r)
	}
	if err != nil {
		return reply{Error: err.Error(), Changed: errors.Is(err, play.ErrChanged), File: file}
	}
	return reply{File: file}
}

// forbids says why a role may not make a request, if it may not.
func (role Role) forbids(r request) error {
	switch {
	case r.Type == "attach" || r.Type == "drawn" || r.Type == "read":
	case role == Watcher:
		return errors.New("you are only watching")
	case r.Terminal != "" && !role.types(r.Terminal):
		return fmt.Errorf("terminal %.1s is your partner's", r.Terminal)
	case role == Guest && (r.Type == "open" || r.Type == "course" || r.Type == "submission"):
		return errors.New("that is for your partner to do, or leave the pair first")
	}
	return nil
}

func (c *connection) handleTerminal(ctx context.Context, lab *Lab, r request) error {
	t := lab.Terminal(r.Attempt, r.Terminal)
	if t == nil {
		return errors.New("there is no such terminal")
	}
	switch r.Type {
	case "input":
		t.Input([]byte(r.Text))
	case "drawn":
		c.drawn(r)
	case "offer":
		if !t.Offer(r.Text) {
			return fmt.Errorf("%s is busy, and the command needs its shell prompt", r.Terminal)
		}
	case "attach", "resize":
		if c.role.types(r.Terminal) {
			t.Resize(min(max(r.Cols, 2), maxSize), min(max(r.Rows, 1), maxSize))
		}
		if r.Terminal == play.Terminals()[0] {
			lab.StartAt(t.Size())
		}
		if r.Type == "attach" {
			c.attach(ctx, r, t)
		}
		c.session.wake()
	default:
		return unknown(r)
	}
	return nil
}

func handleLab(lab *Lab, r request) (file play.File, err error) {
	switch scene := lab.View().Scene; {
	case r.Type == "hand":
		lab.SetHand(r.Up)
		return file, nil
	case r.Type == "submission":
		data, err := lab.Submission(r.Name)
		return play.File{Text: string(data)}, err
	case r.Type == "notes":
		notes, err := lab.Notes()
		return play.File{Text: notes}, err
	case scene == nil || scene.Attempt != r.Attempt:
		return file, errors.New("that attempt is over")
	}
	switch r.Type {
	case "answer":
		err = lab.Answer(r.Name, r.Text)
	case "hint":
		lab.Hint(r.Name)
	case "solution":
		lab.ShowSolution(r.Name)
	case "next":
		lab.Next()
	case "retry":
		lab.Retry()
	case "skip":
		lab.Skip()
	case "read":
		return lab.ReadFile(r.Attempt, r.Name)
	case "save":
		return lab.SaveFile(r.Attempt, r.Name, r.Version, r.Text)
	case "remove":
		return lab.RemoveFile(r.Attempt, r.Name, r.Version)
	default:
		err = unknown(r)
	}
	return file, err
}

func unknown(r request) error {
	return fmt.Errorf("there is no request %.40q; reload the page", r.Type)
}
