package kube

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/host"
	"github.com/statelabs/statelabs/cmd/labs/internal/host/hosttest"
)

const (
	podRuns  = `{"phase": "Running", "podIP": "127.0.0.1"}`
	podWaits = `{"phase": "Pending", "conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no\nmemory"}]}`
	podDied  = `{"phase": "Failed", "containerStatuses": [{"state": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}]}`
	apiBusy  = "busy"
)

var ada = host.Request{ID: strings.Repeat("a", 64), Secret: "hers"}

// fakeAPI has one Job at most. It stages what a real cluster does too seldom for make test-cluster to see.
type fakeAPI struct {
	mu   sync.Mutex
	job  *job
	made int
	// statuses are those of the pod at each look. The last one stays.
	statuses []string
}

func newPods(t *testing.T, statuses ...string) (Pods, *fakeAPI, *strings.Builder) {
	f, mux := &fakeAPI{statuses: statuses}, http.NewServeMux()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if r.Header.Get("Authorization") != "Bearer token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	hosttest.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	const core, batch = " /api/v1/namespaces/room/", " /apis/batch/v1/namespaces/room/"
	mux.HandleFunc("GET"+core+"podtemplates/class", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"metadata": {"name": "class", "uid": "1"}, "template": {"spec": {"hostname": "kept", "activeDeadlineSeconds": 9,
			"containers": [{"image": "kept", "args": ["station"], "ports": [{"containerPort": %d}]}]}}}`, listener.Addr().(*net.TCPAddr).Port)
	})
	mux.HandleFunc("GET"+core+"pods", func(w http.ResponseWriter, _ *http.Request) {
		if f.statuses[0] == apiBusy {
			w.WriteHeader(http.StatusTooManyRequests)
		} else {
			fmt.Fprintf(w, `{"items": [{"status": %s}]}`, f.statuses[0])
		}
		f.statuses = f.statuses[min(1, len(f.statuses)-1):]
	})
	mux.HandleFunc("GET"+batch+"jobs", func(w http.ResponseWriter, _ *http.Request) {
		var item json.RawMessage
		if f.job != nil {
			item = encode(f.job)
		}
		fmt.Fprintf(w, `{"items": [%s]}`, item)
	})
	mux.HandleFunc("POST"+batch+"jobs", func(w http.ResponseWriter, r *http.Request) {
		if f.job != nil || json.NewDecoder(r.Body).Decode(&f.job) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		f.made++
		f.job.Metadata.UID = fmt.Sprint(f.made)
		_, _ = w.Write(encode(f.job))
	})
	mux.HandleFunc("DELETE"+batch+"jobs/class-"+ada.ID[:idInName], func(http.ResponseWriter, *http.Request) { f.job = nil })

	account := t.TempDir()
	for name, data := range map[string][]byte{
		"namespace": []byte("room"), "token": []byte("token"), "ca.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
	} {
		hosttest.Must(t, os.WriteFile(filepath.Join(account, name), data, 0o600))
	}
	address, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	t.Setenv("KUBERNETES_SERVICE_HOST", address)
	t.Setenv("KUBERNETES_SERVICE_PORT", port)
	cluster, err := InCluster(account)
	hosttest.Must(t, err)
	log := new(strings.Builder)
	return Pods{Cluster: cluster, Template: "class", Args: []string{"--", "$(LAB)"}, Log: log}, f, log
}

func (f *fakeAPI) want(t *testing.T, made int, left bool) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.made != made || (f.job != nil) != left {
		t.Fatalf("made %d Jobs and left %+v; want %d and %t", f.made, f.job, made, left)
	}
}

func wantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("want %s in %v", part, got)
		}
	}
}

func TestAJobKeepsItsTemplateAndAddsTheClass(t *testing.T) {
	p, _, _ := newPods(t)
	plan, err := p.plan(t.Context(), ada)
	hosttest.Must(t, err)
	wantText(t, string(encode(plan.job)), `"hostname":"kept"`, `"image":"kept"`, `"backoffLimit":0,"activeDeadlineSeconds":9,"ttlSecondsAfterFinished":30`,
		fmt.Sprintf(`["station","--listen=:%d","--","$$(LAB)"]`, plan.port), `"env":[{"name":"LABS_STATION_SECRET","value":"hers"}]`, `"kind":"PodTemplate"`)

	_, err = planFor(podTemplate{Template: template{Spec: []byte(`{"containers": [{}]}`)}}, nil, ada)
	wantText(t, err, "has no port")
	p.Template = "absent"
	wantText(t, p.Check(t.Context()), "PodTemplate: Not Found")
}

func TestAStationIsAdoptedUnlessItHasEndedOrChanged(t *testing.T) {
	p, api, _ := newPods(t, podRuns, podRuns, podDied, podRuns)
	start := func(r host.Request, made int) {
		t.Helper()
		_, err := p.Start(t.Context(), r)
		hosttest.Must(t, err)
		api.want(t, made, true)
	}
	start(ada, 1)
	if ids, err := p.Running(t.Context()); !slices.Equal(ids, []string{ada.ID}) {
		t.Errorf("running are %v, %v", ids, err)
	}
	start(ada, 1)
	start(ada, 2)
	start(host.Request{ID: ada.ID, Secret: "another"}, 3)
}

func TestWhatHoldsAPodUpIsLoggedOnceAndWhatEndsItIsReturned(t *testing.T) {
	p, api, log := newPods(t, podWaits, apiBusy, podWaits, podRuns, podDied)
	s, err := p.Start(t.Context(), ada)
	hosttest.Must(t, err)
	if wantText(t, log, "Unschedulable: no memory\n", "Too Many Requests\n"); strings.Count(log.String(), "\n") != 2 {
		t.Errorf("the log is:\n%s", log)
	}
	wantText(t, s.Stop(t.Context()), "exit status 137, OOMKilled")
	api.want(t, 1, false)

	_, err = p.Start(t.Context(), ada)
	wantText(t, err, "OOMKilled")
	api.want(t, 2, false)
}

// cancelling is a log that gives up at the first obstacle.
type cancelling func()

func (c cancelling) Write(line []byte) (int, error) {
	c()
	return len(line), nil
}

func TestAStartThatIsGivenUpRemovesOnlyItsOwnJob(t *testing.T) {
	p, api, _ := newPods(t, podWaits, podRuns, podWaits)
	giveUp := func() {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		p.Log = cancelling(cancel)
		_, err := p.Start(ctx, ada)
		wantText(t, err, context.Canceled.Error())
	}
	giveUp()
	api.want(t, 1, false)
	_, err := p.Start(t.Context(), ada)
	hosttest.Must(t, err)
	giveUp()
	api.want(t, 2, true)
}
