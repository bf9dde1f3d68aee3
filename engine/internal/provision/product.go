package provision

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/statelabs/statelabs/internal/provider"
)

// product is everything that differs from one tool to the next.
type product struct {
	name    string // the executable
	title   string // the first word that "NAME version" prints
	pinned  string
	minimum string
	exact   bool // the user chose pinned, so no other version will do
	need    Need
	program string // relative to a prefix
	goMain  string // the import path of its main package
	conda   string // its conda-forge package
	byHand  string // the remedy when it cannot be installed

	// provider is set for a Terraform provider, which is never run or looked for on PATH.
	provider *provider.Release

	identify func(ctx context.Context, path string) (identity, error)
	// release installs the publisher's signed build. Servers have none.
	release func(f finder, ctx context.Context, prefix string) error
}

func products() []product {
	return []product{{
		name:     "terraform",
		title:    "Terraform",
		pinned:   "1.15.5",
		minimum:  "1.11", // for S3 lock files and write-only attributes
		goMain:   "github.com/hashicorp/terraform",
		program:  "bin/terraform",
		conda:    "terraform",
		byHand:   "get Terraform from https://developer.hashicorp.com/terraform/install, and put it on PATH or pass --tool-path FILE",
		identify: probe,
		release:  finder.fromTerraformRelease,
	}, {
		name:     "tofu",
		title:    "OpenTofu",
		pinned:   "1.11.5",
		minimum:  "1.11",
		goMain:   "github.com/opentofu/opentofu/cmd/tofu",
		program:  "bin/tofu",
		conda:    "opentofu",
		byHand:   "get OpenTofu from https://opentofu.org/docs/intro/install/, and put it on PATH or pass --tool-path FILE",
		identify: probe,
		release:  finder.fromTofuRelease,
	}}
}

func productNamed(name string) (product, error) {
	var names []string
	for _, p := range products() {
		if p.name == name {
			return p, nil
		}
		names = append(names, p.name)
	}
	return product{}, fmt.Errorf("%w: unknown tool %.40q; use %s", ErrSetting, name, strings.Join(names, " or "))
}

// at returns the product pinned to a release of the user's choice.
func (p product) at(release string) (product, error) {
	if !regexp.MustCompile(`^v?(0|[1-9]\d{0,2})(\.(0|[1-9]\d{0,2})){2}(-(alpha|beta|rc)\d{1,8})?$`).MatchString(release) {
		return p, fmt.Errorf("%w: --tool-version is %.40q; give one whole release number, such as %s", ErrSetting, release, p.pinned)
	}
	p.pinned, p.exact = strings.TrimPrefix(release, "v"), true
	return p, nil
}

// isPinned reports whether a program is the pinned release. It ignores the -dev that a
// packager's build may add to its version.
func (p product) isPinned(got identity) bool {
	return got.title == p.title && strings.TrimSuffix(got.version.Original(), "-dev") == p.pinned
}

func (p product) tooOld(v *version.Version) bool {
	return v.Core().LessThan(version.Must(version.NewVersion(p.minimum)))
}

// maxSize bounds the product's program.
func (p product) maxSize() int64 {
	if p.provider != nil {
		return maxProviderSize
	}
	return maxProgramSize
}

func (p product) String() string { return p.title + " " + p.pinned }

func (p product) pinnedAt(path string) Tool {
	return Tool{Name: p.name, Version: p.pinned, Path: path}
}

// accepts returns an error if labs cannot rely on a program that identified itself as got.
func (p product) accepts(got identity) error {
	if got.title != p.title {
		return fmt.Errorf("it is %s, not %s", got.title, p.title)
	}
	if p.exact && !p.isPinned(got) {
		return fmt.Errorf("it is version %s, and --tool-version asks for %s", got.version.Original(), p.pinned)
	}
	if !p.need.MetBy(got.version.Original()) {
		return fmt.Errorf("it is version %s, and %s", got.version.Original(), p.describeNeed())
	}
	if !p.exact && p.tooOld(got.version) {
		return fmt.Errorf("it is version %s, and the labs need %s or later", got.version.Original(), p.minimum)
	}
	return nil
}
