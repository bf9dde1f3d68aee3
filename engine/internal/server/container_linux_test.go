//go:build full

package server

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/statelabs/statelabs/engine/internal/provision"
)

// postgresEntrypoint keeps to the documented settings of the official image.
const postgresEntrypoint = `echo "$POSTGRES_PASSWORD" >/tmp/password
initdb -D /tmp/data -U postgres --pwfile=/tmp/password $POSTGRES_INITDB_ARGS
echo 'host all all all scram-sha-256' >>/tmp/data/pg_hba.conf
exec "$@" -D /tmp/data -k /tmp -h '*'`

// TestContainers runs again in namespaces of its own, so that podman's mounts,
// bridge and processes end with the test.
func TestContainers(t *testing.T) {
	dir := os.Getenv("TEST_PODMAN_DIR")
	if dir == "" {
		if os.Geteuid() != 0 {
			t.Fatal("this test needs root, podman, runc, iptables and ip")
		}
		for _, name := range []string{"postgres", "azurite"} {
			must(t, Install(t.Context(), name, Options{Runtime: "native"}))
		}
		dir, err := os.MkdirTemp("/tmp", "labs-") //nolint:usetesting // t.TempDir is too long for a socket's path
		must(t, err)
		defer os.RemoveAll(dir)
		t.Setenv("TEST_PODMAN_DIR", dir)
		t.Log(command(t, "unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
			"sh", "-ec", `ip link set lo up; for d in /run /var/lib /dev/shm; do mount -t tmpfs none $d; done; "$@"; exit`,
			"sh", os.Args[0], "-test.v", "-test.run=^TestContainers$", "-test.timeout=5m"))
		return
	}
	podman := startPodman(t, dir)
	noneLeft := func(t *testing.T) {
		t.Helper()
		if left := podman("ps", "--all", "--quiet"); left != "" {
			t.Errorf("left containers: %s", left)
		}
	}

	t.Run("postgres", func(t *testing.T) {
		must(t, Install(t.Context(), "postgres", Options{Runtime: "container"}))
		noneLeft(t)
		s := started(t, Postgres, "container")
		checkPostgres(t, s)
		wantText(t, podman("ps", "--format={{.Ports}}"), s.Address+"->5432")
		must(t, s.Err())
		podman("kill", podman("ps", "--quiet"))
		eventually(t, "its death to be noticed", func() bool { return s.Err() != nil })
		wantText(t, s.Err(), "Postgres has stopped", "password authentication failed")
		must(t, s.Stop())
		noneLeft(t)
	})
	t.Run("auto falls back for azurite", func(t *testing.T) {
		path := os.Getenv("PATH")
		for _, name := range []string{"PATH", "MAMBA_EXE", "CONDA_EXE"} {
			t.Setenv(name, "")
		}
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		s := started(t, Azurite, "auto")
		t.Setenv("PATH", path)
		wantText(t, s.Description, "container")
		checkAzurite(t, s)
		must(t, s.Stop())
		noneLeft(t)
	})
	t.Run("killed runner", func(t *testing.T) {
		cmd, dir := runner(t, "container")
		wantText(t, podman("ps"), "labs-postgres-")
		kill(t, cmd, dir)
		noneLeft(t)
	})
	t.Run("killed at random moments", func(t *testing.T) {
		began := time.Now()
		cmd, dir := runner(t, "container")
		start := time.Since(began)
		kill(t, cmd, dir)
		tmp := os.Getenv("TEST_PODMAN_DIR") + "/tmp"
		must(t, os.Mkdir(tmp, 0o755))
		random := rand.New(rand.NewPCG(1, 1))
		for range 20 {
			cmd := exec.CommandContext(t.Context(), os.Args[0])
			cmd.Env = append(os.Environ(), "TEST_RUNNER=container", "TMPDIR="+tmp)
			_, err := cmd.StdinPipe()
			must(t, errors.Join(err, cmd.Start()))
			// The cube favours the first moments, when most is being made.
			<-time.After(time.Duration(math.Pow(random.Float64(), 3) * float64(start)))
			must(t, cmd.Process.Kill())
			_ = cmd.Wait()
			eventually(t, "its supervisor and folder to go", func() bool {
				left, _ := os.ReadDir(tmp)
				return len(left) == 0 && !strings.Contains(command(t, "ps", "-eo", "args"), "labs-supervisor")
			})
			noneLeft(t)
			if ports := command(t, "ss", "--no-header", "--listening", "--tcp"); ports != "" {
				t.Fatalf("left ports: %s", ports)
			}
		}
	})
	t.Run("failed pull", func(t *testing.T) {
		registry := httptest.NewServer(http.NotFoundHandler())
		defer registry.Close()
		t.Setenv("LABS_POSTGRES_IMAGE", registry.Listener.Addr().String()+"/absent:1")
		wantText(t, Install(t.Context(), "postgres", Options{Runtime: "container"}), "could not get", "LABS_POSTGRES_IMAGE")
	})
}

