package progress

import (
	"errors"
	"os"
	"strings"
	"testing"
)

// The samples stand for answers that are already stored, and are never changed.
// testdata/trust has one from before the file had a format.
const trustSample = "testdata/trust-format-1.json"

func TestAStoredTrustCoversOnlyItsFolder(t *testing.T) {
	const acme = "/home/ada/acme"
	state := t.TempDir()
	must(t, os.CopyFS(state, os.DirFS("testdata/trust")))
	t.Setenv("XDG_STATE_HOME", state)
	check := func() {
		t.Helper()
		for folder, want := range map[string]bool{acme: true, "/home/ada": false, acme + "/first": false} {
			if got, err := Trusted(folder); got != want || err != nil {
				t.Errorf("Trusted(%q) = %v, %v", folder, got, err)
			}
		}
	}
	check()

	must(t, Trust(acme))
	check()
	path, err := trustFile(acme)
	must(t, err)
	sample, err := os.ReadFile(trustSample)
	must(t, err)
	if written, _ := os.ReadFile(path); string(written) != string(sample) {
		t.Errorf("wrote %s", written)
	}

	must(t, os.WriteFile(path, []byte(`{"folder": [], "format": 2}`), 0o600))
	if got, err := Trusted(acme); got || !errors.Is(err, ErrNewer) || !strings.Contains(err.Error(), "upgrade labs, or delete "+path) {
		t.Errorf("a newer format gave %v, %v", got, err)
	}
}
