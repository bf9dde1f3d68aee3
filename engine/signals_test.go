package engine

import (
	"strings"
	"testing"

	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/labs"
)

func TestASignalReachesTerraformOnce(t *testing.T) {
	const apply = "terraform apply -auto-approve -var slow=true"
	r := openRunner(t, neverDone, onLocal)
	for name, send := range map[string]labs.Action{
		"SIGINT to its pid":  {Run: "kill -INT $!; wait $!"},
		"SIGTERM to its pid": {Run: "kill -TERM $!; wait $!"},
		"SIGHUP to its pid":  {Run: "kill -HUP $!; wait $!"},
		"SIGTERM to its job": {Run: "kill %1; wait $!"},
		"Ctrl-C":             {Press: "ctrl-c"},
	} {
		t.Run(name, func(t *testing.T) {
			p := startScene(t, r)
			if send.Press == "" {
				p.sh("A", apply+" &")
			} else {
				p.sh("A", apply)
			}
			if _, err := p.driver.Await(t.Context(), "the gate", func(s world.Snapshot) bool { return s.Facts.Lock().Holder.Activity == "gate" }); err != nil {
				t.Fatal(err)
			}
			send.In, send.Until = "A", "done"
			p.do(send)
			got, said := p.last(), p.world.Transcript("A")
			if strings.Contains(name, "HUP") {
				if got.Signal != "HUP" {
					t.Errorf("it ended as %+v", got)
				}
			} else if !got.Interrupted || !strings.Contains(said, "Interrupt received") || strings.Contains(said, "Two interrupts") {
				t.Errorf("it ended as %+v", got)
			}
		})
	}
}
