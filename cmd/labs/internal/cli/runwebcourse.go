package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/class/member"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/submission"
	"github.com/statelabs/statelabs/cmd/labs/internal/web"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// webCourse is what the page may open: the built-in labs, and the one that was
// named on the command line. The page calls it from one goroutine at a time.
type webCourse struct {
	options runOptions
	log     io.Writer
	// named is nil if no lab was, and client outside a class.
	named  *selection
	client *member.Client
}

// begin asks on the terminal whatever the named lab needs asked.
func (c *webCourse) begin(ctx context.Context, streams Streams, name string) (*web.Choice, error) {
	s, err := c.options.check(name)
	if err != nil {
		return nil, err
	}
	if err := s.trust(ctx, streams); err != nil {
		return nil, err
	}
	if c.client, err = c.options.join.enrol(ctx, streams, s); err != nil {
		return nil, err
	}
	c.named = &s
	return &web.Choice{Lab: s.name, Target: s.target, Scene: c.options.Scene, Restart: c.options.Restart}, nil
}

func (c *webCourse) labs() ([]namedLab, error) {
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
	for _, n := range all {
		lab := web.CourseLab{Name: n.name, Title: n.lab.Title, Summary: n.lab.Summary, Minutes: n.lab.Minutes, Backends: n.lab.Backends, Tools: n.lab.Tools}
		stores, err := progress.All(n.lab)
		if err != nil {
			return course, err
		}
		for _, store := range stores {
			lab.Progress = append(lab.Progress, web.TargetProgress{Target: store.Target(), Score: store.Card(n.lab).Score()})
		}
		course.Labs = append(course.Labs, lab)
	}
	next, err := suggestions(all, nil)
	if len(next) > 0 {
		course.Next = &web.Choice{Lab: next[0].name, Target: next[0].target}
	}
	return course, err
}

// find never takes a name from the page for a path.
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

func (c *webCourse) open(ctx context.Context, choice web.Choice, report func(engine.Progress)) (*web.Lab, error) {
	n, err := c.find(choice.Lab)
	if err != nil {
		return nil, err
	}
	s, err := n.on(targetFlags{choice.Backend, choice.Tool})
	if err != nil {
		return nil, err
	}
	o := c.options
	o.Scene, o.Restart = choice.Scene, choice.Restart
	if c.named == nil || c.named.name != s.name {
		o.Seed = 0
	}
	// A path or a version is for one tool.
	if pinned := cmp.Or(c.named, &selection{target: labs.Target{Tool: s.lab.Tools[0]}}); pinned.target.Tool != s.target.Tool {
		o.machine.toolPath, o.machine.toolVersion = "", ""
	}
	store, err := progress.Open(s.lab, s.target)
	if err != nil {
		return nil, err
	}
	var client *member.Client
	if c.client != nil {
		client = new(*c.client)
		client.Course = s.course()
	}
	config := o.machine.config(s, newMeter(io.Discard))
	config.Progress = report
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
