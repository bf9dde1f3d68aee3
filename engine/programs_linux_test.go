package engine

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/engine/internal/supervisor"
	"github.com/statelabs/statelabs/engine/internal/world"
)

const copyAFile = `
      - id: copy
        checks: [{label: copied, file: {path: copy.txt, exists: true}}]
        solution: [{in: A, run: cp main.tf copy.txt}]`

// movePrograms makes a machine whose cp is not in /usr/bin, and runs "$@" there.
// It is for a mount namespace of its own. The root is new, so that a layout can
// add /nix, and $LABS_TEST_LAYOUT puts cp somewhere and sets PATH.
const movePrograms = `
set -e
root=$1; shift
mount -t tmpfs none "$root"
for path in /*; do
	case $path in /nix | /gnu | /run | /opt | /srv) continue ;; esac
	if [ -L "$path" ]; then cp -P "$path" "$root"; elif [ -d "$path" ]; then mkdir "$root$path"; mount --rbind "$path" "$root$path"; fi
done
mkdir -p "$root"/{old,run,opt,srv}
cp /bin/cp "$root/srv/cp"
bin=$root$(dirname "$(realpath /bin/cp)")
: > "$root/srv/gone"
mount --bind "$root/srv/gone" "$bin/cp"
cd "$root"
PATH=$PATH:/usr/sbin:/sbin pivot_root . old
cd "$OLDPWD"
put() { install -D /srv/cp "$1"; }
link() { mkdir -p "$(dirname "$2")"; ln -s "$1" "$2"; }
eval "$LABS_TEST_LAYOUT"
exec "$@"`

func TestTheSandboxFindsProgramsOutsideUsrBin(t *testing.T) {
	for _, c := range []struct{ name, layout, refusal string }{
		{"NixOS", `put /nix/store/a-coreutils/bin/cp; link /nix/store/a-coreutils/bin/cp /nix/store/b-path/bin/cp
			link /nix/store/b-path /nix/store/c-system/sw; link /nix/store/c-system /run/current-system; PATH=/run/current-system/sw/bin:$PATH`, ""},
		{"links from a plain folder", `put /nix/store/a/bin/cp; link /nix/store/a/bin/cp /run/current-system/sw/bin/cp; PATH=/run/current-system/sw/bin:$PATH`, ""},
		{"Guix", `put /gnu/store/a/bin/cp; link /gnu/store/a /run/current-system/profile; PATH=/run/current-system/profile/bin:$PATH`, ""},
		{"a prefix", `put /opt/sw/bin/cp; PATH=/opt/sw/bin:$PATH`, ""},
		{"Stow", `put /opt/stow/coreutils/bin/cp; link ../../stow/coreutils/bin/cp /opt/sw/bin/cp; PATH=/opt/sw/bin:$PATH`, ""},
		{"the home", `put /srv/grader/bin/cp; export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} HOME=/srv/grader; PATH=$HOME/bin:$PATH`, "cannot show cp"},
		{"a link to nowhere shown", `put /srv/odd/cp; link /srv/odd/cp /opt/sw/bin/cp; PATH=/opt/sw/bin:$PATH`, "cannot show cp"},
		{"a wrapper", `put /srv/odd/cp; put /opt/sw/bin/cp; printf '#!/bin/sh\nexec /srv/odd/cp "$@"\n' > /opt/sw/bin/cp; PATH=/opt/sw/bin:$PATH`, "does not start"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if os.Getenv("LABS_TEST_LAYOUT") != "" {
				gradesOrRefuses(t, c.refusal)
				return
			}
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount",
				"bash", "-c", movePrograms, "bash", t.TempDir(), os.Args[0], "-test.v", "-test.run", "^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
			cmd.Env = append(os.Environ(), "LABS_TEST_LAYOUT="+c.layout)
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

// gradesOrRefuses runs on the machine that movePrograms made.
func gradesOrRefuses(t *testing.T, refusal string) {
	others := []string{"/opt/sw/class/ada.json", "/opt/sw/share/class/ada.json"}
	for _, path := range others {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	learner := openRunner(t, copyAFile, onLocal)
	attempt, err := learner.Solve(t.Context(), "test")
	if err != nil {
		t.Fatal(err)
	}
	config := learner.config
	config.Sandbox = true
	grader, err := Open(t.Context(), config)
	if refusal != "" {
		if err == nil || !strings.Contains(err.Error(), refusal) || errors.Is(err, ErrNoSandbox) {
			t.Fatalf("got %v, want %q", err, refusal)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	defer grader.Close()
	if replay, err := grader.Replay(t.Context(), attempt); err != nil || !replay.Status.Complete() || !world.Finds("cp", true) {
		t.Errorf("error %v, and the replay printed:\n%s", err, replay.Transcripts["A"])
	}

	// Shows must agree with a real sandbox.
	cp, _ := exec.LookPath("cp")
	here, _ := os.Getwd()
	paths := map[string]bool{cp: true, "/bin/sh": true, "/dev/null": true, here: false, "/srv/cp": false, others[0]: false, others[1]: false}
	p := startScene(t, grader)
	for path, want := range paths {
		if there := p.output("A", "test -e '"+path+"'; echo $?") == "0"; there != want || supervisor.Shows(path) != want {
			t.Errorf("%s: in the sandbox %t, Shows %t, want %t", path, there, supervisor.Shows(path), want)
		}
	}
}
