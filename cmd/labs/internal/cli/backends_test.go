package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/internal/backends"
)

func TestHelpAndCompletionFollowTheTableOfBackends(t *testing.T) {
	const lab = "{format: 1, id: demo, title: Demo, backends: %s, tools: %s, scenes: {id: one, steps: {id: plan, checks: {label: Plan, ran: {}}}}}"
	cmd := &cobra.Command{}
	new(targetFlags).add(cmd)
	complete, _ := cmd.GetFlagCompletionFunc("backend")
	for _, b := range backends.All() {
		if usage := cmd.Flag("backend").Usage; !strings.Contains(usage, " "+b.Name) {
			t.Errorf("the help lacks %s: %s", b.Name, usage)
		}
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "lab.yaml"), fmt.Appendf(nil, lab, b.Name, b.Tools[0]), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, _ := complete(cmd, []string{dir}, ""); !slices.Equal(got, []string{b.Name}) {
			t.Errorf("a lab on %s completes to %v", b.Name, got)
		}
	}
}
