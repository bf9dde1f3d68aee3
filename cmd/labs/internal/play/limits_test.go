package play

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTheDocsHaveTheEditorsLimits(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/browser.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, limit := range []string{fmt.Sprintf("text of up to %d KB", MaxFile>>10), fmt.Sprintf("path can be %d bytes", maxPath)} {
		if !strings.Contains(string(page), limit) {
			t.Errorf("the page does not say %q", limit)
		}
	}
}
