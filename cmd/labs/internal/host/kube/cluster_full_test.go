//go:build full

package kube_test

import (
	"encoding/json"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/statelabs/statelabs/cmd/labs/internal/host/hosttest"
	"github.com/statelabs/statelabs/cmd/labs/internal/host/station"
	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/cmd/labs/internal/web"
	"github.com/statelabs/statelabs/labs"
)

func locking(t *testing.T, target labs.Target) []labs.Scene {
	lab, err := labs.Open("locking")
	hosttest.Must(t, err)
	return lab.For(target).Scenes
}

var local = labs.Target{Backend: "local", Tool: "terraform"}

func points(n int) func(*play.View) bool {
	return func(v *play.View) bool { return v.Score.Points == n }
}

func onBoard(n int) func(hosttest.Row) bool {
	return func(r hosttest.Row) bool { return r.Points == n }
}

func TestClusterLosesNoFinishedStep(t *testing.T) {
	r := install(t)
	scenes := locking(t, local)
	ada, bob := r.Join(t, "Ada"), r.Join(t, "Bob")
	background(t, r.command("kubectl", "port-forward", "service/labs", "7070"), "Forwarding from 127")
	output(t, exec.Command("node", "testdata/play.js", "http://127.0.0.1:7070/"+r.Code, "Chromium"))
	r.Row(t, "Chromium", onBoard(3))

	t.Log("Ada's pod is deleted in the middle of a scene")
	ada.Solve(scenes[0], 2, ada.Act)
	ada.View("her points", points(2))
	r.kubectl("delete", "pod", r.podOf("Ada", ".metadata.name"))
	ada.Phase("parked")
	ada.Do(hosttest.Request{Type: "back"})
	ada.View("her points, in a new pod", points(2))
	ada.Finish(scenes[0])

	t.Log("the server is killed, and then its pod is deleted, while Bob holds the lock")
	bob.Solve(scenes[0], 2, bob.Act)
	// This fails if the container ends before kill does, so the restart is the proof.
	_ = r.command("kubectl", "exec", "deployment/labs", "--", "sh", "-c", "kill -9 $(cat /proc/1/task/1/children)").Run()
	r.kubectl("wait", "pod", server, "--for=jsonpath={.status.containerStatuses[0].restartCount}=1", "--timeout", hosttest.Patience.String())
	r.kubectl("delete", "pod", server)
	r.await()
	r.Row(t, "Bob", onBoard(2))
	bob = r.Open(t, bob.Hello)
	bob.Act(labs.Action{In: "A", Type: "yes", Until: "done"})
	bob.See("A", "Apply complete")
	bob.Run("B", "terraform plan")
	bob.View("his next step", points(3))

	ada = r.Open(t, ada.Hello)
	score := ada.Finish(scenes[1:]...).Score
	if score.Points != score.Max {
		t.Errorf("Ada has %+v", score)
	}
	r.Row(t, "Ada", onBoard(score.Max))

	t.Log("an upgrade that changes the pods replaces them")
	r.helm("upgrade", "learner.patience=9m", "capacity=5")
	r.Open(t, bob.Hello).View("his points", points(3))
	if now := r.kubectl("get", "pods", learners, "--field-selector=status.phase=Running", "--output=jsonpath={.items[*].spec.containers[0].args}"); !strings.Contains(now, "--patience=9m") {
		t.Errorf("the pods still have %s", now)
	}

	folder := t.TempDir()
	output(t, exec.Command("bash", "-o", "pipefail", "-c", `kubectl exec --namespace "$0" deployment/labs -- tar -c class | tar -xC "$1"`, r.namespace, folder))
	var report struct {
		Results []struct {
			Learner string
			Points  int
		}
	}
	// bubblewrap needs a whole /proc, and the cluster's has parts covered for the kubelet.
	grade := exec.Command("unshare", "--pid", "--fork", "--mount-proc", root+"bin/labs", "grade", folder+"/class", "--no-cache", "--min-score", "0", "--format", "json")
	hosttest.Must(t, json.Unmarshal([]byte(output(t, grade)), &report))
	got := map[string]int{}
	for _, result := range report.Results {
		got[result.Learner] = result.Points
	}
	if want := map[string]int{"Ada": score.Max, "Bob": 3, "Chromium": 3}; !maps.Equal(got, want) {
		t.Errorf("the replay gives %v, want %v", got, want)
	}

	output(t, r.command("helm", "uninstall", "labs"))
	r.awaitNoLearners()
	r.kubectl("get", "persistentvolumeclaim/labs")
}

