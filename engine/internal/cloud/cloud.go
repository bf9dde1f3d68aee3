// Package cloud is the practice cloud: a few kinds of object that exist apart
// from any state, a Terraform provider that manages them, and a console that
// changes them behind its back.
package cloud

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/backend/fault"
	"github.com/statelabs/statelabs/engine/internal/entra"
)

// Limits, each far above what a lesson uses.
const (
	maxObjects = 500
	maxValue   = 1000
	maxGrants  = 100
)

// kind is a resource type.
type kind struct {
	name     string
	settings []setting
}

// setting is an argument of a resource type, besides its name.
type setting struct {
	name   string
	number bool
	// secret marks one that is optional, and that the cloud never gives back.
	secret bool
}

func kinds() []kind {
	return []kind{
		{"cloud_alarm", []setting{{name: "threshold", number: true}}},
		{"cloud_cache", []setting{{name: "size"}}},
		{"cloud_database", []setting{{name: "size"}, {name: "password", secret: true}}},
		{"cloud_network", []setting{{name: "cidr"}}},
		{"cloud_rule", []setting{{name: "network"}, {name: "port", number: true}, {name: "source"}}},
	}
}

var namePattern = regexp.MustCompile(`^[\w-]{1,63}$`)

// kindOf returns the kind of an object named TYPE.NAME.
func kindOf(object string) (kind, error) {
	typ, name, _ := strings.Cut(object, ".")
	var known []string
	for _, k := range kinds() {
		if k.name == typ && !namePattern.MatchString(name) {
			return k, fmt.Errorf("%.70q is no name; use letters, digits, - and _, as in %s.shop", name, typ)
		} else if k.name == typ {
			return k, nil
		}
		known = append(known, k.name)
	}
	return kind{}, fmt.Errorf("%.70q is not TYPE.NAME; the types are %s", object, strings.Join(known, ", "))
}

func (k kind) check(values map[string]string) error {
	var known []string
	for _, s := range k.settings {
		known = append(known, s.name)
		value, given := values[s.name]
		number, err := strconv.ParseInt(value, 10, 64)
		switch {
		case !given && !s.secret:
			return fmt.Errorf("a %s needs a %s", k.name, s.name)
		case len(value) > maxValue:
			return fmt.Errorf("%s can be %d characters long", s.name, maxValue)
		case s.number && (err != nil || strconv.FormatInt(number, 10) != value):
			return fmt.Errorf("%s must be a whole number, not %.40q", s.name, value)
		}
	}
	for name := range values {
		if !slices.Contains(known, name) {
			return fmt.Errorf("a %s has no %.40q; its settings are %s", k.name, name, strings.Join(known, ", "))
		}
	}
	return nil
}

// Cloud is one scene's cloud. Its zero value is empty and ready.
type Cloud struct {
	mu sync.Mutex
	// objects and policy are replaced and never changed, so they can be shared.
	objects checks.Objects
	policy  checks.Policy
	// holds has the hold on each object whose creation must wait.
	holds map[string]hold

	faults fault.Set
	tenant entra.Tenant
}

// hold keeps a creation waiting until released is closed. A firm one does so even
// after Terraform has been interrupted, like a call that a provider cannot cancel.
type hold struct {
	released chan struct{}
	firm     bool
}

// Objects returns what exists. It must not be changed.
func (c *Cloud) Objects() checks.Objects {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.objects
}

// Policy returns what the scene's backends allow. It must not be changed.
func (c *Cloud) Policy() checks.Policy {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.policy
}

// Tenant returns the scene's Entra ID tenant.
func (c *Cloud) Tenant() *entra.Tenant { return &c.tenant }

// edit changes a copy of the objects, and keeps it unless that fails.
func (c *Cloud) edit(object string, change func(kind, checks.Objects) error) error {
	k, err := kindOf(object)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	objects := checks.Objects{}
	maps.Copy(objects, c.objects)
	if err := change(k, objects); err != nil {
		return err
	}
	c.objects = objects
	return nil
}

func (c *Cloud) create(object string, values map[string]string) error {
	return c.edit(object, func(k kind, objects checks.Objects) error {
		switch {
		case objects[object] != nil:
			return fmt.Errorf("%s already exists", object)
		case len(objects) >= maxObjects:
			return fmt.Errorf("the cloud can hold %d objects; delete some", maxObjects)
		}
		objects[object] = values
		return k.check(values)
	})
}

func (c *Cloud) update(object string, values map[string]string) error {
	return c.edit(object, func(k kind, objects checks.Objects) error {
		if objects[object] == nil {
			return notFound(object)
		}
		objects[object] = maps.Clone(objects[object])
		maps.Copy(objects[object], values)
		return k.check(objects[object])
	})
}

func (c *Cloud) delete(object string) error {
	return c.edit(object, func(_ kind, objects checks.Objects) error {
		if objects[object] == nil {
			return notFound(object)
		}
		delete(objects, object)
		return nil
	})
}

func notFound(object string) error { return fmt.Errorf("%s does not exist", object) }

func (c *Cloud) hold(object string, firm bool) error {
	if _, err := kindOf(object); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.holds) >= maxObjects {
		return fmt.Errorf("%d objects can be held; release some", maxObjects)
	}
	if c.holds == nil {
		c.holds = map[string]hold{}
	}
	released := c.holds[object].released
	if released == nil {
		released = make(chan struct{})
	}
	c.holds[object] = hold{released, firm}
	return nil
}

func (c *Cloud) release(object string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if h, held := c.holds[object]; held {
		close(h.released)
		delete(c.holds, object)
	}
}

// held returns what a creation waits for, or the zero value.
func (c *Cloud) held(object string) hold {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.holds[object]
}

func (c *Cloud) grant(g checks.Grant) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(c.policy), func(old checks.Grant) bool {
		return old.Verb == g.Verb && old.Pattern == g.Pattern
	})
	if len(others) >= maxGrants || len(g.Pattern) > maxValue {
		return fmt.Errorf("a policy can have %d rules of %d characters", maxGrants, maxValue)
	}
	c.policy = slices.Concat(others, checks.Policy{g})
	return nil
}
