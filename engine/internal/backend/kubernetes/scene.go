package kubernetes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/server"
)

const (
	// tag comes before a command's ID in its bearer token.
	tag = "labs-command-"
	// maxWritten bounds a scene's writes, since etcd keeps each in memory, and twice on disk.
	maxWritten = 24 << 20
	// writeOverhead is added to the size of each write.
	writeOverhead = 4 << 10
)

var (
	tagged         = regexp.MustCompile(`^Bearer ` + tag + `(\w{1,40})$`)
	selectedSuffix = regexp.MustCompile(`tfstateSecretSuffix=([\w.-]+)`)
)

// scene serves one scene's terminals.
type scene struct {
	cluster *server.Cluster
	site    backend.Site
	front   *front.Front
	// keys has the key of each of the site's states, by its suffix.
	keys    map[string]string
	written atomic.Int64

	mu sync.Mutex
	// takers has who last gave each Lease a holder.
	takers map[string]backend.Caller
}

func (s *scene) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if parseRequest(r).verb == "watch" {
		s.watch(w, r)
		return
	}
	s.front.ServeHTTP(w, r)
}

func (s *scene) interpret(r *http.Request, body []byte) front.Call {
	q, sent := parseRequest(r), parseObject(body)
	if q.verb == "create" && q.name == "" {
		q.name = sent.Metadata.Name
	}
	call := front.Call{
		Summary: q.summary(), ReadOnly: q.reads(), Key: s.keyOf(q, r), Refuse: refusal,
		Deny: refusal(http.StatusForbidden, "Forbidden", "the policy does not allow this"),
	}
	if m := tagged.FindStringSubmatch(r.Header.Get("Authorization")); m != nil {
		call.Caller.Command = m[1]
	}
	setsHolder := q.resource == leases && (q.verb == "create" || q.verb == "update")
	switch {
	case setsHolder && sent.Spec.Holder != nil:
		call.Summary += " with a holder"
	case setsHolder:
		call.Summary += " with no holder"
	}
	if user := userOf(r); call.Summary != "" && user != "" && user != server.KubernetesAdmin {
		call.Summary += " as " + user
	}
	if why := q.unsupported(); why != "" {
		call.ReadOnly, call.Serve = true, refusal(http.StatusForbidden, "Forbidden", why)
		return call
	}
	call.Serve = func(reply *front.Response, r *http.Request) { s.forward(q, call.Caller, body, reply, r) }
	return call
}

// forward has the server answer a request, and takes note of the answer.
func (s *scene) forward(q request, by backend.Caller, body []byte, reply *front.Response, r *http.Request) {
	if !q.reads() && s.written.Load() > maxWritten {
		refusal(http.StatusForbidden, "Forbidden", fmt.Sprintf("a scene can write %d MB to its cluster; retry the scene", maxWritten>>20))(reply, r)
		return
	}
	if patch, changed := withoutVersion(r, body); changed {
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(patch)), int64(len(patch))
	}
	s.signIn(r)
	front.Forward(s.cluster.API, s.cluster.Address, reply, r)
	if reply.Status >= http.StatusBadRequest {
		reply.Code = reason(q, reply.Status)
		return
	}
	if !q.reads() {
		// The answer is the whole object, however small the patch was.
		s.written.Add(int64(max(len(body), reply.Body.Len()) + writeOverhead))
	}
	if reply.Status != http.StatusCreated && q.resource != leases {
		return
	}
	stored := parseObject(reply.Body.Bytes())
	if reply.Status == http.StatusCreated && !q.reads() && stored.Metadata.UID != "" {
		// kubectl edit finds an object by the UID in the file that is saved.
		s.site.Mint(stored.Metadata.UID)
	}
	if stored.Spec.Holder != nil {
		s.noteHeld(q, by, reply)
	}
}

// signIn gives a request the token of the user whose client certificate it came with. A
// request with no certificate keeps its own token, which may be a service account's.
func (s *scene) signIn(r *http.Request) {
	if user := userOf(r); user != "" {
		r.Header.Set("Authorization", "Bearer "+s.cluster.Token(user))
	}
	r.Header.Del("Accept-Encoding")
	r.Header.Del("Upgrade")
}

// noteHeld handles an answer that shows a Lease with a holder. Terraform reads the Lease
// first, and gives up if someone else has it, so such a read is marked as a refusal.
func (s *scene) noteHeld(q request, by backend.Caller, reply *front.Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch lease := q.namespace + "/" + q.name; q.verb {
	case "create", "update":
		s.takers[lease] = by
	case "get":
		reply.Code, reply.Blocked = "held", by != backend.Caller{} && by != s.takers[lease]
	}
}

// keyOf returns the key of the state whose Secret or Lease is asked for, or "".
func (s *scene) keyOf(q request, r *http.Request) string {
	if q.namespace != namespace || q.resource != secrets && q.resource != leases {
		return ""
	}
	if m := selectedSuffix.FindStringSubmatch(r.URL.Query().Get("labelSelector")); m != nil && q.name == "" {
		return s.keys[m[1]]
	}
	name := strings.TrimPrefix(q.name, lockPrefix)
	for _, state := range s.site.States {
		if secret := secretOf(state); name == secret || strings.HasPrefix(name, secret+"-part-") {
			return state.Key
		}
	}
	return ""
}

// watch relays changes as they happen, for kubectl get --watch. The front cannot,
// since it waits for a whole answer.
func (s *scene) watch(w http.ResponseWriter, r *http.Request) {
	call := s.interpret(r, nil)
	s.signIn(r)
	out := r.Clone(r.Context())
	out.RequestURI, out.URL.Scheme, out.URL.Host, out.Body, out.ContentLength = "", "http", s.cluster.Address, http.NoBody, 0
	answer, err := s.cluster.API.RoundTrip(out)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer answer.Body.Close()
	event := backend.Event{Kind: backend.Served, Caller: call.Caller, Request: fmt.Sprintf("%.200s", call.Summary), Outcome: fmt.Sprint(answer.StatusCode)}
	if answer.StatusCode >= http.StatusBadRequest {
		event.Kind, event.Outcome = backend.Refused, event.Outcome+" "+reason(request{}, answer.StatusCode)
	}
	s.site.Report(event)
	w.Header().Set("Content-Type", answer.Header.Get("Content-Type"))
	w.WriteHeader(answer.StatusCode)
	_ = http.NewResponseController(w).Flush()
	_, _ = io.Copy(flushing{w}, answer.Body) // It ends when either side leaves.
}

// flushing sends each write at once.
type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	return n, err
}

// reason is Kubernetes's name for an error, as kubectl prints it.
func reason(q request, status int) string {
	switch {
	case status == http.StatusConflict && q.verb == "create":
		return "AlreadyExists"
	case status == http.StatusUnprocessableEntity:
		return "Invalid"
	}
	return strings.ReplaceAll(http.StatusText(status), " ", "")
}

// failure is the Status object that is the body of an error.
type failure struct {
	Kind       string `json:"kind"`
	APIVersion string `json:"apiVersion"`
	Status     string `json:"status"`
	Message    string `json:"message"`
	Reason     string `json:"reason"`
	Code       int    `json:"code"`
}

func refusal(status int, code, message string) func(*front.Response, *http.Request) {
	return func(reply *front.Response, _ *http.Request) {
		reply.Status, reply.Code = status, code
		reply.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(reply).Encode(failure{"Status", "v1", "Failure", message, code, status})
	}
}
