package provision

import (
	"fmt"

	"github.com/hashicorp/go-version"
)

// Need is a backend that only a tool's later releases have. With the zero value,
// any release will do.
type Need struct {
	Backend string
	// Since is the first release that has it.
	Since string
}

// MetBy reports whether a release has the backend.
func (n Need) MetBy(release string) bool {
	if n.Since == "" {
		return true
	}
	v, err := version.NewVersion(release)
	return err == nil && !v.Core().LessThan(version.Must(version.NewVersion(n.Since)))
}

// describeNeed says which backend needs which release, for an error message.
func (p product) describeNeed() string {
	return fmt.Sprintf("the %s backend needs %s %s or later", p.need.Backend, p.title, p.need.Since)
}
