package provision

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
)

const spaceNeededMB = 400

// source is one way to fill a new prefix with the pinned version.
type source struct {
	name   string
	fill   func(ctx context.Context, prefix string) error
	remedy string
}

func (f finder) sources() []source {
	if f.product.provider != nil {
		return f.providerSources()
	}
	if f.product.conda == "" {
		return []source{{"npm", f.fromNPM, "connect to the internet, or point npm at a registry in reach"}}
	}
	var sources []source
	if f.settings.release && f.product.release != nil {
		fill := func(ctx context.Context, prefix string) error { return f.product.release(f, ctx, prefix) }
		sources = append(sources, source{"the signed release", fill, f.releaseRemedy()})
	}
	if f.settings.conda {
		fill := func(ctx context.Context, prefix string) error {
			return condaCreate(ctx, prefix, f.product.conda+"=="+f.product.pinned)
		}
		sources = append(sources, source{"conda-forge", fill, condaRemedy()})
	}
	return sources
}

func (f finder) releaseRemedy() string {
	if f.settings.mirror != "" {
		return "check the mirror that LABS_MIRROR names, or unset it to use the release site"
	}
	return "connect to the internet, or set LABS_MIRROR to a mirror of the release site"
}

func (f finder) install(ctx context.Context, s slot) (Tool, error) {
	p := f.product
	lock, err := s.lock(ctx, func() { f.say("Waiting for another labs to install %s", p) })
	if err != nil {
		return Tool{}, err
	}
	defer lock.Close()
	if path, ok := s.installed(); ok {
		return p.pinnedAt(path), nil
	}
	s.sweep()
	if err := s.checkWritable(); err != nil {
		return Tool{}, err
	}

	var causes, remedies []string
	sources := f.sources()
	for i, src := range sources {
		f.say("Installing %s from %s", p, src.name)
		path, err := f.attempt(ctx, s, src)
		if err == nil {
			f.say("Installed %s", p)
			return p.pinnedAt(path), nil
		}
		s.sweep()
		if ctx.Err() != nil {
			return Tool{}, fmt.Errorf("installing %s: %w", p, ctx.Err())
		}
		if outOfSpace(err) {
			return Tool{}, fmt.Errorf("no room to install %s: %w; leave %d MB free in %s and in the temporary folder, or point XDG_CACHE_HOME and TMPDIR elsewhere",
				p, err, spaceNeededMB, s.dir)
		}
		if i < len(sources)-1 {
			f.say("Could not use %s: %v", src.name, err)
		}
		causes = append(causes, fmt.Sprintf("%s: %v", src.name, err))
		remedies = append(remedies, src.remedy)
	}
	return Tool{}, f.noSourceLeft(causes, remedies)
}

func (f finder) attempt(ctx context.Context, s slot, src source) (string, error) {
	prefix := s.newPrefix()
	if err := src.fill(ctx, prefix); err != nil {
		return "", err
	}
	if err := f.checkInstall(ctx, s, prefix); err != nil {
		return "", err
	}
	return filepath.Join(prefix, s.program), s.publish(prefix)
}

// checkInstall makes sure that a prefix's program runs here, and is the pinned version. A
// provider is not run, and only gets its launcher.
func (f finder) checkInstall(ctx context.Context, s slot, prefix string) error {
	if f.product.provider != nil {
		return f.addLauncher(s, prefix)
	}
	got, err := f.product.identify(ctx, filepath.Join(prefix, s.program))
	if errors.Is(err, syscall.EACCES) {
		return s.noexec()
	}
	if err != nil {
		return fmt.Errorf("the installed program does not work: %w", err)
	}
	if !f.product.isPinned(got) {
		return fmt.Errorf("the installed program is %s %s", got.title, got.version.Original())
	}
	return nil
}

// outOfSpace reads the error's text, since conda and hc-install pass on no error code.
func outOfSpace(err error) bool {
	text := strings.ToLower(err.Error())
	return strings.Contains(text, syscall.ENOSPC.Error()) || strings.Contains(text, syscall.EDQUOT.Error())
}

// noSourceLeft returns the error for an install that failed from every source. It adds the
// remedies that belong to no one source.
func (f finder) noSourceLeft(causes, remedies []string) error {
	p := f.product
	if p.exact {
		remedies = append(remedies, fmt.Sprintf("check that %s exists, or leave out --tool-version", p))
	}
	mirrored := p.provider != nil && f.settings.providerMirror != nil
	if p.provider != nil && !mirrored {
		remedies = append(remedies, "set LABS_PROVIDER_MIRROR to the address or folder of a provider mirror")
	}
	if p.provider != nil && f.platform == "" {
		remedies = append(remedies, "run labs bundle LAB on a machine that is online, then labs install --from FILE here")
	}
	if !mirrored && (!f.settings.release || !f.settings.conda) {
		remedies = append(remedies, "unset LABS_SOURCE, so that every source is tried")
	}
	if p.release != nil && f.platform == "" {
		remedies = append(remedies, "run labs bundle on a machine that is online, then labs install --from FILE here")
	}
	remedies = append(remedies, p.byHand)
	return fmt.Errorf("could not install %s\n  %s\nDo one of these, then run the command again:\n  - %s",
		p, strings.Join(causes, "\n  "), strings.Join(remedies, "\n  - "))
}
