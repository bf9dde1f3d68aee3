package supervisor

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestARefusalNamesItsCauseAndRemedy(t *testing.T) {
	const (
		denied   = "bwrap: setting up uid map: Permission denied"
		apparmor = "proc/sys/kernel/apparmor_restrict_unprivileged_userns"
	)
	for _, c := range []struct {
		said          string
		files         map[string]string
		cause, remedy string
	}{
		{"bwrap: Unknown option --disable-userns", map[string]string{apparmor: "1\n"}, "too old", "0.8"},
		{denied, map[string]string{apparmor: "1\n"}, "AppArmor restricts", "apparmor_restrict_unprivileged_userns=0"},
		{denied, map[string]string{apparmor: "1\n", ".dockerenv": ""}, "host's AppArmor", "--privileged"},
		{denied, map[string]string{apparmor: "0\n", "run/.containerenv": ""}, "is a container, and most", "--privileged"},
		{denied, map[string]string{"proc/sys/user/max_user_namespaces": "0\n"}, "turned off", "max_user_namespaces=15000"},
		{denied, map[string]string{"proc/sys/kernel/unprivileged_userns_clone": "0\n"}, "only root", "unprivileged_userns_clone=1"},
		{denied, nil, "needs bubblewrap 0.8", "apparmor_restrict_unprivileged_userns=0"},
	} {
		machine := fstest.MapFS{}
		for path, text := range c.files {
			machine[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := whyRefused(c.said, machine); !strings.Contains(got, c.cause) || !strings.Contains(got, c.remedy) {
			t.Errorf("%q with %v: got %q, want %q and %q", c.said, c.files, got, c.cause, c.remedy)
		}
	}
}
