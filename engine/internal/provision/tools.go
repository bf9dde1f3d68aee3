// Package provision finds the programs that labs run, and installs the missing ones.
package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hashicorp/go-version"
)

// ErrSetting is wrapped by errors that come from the user's input: an unknown
// tool, a bad flag or a bad LABS_ variable.
var ErrSetting = errors.New("bad setting")

// Request says which tool is wanted.
type Request struct {
	Name string
	// Version is the one release that will do. Empty means any recent one.
	Version string
	// Path is taken as given, and only asked for its version.
	Path string
	// Need rules out the releases that lack a backend, even one that Version or Path names.
	Need Need
	// Progress may be nil. It is called on the goroutine that called Find.
	Progress func(Progress)
}

// Progress is a line for the user. Done and Total count bytes, and Total is
// above zero only during a download.
type Progress struct {
	Message     string
	Done, Total int64
}

// Tool is a program that is ready to run. Path is absolute.
type Tool struct{ Name, Version, Path string }

// Find returns the tool at r.Path, else the cached one, else a real and recent
// enough one on PATH. Failing those, it installs the pinned version.
func Find(ctx context.Context, r Request) (Tool, error) {
	p, err := productNamed(r.Name)
	if err != nil {
		return Tool{}, err
	}
	if r.Version != "" {
		if p, err = p.at(r.Version); err != nil {
			return Tool{}, err
		}
	}
	// This is not an ErrSetting, since that version may suit the run's other backends.
	if p.need = r.Need; !p.need.MetBy(p.pinned) {
		return Tool{}, fmt.Errorf("--tool-version is %s, and %s; give a later one, or leave the flag out", p.pinned, p.describeNeed())
	}
	s, err := readSettings()
	if err != nil {
		return Tool{}, err
	}
	f := finder{product: p, settings: s, progress: r.Progress}
	if p.tooOld(version.Must(version.NewVersion(p.pinned))) {
		f.say("Using %s as asked, but the labs need %s or later", p, p.minimum)
	}
	if r.Path != "" {
		return f.given(ctx, r.Path)
	}
	tool, err := f.find(ctx)
	if err != nil && p.need.Since != "" {
		err = fmt.Errorf("%s: %w", p.describeNeed(), err)
	}
	return tool, err
}

// finder is one search for one product.
type finder struct {
	product  product
	settings settings
	progress func(Progress)
	// platform is set only while packing a bundle, to the one that it is for.
	platform platform
	// fetcher finds the tool that fetches a provider from its registry.
	fetcher func(context.Context) (Tool, error)
}

// target returns the platform that the product is wanted for.
func (f finder) target() platform { return cmp.Or(f.platform, thisPlatform) }

func (f finder) report(p Progress) {
	if f.progress != nil {
		f.progress(p)
	}
}

func (f finder) say(format string, args ...any) {
	f.report(Progress{Message: fmt.Sprintf(format, args...)})
}

func (f finder) find(ctx context.Context) (Tool, error) { return f.findWith(ctx, f.onPath) }

// findWith tries the cache, then the machine, then an install.
func (f finder) findWith(ctx context.Context, onMachine func(context.Context) (Tool, bool)) (Tool, error) {
	// A machine with no cache folder can still use what is on its PATH.
	slot, slotErr := slotFor(f.product)
	if slotErr == nil {
		slot.sweepIfIdle()
		if path, ok := slot.installed(); ok {
			return f.product.pinnedAt(path), nil
		}
	}
	if tool, ok := onMachine(ctx); ok {
		return tool, nil
	}
	if err := ctx.Err(); err != nil {
		return Tool{}, err
	}
	if slotErr != nil {
		return Tool{}, slotErr
	}
	if err := MayInstall(ctx, f.product.String()); err != nil {
		return Tool{}, err
	}
	return f.install(ctx, slot)
}

// given checks the program that --tool-path names.
func (f finder) given(ctx context.Context, given string) (Tool, error) {
	p := f.product
	refuse := func(cause error) (Tool, error) {
		return Tool{}, fmt.Errorf("%w: --tool-path %q: %w; name the %s program itself, or leave the flag out to have one found",
			ErrSetting, given, cause, p.name)
	}
	path, err := filepath.Abs(given)
	if err != nil {
		return refuse(err)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return refuse(errors.Unwrap(err))
	case !runnable(info):
		return refuse(errors.New("it is not an executable file"))
	case isSelf(info):
		return refuse(errSelf)
	}
	got, err := probe(ctx, path)
	if ctx.Err() != nil {
		return Tool{}, ctx.Err()
	}
	if err != nil {
		return refuse(err)
	}
	if err := p.accepts(got); err != nil {
		if p.exact {
			return refuse(err)
		}
		if !p.need.MetBy(got.version.Original()) {
			return Tool{}, fmt.Errorf("--tool-path %q: %w; name a later one, or leave the flag out to have one installed", given, err)
		}
		f.say("Using %s as asked, but %v", path, err)
	}
	return Tool{Name: p.name, Version: got.version.Original(), Path: path}, nil
}