// This is the line in docs/image.md. It runs in the cluster's network, whose loopback is not the machine's.
func TestClusterImageServesOneLearnerWithPodman(t *testing.T) {
	podman := func(line string) *exec.Cmd {
		return exec.Command(root+".ci/image", append([]string{"podman", images(t)}, strings.Fields(line)...)...)
	}
	volume := output(t, podman("volume create"))
	t.Cleanup(func() { output(t, podman("volume rm "+volume)) })
	run := "run --rm --read-only -p 127.0.0.1:7171:7171 -v " + volume + ":/home/learner " + image
	link, stop := background(t, podman(run), `^http://127.0.0.1:7171/#\w+$`)
	output(t, exec.Command("node", "testdata/play.js", link))
	hosttest.Must(t, stop())
	if list := output(t, podman(run+" list")); !strings.Contains(list, "scenes, 3 of ") {
		t.Errorf("the next container has lost the points:\n%s", list)
	}
}

func TestClusterConfinesPodsAndTheServer(t *testing.T) {
	r := install(t, "ingress.enabled=true", "ingress.tlsSecret=class", "url=https://class.example.com/", "learner.resources.limits.memory=256Mi")
	ada, bob := r.Join(t, "Ada"), r.Join(t, "Bob")
	bob.Prompt("A")
	ada.Run("A", "id -u; touch /usr/x; ls /run/secrets/kubernetes.io; grep CapEff /proc/self/status")
	ada.See("A", `(?s)\b1000\s.*Read-only file system.*No such file.*CapEff:\s+0{16}`)

	secret := func(name string) string { return r.podOf(name, ".spec.containers[0].env[0].value") }
	greet := func(path, secret string) error {
		socket, _, err := websocket.Dial(t.Context(), "ws://"+r.podOf("Ada", ".status.podIP")+":7272"+path, nil)
		hosttest.Must(t, err)
		defer func() { _ = socket.CloseNow() }()
		hosttest.Must(t, wsjson.Write(t.Context(), socket, web.Hello{Secret: secret, Tab: "test"}))
		_, _, err = socket.Read(t.Context())
		return err
	}
	hosttest.Must(t, greet(station.ViewPath, secret("Ada")))
	for _, path := range []string{station.ControlPath, station.ViewPath} {
		for _, wrong := range []string{"", secret("Bob")} {
			if err := greet(path, wrong); websocket.CloseStatus(err) != web.CloseSecret {
				t.Errorf("%s answers the secret %q with %v", path, wrong, err)
			}
		}
	}

	if out, _ := r.command("kubectl", "run", "plain", "--image", image, "--dry-run=server").CombinedOutput(); !strings.Contains(string(out), `violates PodSecurity "restricted`) {
		t.Errorf("the namespace is not restricted: %s", out)
	}

	// Every account may ask a few things, so the server's rights are what it has beyond those.
	rights := func(account string) (all []string) {
		for line := range strings.Lines(r.kubectl("auth", "can-i", "--list", "--as=system:serviceaccount:"+r.namespace+":"+account)) {
			all = append(all, strings.Join(strings.Fields(line), " "))
		}
		return all
	}
	anyones := rights("default")
	own := slices.DeleteFunc(rights("labs"), func(right string) bool { return slices.Contains(anyones, right) })
	slices.Sort(own)
	if want := []string{"events [] [] [list]", "jobs.batch [] [] [create list delete]", "pods [] [] [list]", "podtemplates [] [labs-learner] [get]"}; !slices.Equal(own, want) {
		t.Errorf("the server may do %q, want %q", own, want)
	}
	if out, _ := exec.Command("kubectl", "auth", "can-i", "create", "jobs", "--namespace=default", "--as=system:serviceaccount:"+r.namespace+":labs").Output(); string(out) != "no\n" {
		t.Errorf("may the server create Jobs in another namespace? %s", out)
	}

	t.Log("Bob goes past his pod's memory, which Ada does not notice")
	bob.Enter("A", "head -c 400M /dev/zero | tail >/dev/null; echo status $?")
	bob.Until("his command or his pod to be killed", func(p *hosttest.Page) bool {
		return p.Status.Phase == "parked" || strings.Contains(p.Text("A"), "status 137")
	})
	ada.Finish(locking(t, local)[0])
}