// startPodman serves an engine with two imported images. They borrow the
// machine's programs through mounts, which saves copying them for each container.
func startPodman(t *testing.T, dir string) func(...string) string {
	postgres, err := provision.FindPostgres(t.Context(), nil)
	must(t, err)
	azurite, err := provision.FindAzurite(t.Context(), nil)
	must(t, err)
	modules, _, _ := strings.Cut(azurite.Path, "/node_modules/")
	volumes := `"/usr:/usr:ro"`
	for _, prefix := range []string{filepath.Dir(filepath.Dir(postgres.Path)), filepath.Dir(filepath.Dir(azurite.Node)), modules} {
		if !strings.HasPrefix(prefix+"/", "/usr/") {
			volumes += fmt.Sprintf(", %q", prefix+":"+prefix+":ro")
		}
	}
	for name, text := range map[string]string{
		"containers.conf": "[containers]\nvolumes = [" + volumes + "]\ndefault_ulimits = []\nlog_driver = \"k8s-file\"\n" +
			"[engine]\nruntime = \"runc\"\ncgroup_manager = \"cgroupfs\"\nevents_logger = \"file\"\n" +
			fmt.Sprintf("[network]\nnetwork_config_dir = %q\n", dir+"/networks"),
		"storage.conf":       fmt.Sprintf("[storage]\ndriver = \"vfs\"\ngraphroot = %q\nrunroot = %q\n", dir+"/graph", dir+"/run"),
		"image/etc/passwd":   "root:x:0:0::/:/bin/sh\npostgres:x:999:999::/tmp:/bin/sh\n",
		"image/entrypoint":   "#!/bin/sh -e\n" + postgresEntrypoint,
		"image/azurite-blob": fmt.Sprintf("#!/bin/sh\nexec '%s' '%s' \"$@\"", azurite.Node, azurite.Path),
	} {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o755))
	}
	command(t, "sh", "-ec", `cd "$0/image"; mkdir -m 1777 tmp; ln -s usr/bin usr/lib usr/lib64 .; tar -cf ../image.tar .`, dir)
	t.Setenv("CONTAINERS_CONF", dir+"/containers.conf")
	t.Setenv("CONTAINERS_STORAGE_CONF", dir+"/storage.conf")
	podman := func(args ...string) string { return command(t, "podman", args...) }
	path := "--change=ENV PATH=/:" + filepath.Dir(postgres.Path) + ":/usr/bin"
	podman("import", path, "--change=USER postgres", `--change=ENTRYPOINT ["/entrypoint"]`, dir+"/image.tar", "localhost/postgres:test")
	podman("import", path, dir+"/image.tar", "localhost/azurite:test")
	t.Setenv("LABS_POSTGRES_IMAGE", "localhost/postgres:test")
	t.Setenv("LABS_AZURITE_IMAGE", "localhost/azurite:test")

	socket := dir + "/podman.sock"
	service := exec.CommandContext(t.Context(), "podman", "system", "service", "--time=0", "unix://"+socket)
	must(t, service.Start())
	t.Cleanup(func() { _ = service.Wait() })
	eventually(t, "podman to listen", func() bool {
		conn, err := net.Dial("unix", socket)
		return err == nil && conn.Close() == nil
	})
	t.Setenv("DOCKER_HOST", "unix://"+socket)
	return podman
}

func command(t *testing.T, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}
