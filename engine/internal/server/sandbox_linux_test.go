package server

import (
	"fmt"
	"os"
	"testing"

	"github.com/statelabs/statelabs/engine/internal/supervisor"
)

func TestAServerInASandboxAnswersFromANetworkOfItsOwn(t *testing.T) {
	s, err := Dynalite(t.Context(), Options{Sandbox: new(supervisor.Shared())})
	must(t, err)
	must(t, dynalite().ready(t.Context(), s))
	must(t, s.Err())
	ours, _ := os.Readlink("/proc/self/ns/net")
	theirs, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", s.supervisor.PID()))
	if err != nil || theirs == ours {
		t.Errorf("it is on %s, and the runner on %s: %v", theirs, ours, err)
	}
	must(t, s.Stop())
	if _, err := os.Stat(s.dir); !os.IsNotExist(err) {
		t.Errorf("its folder is still there: %v", err)
	}
}