func TestClusterCleansUpWithNoServer(t *testing.T) {
	r := install(t, "learner.patience=15s")
	r.Join(t, "Ada").Prompt("A")
	r.kubectl("patch", "podtemplate/labs-learner", `--patch={"template": {"spec": {"activeDeadlineSeconds": 30, "nodeSelector": {"pool": "absent"}}}}`)
	r.Join(t, "Never scheduled")
	r.awaitLog(`has not started: Unschedulable: .*selector.*`)
	// The server can no longer tidy up, as if it had been killed.
	r.kubectl("delete", "rolebinding/labs")
	r.kubectl("scale", "deployment/labs", "--replicas=0")
	if left := strings.Fields(r.kubectl("get", "jobs", "--output=name")); len(left) != 2 {
		t.Errorf("the server left %v", left)
	}
	r.awaitNoLearners()
}

func TestClusterSaysWhyAPodDoesNotStart(t *testing.T) {
	r := install(t)
	change := func(field, value string) {
		r.kubectl("patch", "podtemplate/labs-learner", "--type=json", `--patch=[{"op": "replace", "path": "/template/spec/containers/0/`+field+`", "value": `+value+`}]`)
	}
	change("args", `["station", "--patience=soon"]`)
	r.Join(t, "Ada").Phase("parked")
	r.awaitLog(`Ada: the pod failed: exit status 2.*soon.*`)
	r.awaitNoLearners()

	change("image", `"127.0.0.1:1/absent:1"`)
	r.Join(t, "Bob")
	r.awaitLog(`has not started: (ErrImagePull|ImagePullBackOff): .*absent.*`)

	r.kubectl("create", "quota", "full", "--hard=pods=1")
	r.Join(t, "Cy")
	r.awaitLog(`has not started: FailedCreate: .*quota.*`)
}

func TestClusterPodsHaveEveryToolAndServer(t *testing.T) {
	for target, client := range map[labs.Target]string{
		{Backend: "pg", Tool: "tofu"}:           "psql --version",
		{Backend: "azurerm", Tool: "terraform"}: "az storage blob lease --help",
		{Backend: "s3", Tool: "terraform"}:      "aws --version",
	} {
		t.Run(target.Backend, func(t *testing.T) {
			r := install(t, "backend="+target.Backend, "tool="+target.Tool)
			ada := r.Join(t, "Ada")
			ada.Run("B", client+" >/dev/null && type git jq curl vim nano less pgrep dynalite; echo status $?")
			if status := ada.See("B", `status (\d+)`); status != "0" {
				t.Errorf("%s, or a program, is missing", client)
			}
			r.Row(t, "Ada", onBoard(ada.Finish(locking(t, target)[0]).Score.Points))
			t.Log("peak bytes:", r.kubectl("exec", r.podOf("Ada", ".metadata.name"), "--", "cat", "/sys/fs/cgroup/memory/memory.max_usage_in_bytes"))
		})
	}
}

// The lab is only on the server's volume, so a pod can have it only from the server.
func TestClusterSendsYourOwnLabToPods(t *testing.T) {
	const folder = "/home/learner/ours"
	r := install(t)
	r.kubectl("exec", "deployment/labs", "--", "sh", "-ec", `labs new "$0" --from locking; echo '# from our course' >>"$0/files/main.tf"`, folder)
	r.helm("upgrade", "labs={"+folder+"}")
	ada := r.Join(t, "Ada")
	ada.Run("B", "tail -n 1 main.tf")
	ada.See("B", "# from our course")
	ada.Finish(locking(t, local)[0])
	r.Row(t, "Ada", onBoard(3))
}
