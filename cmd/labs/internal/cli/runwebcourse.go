package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/class/member"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/cmd/labs/internal/web"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// webCourse is what the page may open: the course that was named on the command
// line, or else the built-in labs and any that was named. The page calls it from one goroutine at a time.
type webCourse struct {
	options runOptions
	log     io.Writer
	// named is the lab from the command line, if any. client is nil outside a class.
	named  *selection
	client *member.Client
	// In a hosted class, taught has the only labs that may be opened, and sandbox says whether they run in one.
	taught  []selection
	sandbox bool
}

// nextTaught returns the first of a class's labs that is not finished, or nil.
func (c *webCourse) nextTaught() *web.Choice {
	for _, s := range c.taught {
		if !s.finished() {
			return &web.Choice{Lab: s.lab.ID, Target: s.target}
		}
	}
	return nil
}

// begin asks the questions on trust and on joining a class, in the terminal. It
// returns the lab to open first, or nil to show the course.
func (c *webCourse) begin(ctx context.Context, streams Streams, name string) (*web.Choice, error) {
	s, err := c.options.check(name)
	if err != nil {
		return nil, err
	}
	// The page can open any lab of the course and cannot ask about trust, so ask about them all now.
	offered := []selection{s}
	if s.from != nil {
		for _, n := range labsOf(s.from) {
			offered = append(offered, selection{namedLab: n})
		}
	}
	if join := c.options.join; join.handed != nil {
		for _, other := range offered {
			if err := join.trust(ctx, streams, other.namedLab); err != nil {
				return nil, err
			}
		}
	} else if err := trustAll(ctx, streams, offered); err != nil {
		return nil, err
	}
	if c.client, err = c.options.join.enrol(ctx, streams, s); err != nil {
		return nil, err
	}
	s.remember(c.options.join, streams.Err)
	wholeCourse := s.from != nil && s.name != name && len(s.from.Labs) > 1
	if s.from != nil {
		s.name = s.entry().Path // As the course's page calls it.
	}
	if c.named = &s; wholeCourse && c.client == nil && c.options.targetFlags == (targetFlags{}) {
		return nil, nil
	}
	return &web.Choice{Lab: s.name, Target: s.target, Scene: c.options.Scene, Restart: c.options.Restart}, nil
}

func (c *webCourse) labs() (all []namedLab, _ error) {
	if c.taught != nil {
		// A learner is not told where the instructor keeps a lab.
		for _, s := range c.taught {
			all = append(all, namedLab{s.lab.ID, s.lab, s.from})
		}
		return all, nil
	}
	if c.named != nil && c.named.from != nil {
		return labsOf(c.named.from), nil
	}
	all, err := openLabs(nil)
	if c.named != nil && !c.named.lab.Builtin() {
		all = slices.Insert(all, 0, c.named.namedLab)
	}
	return all, err
}

func (c *webCourse) list() (course web.Course, _ error) {
	all, err := c.labs()
	if err != nil {
		return course, err
	}
	for i, n := range all {
		lab := web.CourseLab{Name: n.name, Title: n.lab.Title, Summary: n.lab.Summary, Minutes: n.lab.Minutes, Backends: n.lab.Backends, Tools: n.lab.Tools}
		if c.taught != nil {
			lab.Backends, lab.Tools = []string{c.taught[i].target.Backend}, []string{c.taught[i].target.Tool}
		}
		stores, err := n.progress().All(n.lab)
		if err != nil {
			return course, err
		}
		for _, store := range stores {
			lab.Progress = append(lab.Progress, web.TargetProgress{Target: store.Target(), Score: store.Card(n.lab).Score()})
		}
		course.Labs = append(course.Labs, lab)
	}
	if c.taught != nil {
		course.Title, course.Next = titleOf(c.taught), c.nextTaught()
		return course, nil
	}
	if from := all[0].from; from != nil {
		course.Title = from.Title
	}
	next, err := suggestions(all, nil)
	if len(next) > 0 {
		course.Next = &web.Choice{Lab: next[0].name, Target: next[0].target}
	}
	return course, err
}

// find looks up a name from the page among the labs on offer. It never opens the name as a path.
func (c *webCourse) find(name string) (namedLab, error) {
	if c.named != nil && c.named.name == name {
		return c.named.namedLab, nil
	}
	all, err := c.labs()
	if i := slices.IndexFunc(all, func(n namedLab) bool { return n.name == name }); i >= 0 {
		return all[i], nil
	}
	return namedLab{}, cmp.Or(err, fmt.Errorf("the course has no lab %.40q", name))
}

// choose returns the lab that the page asks for, and the flags that apply to it.
func (c *webCourse) choose(choice web.Choice) (s selection, o runOptions, _ error) {
	o = c.options
	o.Scene, o.Restart = choice.Scene, choice.Restart
	n, err := c.find(choice.Lab)
	if err != nil {
		return s, o, err
	}
	if c.taught != nil {
		if o.Restart && o.Seed != 0 && n.lab.Draw > 0 {
			return s, o, errors.New("everyone in this class has the same draw, so your first scores stand; open the lab, and play a scene again for practice")
		}
		s, err = n.on(o.targetFlags)
		return s, o, err
	}
	if s, err = n.on(targetFlags{choice.Backend, choice.Tool}); err != nil {
		return s, o, err
	}
	if c.named == nil || c.named.name != s.name {
		o.Seed = 0
	}
	// --tool-path and --tool-version apply only to the tool that they were given for.
	if pinned := cmp.Or(c.named, &selection{target: labs.Target{Tool: s.lab.Tools[0]}}); pinned.target.Tool != s.target.Tool {
		o.machine.toolPath, o.machine.toolVersion = "", ""
	}
	return s, o, nil
}

func (c *webCourse) open(ctx context.Context, choice web.Choice, report func(engine.Progress)) (*web.Lab, error) {
	s, o, err := c.choose(choice)
	if err != nil {
		return nil, err
	}
	store, err := s.progress().Open(s.lab, s.target)
	if err != nil {
		return nil, err
	}
	var client *member.Client
	if c.client != nil {
		client = new(*c.client)
		client.Course = s.classCourse()
	}
	config := o.machine.config(s, newMeter(io.Discard))
	config.Progress, config.Hosted = report, c.sandbox
	r, err := o.open(ctx, s, store, client, config)
	if err != nil {
		return nil, err
	}
	return &web.Lab{
		Play:  r.Play,
		Leave: func() error { return o.end(r, c.log) },
		Submission: func(learner string) ([]byte, error) {
			if err := submission.CheckLearner(learner); err != nil {
				return nil, err
			}
			if err := r.Flush(); err != nil {
				return nil, err
			}
			return submission.FromProgress(s.lab, store, strings.TrimSpace(learner)).Encode()
		},
	}, nil
}
