package provision

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/statelabs/statelabs/internal/provider"
)

// maxProviderSize is about twice the size of the AWS provider's program.
const maxProviderSize = 2 << 30

// ProviderProcess starts the name of each provider's process.
const ProviderProcess = "provider-"

// launcher is the file that Terraform starts, which must be named
// terraform-provider-TYPE. It runs the provider under a name without that word,
// so that `pgrep terraform` still finds one process.
const launcher = `#!/usr/bin/env bash
exec -a %[1]s "${0%%/*}/%[1]s" "$@"
`

// Provider is a provider in the cache. Its Name is its source, and its Path its program.
type Provider struct {
	Tool
	// Mirror is a folder that holds it alone, laid out as an unpacked filesystem_mirror.
	// Terraform links to what is in such a folder, and copies nothing.
	Mirror string
}

// FindProvider returns a provider from the cache, after fetching it if need be.
// The tool decides its default registry, and fetches from that. progress may be nil.
func FindProvider(ctx context.Context, release provider.Release, tool Tool, progress func(Progress)) (Provider, error) {
	s, err := readSettings()
	if err != nil {
		return Provider{}, err
	}
	f := finder{product: providerProduct(release.For(tool.Name), thisPlatform), settings: s, progress: progress}
	f.fetcher = func(context.Context) (Tool, error) { return tool, nil }
	found, err := f.findWith(ctx, notOnMachine)
	return Provider{Tool: found, Mirror: strings.TrimSuffix(found.Path, "/"+f.product.program)}, err
}

// notOnMachine stands in for the search of PATH, where providers are never looked for.
func notOnMachine(context.Context) (Tool, bool) { return Tool{}, false }

// providerProduct describes a provider so that it is cached and bundled as a tool is.
func providerProduct(r provider.Release, on platform) product {
	return product{
		name: r.Source(), title: "the provider " + r.Source(), pinned: r.Version, provider: &r,
		program: filepath.Join(packageFolder(r, on), ProviderProcess+r.Type),
		byHand:  "check the provider's source and version in lab.yaml",
	}
}

// packageFolder is where an unpacked mirror keeps a provider's files.
func packageFolder(r provider.Release, on platform) string {
	return filepath.Join(r.Source(), r.Version, on.underscored())
}

// underscored returns the platform as Terraform writes it, as in linux_amd64.
func (p platform) underscored() string { return strings.ReplaceAll(string(p), "/", "_") }

// isProgram reports whether a file in a provider's package is the one that Terraform would start.
func isProgram(r provider.Release, file string) bool {
	rest, ok := strings.CutPrefix(file, "terraform-provider-"+r.Type)
	return ok && (rest == "" || rest[0] == '_') && !strings.Contains(rest, "/")
}

// providerSources lists where a provider can come from. A mirror is the only source if one is
// set, since whoever sets one wants nothing fetched from elsewhere.
func (f finder) providerSources() []source {
	if mirror := f.settings.providerMirror; mirror != nil {
		fill := func(ctx context.Context, prefix string) error { return f.fromProviderMirror(ctx, mirror, prefix) }
		return []source{{"the provider mirror", fill, "check that the mirror in LABS_PROVIDER_MIRROR has it for " + f.target().underscored()}}
	}
	var sources []source
	if f.settings.release {
		sources = append(sources, source{"its registry", f.fromRegistry, "connect to the internet"})
	}
	if f.settings.conda && f.target() == thisPlatform {
		sources = append(sources, source{"conda-forge", f.providerFromConda, condaRemedy()})
	}
	return sources
}

// providerFromConda keeps only the program out of conda-forge's package.
func (f finder) providerFromConda(ctx context.Context, prefix string) error {
	r, scratch := *f.product.provider, filepath.Join(prefix, "conda")
	if r.Host != provider.TerraformRegistry && r.Host != provider.TofuRegistry {
		return errors.New("it has only providers from the public registries")
	}
	if err := os.MkdirAll(prefix, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := condaCreate(ctx, scratch, "terraform-provider-"+r.Type+"=="+r.Version); err != nil {
		return err
	}
	// conda-forge files its build under Terraform's registry. It will do for OpenTofu too,
	// since both registries build from the same source.
	r.Host = provider.TerraformRegistry
	folder := filepath.Join(scratch, "plugins", packageFolder(r, thisPlatform))
	entries, _ := os.ReadDir(folder) // A missing folder is reported below.
	for _, e := range entries {
		if isProgram(r, e.Name()) {
			program, err := os.Open(filepath.Join(folder, e.Name()))
			if err != nil {
				return err
			}
			defer program.Close()
			return f.writeProvider(ctx, program, prefix)
		}
	}
	return fmt.Errorf("its terraform-provider-%s is not %s/%[1]s", r.Type, r.Namespace)
}

// writeProvider writes a provider's program to a prefix.
func (f finder) writeProvider(ctx context.Context, program io.Reader, prefix string) error {
	path := filepath.Join(prefix, f.product.program)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, &countedReader{ctx: ctx, r: program, count: func(int64) {}})
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return builtFor(path, f.target())
}

// addLauncher adds the launcher to a prefix. It does not run the provider, which
// is someone else's program, and for grading must run only in the sandbox.
func (f finder) addLauncher(s slot, prefix string) error {
	program := filepath.Join(prefix, s.program)
	if errors.Is(unix.Access(program, unix.X_OK), syscall.EACCES) {
		return s.noexec()
	}
	path := filepath.Join(filepath.Dir(program), "terraform-provider-"+f.product.provider.Type)
	return os.WriteFile(path, fmt.Appendf(nil, launcher, filepath.Base(program)), 0o755)
}

// portableProvider returns the provider's program for the finder's platform: the
// cached one for this machine's, and otherwise one that it fetches into prefix.
func (f finder) portableProvider(ctx context.Context, prefix string) (string, error) {
	if f.platform == thisPlatform {
		found, err := f.findWith(ctx, notOnMachine)
		return found.Path, err
	}
	sources := f.providerSources()
	if len(sources) == 0 {
		return "", fmt.Errorf("%w: a bundle of %s for %s needs its registry, which LABS_SOURCE rules out; unset that, or set LABS_PROVIDER_MIRROR",
			ErrSetting, f.product, f.platform)
	}
	from := sources[0]
	f.say("Fetching %s for %s from %s", f.product, f.platform, from.name)
	if err := from.fill(ctx, prefix); err != nil {
		return "", fmt.Errorf("could not fetch %s for %s: %w; %s", f.product, f.platform, err, from.remedy)
	}
	return filepath.Join(prefix, f.product.program), nil
}
