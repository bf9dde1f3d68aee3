//go:build full

package engine

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/world"
	"github.com/statelabs/statelabs/internal/provider/providertest"
	"github.com/statelabs/statelabs/labs"
)

func TestTerragruntInTmuxIsReplayed(t *testing.T) {
	t.Setenv("LABS_PROVIDER_MIRROR", providertest.Serve(t).URL)
	p := startScene(t, opened(t, withProvider(t, labs.Target{Backend: "http", Tool: "terraform"}, "terragrunt")))
	until := func(what string, reached func(world.Snapshot) bool) {
		t.Helper()
		if _, err := p.world.Await(t.Context(), reached); err != nil {
			t.Fatal(what, err)
		}
	}
	holder := func(is checks.Activity) func(world.Snapshot) bool {
		return func(s world.Snapshot) bool { return s.Facts.Lock().Holder.Activity == is }
	}
	p.keys("A", "tmux -S ~/tmux.socket\r", at(world.AtEditor))
	p.Input("A", []byte("terragrunt apply\r"))
	until("the prompt", holder(checks.AtPrompt))
	p.sh("B", "terragrunt plan")
	p.Input("A", []byte("yes\r"))
	until("the gate", holder(checks.AtGate))
	p.sh("B", "gate open slow")
	until("the end", func(s world.Snapshot) bool {
		return !slices.ContainsFunc(s.Facts.Commands, func(c checks.Command) bool { return c.Activity != checks.Ended })
	})
	p.earnsAllInTheSandbox(t)
}

func TestASaveIsRecordedWhileAProviderPlans(t *testing.T) {
	t.Setenv("LABS_PROVIDER_MIRROR", providertest.Serve(t).URL)
	p := startScene(t, opened(t, withProvider(t, onLocal, "")))
	p.sh("A", "terraform init")
	p.Input("A", []byte("terraform plan\r"))
	running := func() bool { return len(p.world.Processes()["provider-null"]) > 0 }
	// The saves come from outside. Those made while the provider was running must all be kept.
	var saved []string
	if _, err := p.world.Await(t.Context(), func(s world.Snapshot) bool {
		name := "notes" + strconv.Itoa(len(saved))
		if running() && p.world.Files.Write(name, []byte("mine")) == nil && running() {
			saved = append(saved, name)
		}
		return s.Terminals["A"].Ended == 2
	}); err != nil {
		t.Fatal(err)
	}
	if len(saved) == 0 {
		t.Fatal("nothing was saved while the provider ran")
	}
	for _, name := range saved {
		if !slices.ContainsFunc(p.Attempt().Actions, func(a labs.Action) bool { return a.Write == name }) {
			t.Fatalf("%s is missing from:\n%s", name, strings.Join(p.recorded(), "\n"))
		}
	}
}

func TestAProgramInACondaPrefixBringsOnlyItsOwnFiles(t *testing.T) {
	c := openScene(t, "\n    needs: [greet]\n    steps: "+neverDone+"\n  - id: other\n    steps: "+neverDone, nil, onLocal).config
	tool, err := c.findTool(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	c.Sandbox, c.ToolPath = true, tool.Path
	bin := inHomeBin(t)
	prefix := filepath.Join(filepath.Dir(bin), "env")
	shown := map[string]bool{"libexec/greet-core/part": true, "share/greet/data": true, "lib/other.so": false, "bin/other": false, "share/greeting/data": false, "conda-meta/history": false}
	for name := range shown {
		path := filepath.Join(prefix, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	build := exec.Command("sh", "-ec", `
		echo 'char *word() { return "hello"; }' | cc -shared -fPIC -xc - -o lib/libword.so
		echo 'int puts(const char *); char *word(); int main() { puts(word()); }' | cc -xc - -o bin/greet -Llib -lword -Wl,-rpath,'$ORIGIN/../lib'
		ln -s ../env/bin/greet ../bin/greet`)
	build.Dir = prefix
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	p := startScene(t, opened(t, c))
	p.says("A", "greet", "hello")
	for name, want := range shown {
		if there := p.output("A", "test -e "+filepath.Join(prefix, name)+"; echo $?") == "0"; there != want {
			t.Errorf("%s: shown %t", name, there)
		}
	}
}
