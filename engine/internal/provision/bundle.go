package provision

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/internal/provider"
)

// A bundle is a gzipped tar file: the manifest, then one file for each of its
// programs, in its order, and nothing else.
const (
	// A bundle with no providers keeps the first format, which an older labs can read.
	toolsFormat     = 1
	bundleFormat    = 2
	manifestName    = "labs-bundle.json"
	maxManifestSize = 64 << 10
	// maxBundled counts the tools and the providers.
	maxBundled    = 100
	maxBundleSize = 16 << 30
)

// ErrBadBundle is wrapped by errors that come from the bundle's file.
var ErrBadBundle = errors.New("cannot use the bundle")

type manifest struct {
	Format   int       `json:"format"`
	Platform platform  `json:"platform"`
	Programs []bundled `json:"programs"`
}

// bundled is a tool, or a provider. A provider's Name is its whole source.
type bundled struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Size    int64  `json:"size"`
	SHA256  string `json:"sha256"`
}

// compare orders a bundle's programs.
func (b bundled) compare(other bundled) int {
	return cmp.Or(cmp.Compare(b.Name, other.Name), cmp.Compare(b.Version, other.Version))
}

// product returns the tool or provider that the entry names, or an error if there is no such thing.
func (b bundled) product(format int, on platform) (product, error) {
	if r, err := provider.Parse(b.Name, b.Version); err == nil && r.Host != "" && r.Source() == b.Name && format > toolsFormat {
		return providerProduct(r, on), nil
	}
	p, err := productNamed(b.Name)
	if err != nil {
		return p, err
	}
	return p.at(b.Version)
}

// platform is an operating system and a processor, as in linux/amd64.
type platform string

const thisPlatform = platform(runtime.GOOS + "/" + runtime.GOARCH)

// platforms lists those that a bundle can be made for.
func platforms() []string {
	return []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}
}

func (p platform) known() bool { return slices.Contains(platforms(), string(p)) }

func (p platform) split() (system, processor string) {
	system, processor, _ = strings.Cut(string(p), "/")
	return system, processor
}

// damaged is the error for a bundle that is not as labs wrote it.
func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: it is damaged, cut off or altered (%w); copy it again, and compare its SHA-256 with the original's",
		ErrBadBundle, fmt.Errorf(format, args...))
}

// parseManifest checks a manifest, and returns it with the product for each of its programs.
// Their names and versions are checked strictly, because they become part of a path.
func parseManifest(data []byte, here platform) (manifest, []product, error) {
	// The format is read first, since a later one may give other fields new types.
	var head struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(data, &head) == nil && head.Format > bundleFormat {
		return manifest{}, nil, fmt.Errorf("%w: it has format %d, and this labs reads format %d; install the labs that made it", ErrBadBundle, head.Format, bundleFormat)
	}
	var m manifest
	switch err := json.Unmarshal(data, &m); {
	case err != nil:
		return m, nil, damaged("its manifest: %.200s", err.Error())
	case m.Format < toolsFormat || !m.Platform.known() || len(m.Programs) == 0:
		return m, nil, damaged("its manifest lacks a format, a platform or programs")
	case len(m.Programs) > maxBundled:
		return m, nil, damaged("it lists more than %d programs", maxBundled)
	case m.Platform != here:
		return m, nil, fmt.Errorf("%w: it is for %s, and this machine is %s; ask for one made with: labs bundle --platform %[3]s", ErrBadBundle, m.Platform, here)
	}
	var listed []product
	for i, b := range m.Programs {
		p, err := b.product(m.Format, here)
		switch {
		case err != nil:
			return m, nil, damaged("it lists %.40q, version %.40q", b.Name, b.Version)
		// Locks are taken in this order, so two installs cannot wait for each other.
		case i > 0 && (b.compare(m.Programs[i-1]) <= 0 || p.provider == nil && b.Name == m.Programs[i-1].Name):
			return m, nil, damaged("it lists %s twice or out of order", b.Name)
		case b.Size < 1 || b.Size > p.maxSize():
			return m, nil, damaged("it gives %s %d bytes, and the limit is %d MB", b.Name, b.Size, p.maxSize()>>20)
		case !regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(b.SHA256):
			return m, nil, damaged("it has no checksum for %s", b.Name)
		}
		listed = append(listed, p)
	}
	return m, listed, nil
}
