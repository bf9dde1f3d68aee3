//go:build full

package kube_test

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/statelabs/statelabs/cmd/labs/internal/host/hosttest"
)

const (
	root     = "../../../../../"
	image    = "localhost/labs:test"
	learners = "--selector=app.kubernetes.io/component=learner"
	server   = "--selector=app.kubernetes.io/component=server"
)

// images returns the folder with Podman's images.
func images(t *testing.T) string {
	folder := os.Getenv("TEST_IMAGES")
	if folder == "" {
		t.Skip("make test-cluster runs this test")
	}
	return folder
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var said strings.Builder
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &said)
	}
	return strings.TrimSpace(string(out))
}

// background starts a command, and returns the first match of a pattern in its output.
func background(t *testing.T, cmd *exec.Cmd, pattern string) (found string, stop func() error) {
	t.Helper()
	var said strings.Builder
	cmd.Stderr = &said
	printed, err := cmd.StdoutPipe()
	hosttest.Must(t, err)
	hosttest.Must(t, cmd.Start())
	stop = func() error {
		_ = cmd.Process.Signal(syscall.SIGINT)
		return cmd.Wait()
	}
	t.Cleanup(func() { _ = stop() })
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if found = regexp.MustCompile(pattern).FindString(lines.Text()); found != "" {
			return found, stop
		}
	}
	t.Fatalf("%s printed no %s: %v\n%s", cmd, pattern, stop(), &said)
	return "", nil
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for poll, deadline := time.Tick(time.Second), time.After(hosttest.Patience); !holds(); {
		select {
		case <-poll:
		case <-deadline:
			t.Fatal("gave up waiting for", what)
		}
	}
}

// release is the chart, installed as "labs" in a namespace of its own.
type release struct {
	hosttest.Class
	t         *testing.T
	namespace string
}

// The cluster has no provisioner, so each claim is given a folder of the node's.
const namespaceAndVolume = `
apiVersion: v1
kind: Namespace
metadata:
  name: %[1]s
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: %[1]s}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 5Gi}
  claimRef: {namespace: %[1]s, name: labs}
  local: {path: %[2]q}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: Exists}]}]}}
`

func install(t *testing.T, settings ...string) *release {
	t.Helper()
	images(t)
	r := &release{t: t, namespace: "class-" + strings.ToLower(rand.Text()[:8])}
	apply := exec.Command("kubectl", "apply", "--filename=-")
	apply.Stdin = strings.NewReader(fmt.Sprintf(namespaceAndVolume, r.namespace, t.TempDir()))
	output(t, apply)
	t.Cleanup(func() {
		if t.Failed() {
			for _, args := range [][]string{{"get", "jobs,pods,events"}, {"logs", "--selector=app.kubernetes.io/name=labs", "--prefix", "--tail=40"}} {
				out, _ := r.command("kubectl", args...).CombinedOutput()
				t.Logf("%s", out)
			}
		}
		r.kubectl("delete", "deployments,jobs,pods", "--all")
	})
	r.helm("install", settings...)
	return r
}

func (r *release) command(program string, args ...string) *exec.Cmd {
	return exec.Command(program, append([]string{"--namespace", r.namespace}, args...)...)
}

func (r *release) kubectl(args ...string) string {
	r.t.Helper()
	return output(r.t, r.command("kubectl", args...))
}

// helm installs or upgrades, and waits for the server.
func (r *release) helm(verb string, settings ...string) {
	r.t.Helper()
	output(r.t, r.command("helm", verb, "labs", root+"deploy/chart", "--set", strings.Join(append(settings, "image="+image), ",")))
	r.await()
}

// await waits until the server answers at its Service.
func (r *release) await() {
	r.t.Helper()
	r.kubectl("rollout", "status", "deployment/labs", "--timeout", hosttest.Patience.String())
	var err error
	r.Class, err = hosttest.ReadClass(strings.NewReader(r.log()))
	hosttest.Must(r.t, err)
	r.Board = "http://" + r.kubectl("get", "service/labs", "--output=jsonpath={.spec.clusterIP}") + ":7070/"
	eventually(r.t, "the Service", func() bool {
		return exec.Command("curl", "--fail", "--max-time", "2", r.Board+"learn/check").Run() == nil
	})
}

func (r *release) log() string { return r.kubectl("logs", "deployment/labs") }

func (r *release) awaitLog(pattern string) {
	r.t.Helper()
	wanted := regexp.MustCompile(pattern)
	eventually(r.t, pattern+" in the log", func() bool { return wanted.MatchString(r.log()) })
	r.t.Log(wanted.FindString(r.log()))
}

// podOf returns a field of a learner's pod.
func (r *release) podOf(name, field string) string {
	r.t.Helper()
	id := r.Row(r.t, name, func(hosttest.Row) bool { return true }).ID
	return r.kubectl("get", "pods", "--selector=job-name=labs-learner-"+id[:16], "--output=jsonpath={.items[0]"+field+"}")
}

func (r *release) awaitNoLearners() {
	r.t.Helper()
	eventually(r.t, "the learners' Jobs and pods to go", func() bool { return r.kubectl("get", "jobs,pods", learners, "--output=name") == "" })
}
