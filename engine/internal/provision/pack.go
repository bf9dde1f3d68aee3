package provision

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/statelabs/statelabs/internal/provider"
)

// PackRequest says what goes in a bundle.
type PackRequest struct {
	// Name is the one tool to pack. Empty means every tool.
	Name string
	// Version replaces the pinned release of the named tool.
	Version string
	// Platform is as in "linux/arm64". Empty means this machine's.
	Platform string
	// Providers holds those to pack for each tool, by the tool's name.
	Providers map[string][]provider.Release
	// Progress may be nil.
	Progress func(Progress)
}

// Pack writes a bundle to w, fetching what it has to. The same programs always
// give the same bytes.
func Pack(ctx context.Context, w io.Writer, r PackRequest) error {
	s, err := readSettings()
	if err != nil {
		return err
	}
	return r.pack(ctx, w, s)
}

func (r PackRequest) pack(ctx context.Context, w io.Writer, s settings) error {
	wanted, err := r.products()
	if err != nil {
		return err
	}
	m := manifest{Format: toolsFormat, Platform: cmp.Or(platform(r.Platform), thisPlatform)}
	if !m.Platform.known() {
		return fmt.Errorf("%w: there are no bundles for %.40q; choose from %s", ErrSetting, m.Platform, strings.Join(platforms(), ", "))
	}
	finders := r.finders(wanted, finder{settings: s, progress: r.Progress, platform: m.Platform})
	if len(finders) > maxBundled {
		return fmt.Errorf("%w: a bundle can hold %d tools and providers; name fewer labs", ErrSetting, maxBundled)
	}
	if len(finders) > len(wanted) {
		m.Format = bundleFormat
	}
	scratch, err := os.MkdirTemp("", "labs-bundle-")
	if err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder you can write to", err)
	}
	defer os.RemoveAll(scratch)

	var paths []string
	var listed []product
	for i, f := range finders {
		p := f.product
		path, err := f.portable(ctx, filepath.Join(scratch, strconv.Itoa(i)))
		if err != nil {
			return err
		}
		size, sum, err := copyProgram(ctx, io.Discard, path, func(int64) {})
		if err != nil {
			return err
		}
		paths, listed = append(paths, path), append(listed, p)
		m.Programs = append(m.Programs, bundled{Name: p.name, Version: p.pinned, Size: size, SHA256: sum})
	}
	if err := m.write(ctx, w, listed, paths, finder{progress: r.Progress}); err != nil {
		return fmt.Errorf("writing the bundle: %w", err)
	}
	return nil
}

func (r PackRequest) products() ([]product, error) {
	if r.Name == "" {
		if r.Version != "" {
			return nil, fmt.Errorf("%w: --tool-version is for one tool; name it with --tool", ErrSetting)
		}
		return products(), nil
	}
	p, err := productNamed(r.Name)
	if err == nil && r.Version != "" {
		p, err = p.at(r.Version)
	}
	return []product{p}, err
}

// finders returns a copy of f for each tool and each of its providers, in a bundle's order.
func (r PackRequest) finders(tools []product, f finder) (all []finder) {
	for _, tool := range tools {
		f.product = tool
		all = append(all, f)
		// Whatever the bundle's platform, the tool that fetches runs on this machine.
		local := finder{product: tool, settings: f.settings, progress: f.progress}
		f.fetcher = local.find
		for _, release := range r.Providers[tool.name] {
			f.product = providerProduct(release.For(tool.name), f.platform)
			all = append(all, f)
		}
	}
	compare := func(a, b finder) int {
		return bundled{Name: a.product.name, Version: a.product.pinned}.compare(bundled{Name: b.product.name, Version: b.product.pinned})
	}
	slices.SortStableFunc(all, compare)
	return slices.CompactFunc(all, func(a, b finder) bool { return compare(a, b) == 0 })
}

// portable returns the path of a copy of the pinned release that runs on any machine of the
// finder's platform. That is this machine's copy if it qualifies. Otherwise it is the signed
// release, downloaded into prefix.
func (f finder) portable(ctx context.Context, prefix string) (string, error) {
	p := f.product
	if p.provider != nil {
		return f.portableProvider(ctx, prefix)
	}
	if f.platform == thisPlatform {
		f.product.byHand = fmt.Sprintf("put %s on PATH, or pack the release that you have with --tool %s --tool-version X.Y.Z", p, p.name)
		// Only the pinned release will do, since that is the one that the learners' labs looks for.
		tool, err := f.findWith(ctx, func(ctx context.Context) (Tool, bool) {
			exact := finder{product: p}
			exact.product.exact = true
			return exact.onPath(ctx)
		})
		if err != nil {
			return "", err
		}
		if err = p.checkPortable(tool.Path, f.platform); err == nil {
			return tool.Path, nil
		}
		f.say("Passing over %s: %v", tool.Path, err)
	}
	if !f.settings.release {
		return "", fmt.Errorf("%w: a bundle of %s for %s needs the signed release, which LABS_SOURCE rules out; unset it", ErrSetting, p, f.platform)
	}
	f.say("Fetching the signed release of %s for %s", p, f.platform)
	if err := p.release(f, ctx, prefix); err != nil {
		return "", fmt.Errorf("could not fetch %s for %s: %w; %s", p, f.platform, err, f.releaseRemedy())
	}
	path := filepath.Join(prefix, p.program)
	if err := p.checkPortable(path, f.platform); err != nil {
		return "", fmt.Errorf("the release of %s for %s cannot be packed: %w", p, f.platform, err)
	}
	return path, nil
}

func (m manifest) write(ctx context.Context, w io.Writer, listed []product, paths []string, f finder) error {
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(w)
	archive := tar.NewWriter(zipped)
	if err := archive.WriteHeader(&tar.Header{Name: manifestName, Size: int64(len(data)), Mode: 0o644}); err != nil {
		return err
	}
	if _, err := archive.Write(data); err != nil {
		return err
	}
	for i, b := range m.Programs {
		if err := archive.WriteHeader(&tar.Header{Name: b.Name, Size: b.Size, Mode: 0o755}); err != nil {
			return err
		}
		_, sum, err := copyProgram(ctx, archive, paths[i], f.percentReporter("Packing "+listed[i].String(), b.Size))
		if err != nil {
			return err
		}
		if sum != b.SHA256 {
			return fmt.Errorf("%s changed while it was being packed; run the command again", paths[i])
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

// copyProgram returns the size and checksum of what it copied.
func copyProgram(ctx context.Context, w io.Writer, path string, count func(int64)) (int64, string, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, "", err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(w, hash), &countedReader{ctx: ctx, r: file, count: count})
	return size, hex.EncodeToString(hash.Sum(nil)), err
}

// percentReporter returns a function that reports progress each time that done reaches another
// percent of total.
func (f finder) percentReporter(message string, total int64) func(done int64) {
	shown := int64(-1)
	return func(done int64) {
		if percent := done * 100 / total; percent > shown {
			shown = percent
			f.report(Progress{Message: message, Done: done, Total: total})
		}
	}
}

// countedReader says how far it has got, and stops when its context ends.
type countedReader struct {
	ctx   context.Context
	r     io.Reader
	count func(done int64)
	done  int64
	// failed is the error from reading, if any. io.Copy does not say which side failed.
	failed error
}

func (c *countedReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := c.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		c.failed = err
	}
	c.done += int64(n)
	c.count(c.done)
	return n, err
}
