package consul

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
)

const (
	kvPath      = "/v1/kv/"
	txnPath     = "/v1/txn"
	createPath  = "/v1/session/create"
	renewPath   = "/v1/session/renew/"
	destroyPath = "/v1/session/destroy/"
)

type serve = func(*front.Response, *http.Request)

// operation is something that a request does to a key, or to all that begin with it.
type operation struct {
	// Verb is one of the verbs of Consul's transactions, such as "get", "lock" or "delete-tree".
	Verb, Key string
}

// interpret reads a request for the front.
func (t *tracker) interpret(r *http.Request, body []byte) front.Call {
	path := r.URL.Path
	operations, onlyKeys := operationsOf(r, body)
	call := front.Call{Summary: summary(r, operations), Refuse: refusal, ReadOnly: true}
	if command, tagged := strings.CutPrefix(r.Header.Get("X-Consul-Token"), tagPrefix); tagged {
		call.Caller.Command = command
	}
	if isHeartbeat(r, call.Caller) {
		call.Summary = ""
	}
	forward := func(reply *front.Response, r *http.Request) {
		// The answer is read here, so it must come uncompressed.
		r.Header.Del("Accept-Encoding")
		front.Forward(t.agent.transport, agentHost, reply, r)
		t.explain(call.Caller, reply, r)
	}
	switch {
	case !offered(r) || !onlyKeys:
		call.Serve = refusal(http.StatusNotImplemented, "", fmt.Sprintf(
			"this lab's Consul does not offer %.20s %.200s; it has keys, transactions on keys, and sessions", r.Method, path))
	case slices.ContainsFunc(operations, t.denies):
		call.Serve = refusal(http.StatusForbidden, "", "Permission denied")
	case front.Reads(r):
		// A blocking query waits for as long as its sender does, so it keeps the sender's
		// context, which has no time limit.
		call.Serve = withContext(r.Context(), forward)
	case strings.HasPrefix(path, renewPath):
		call.Serve = forward
	default:
		by := cause{caller: call.Caller}
		if id, destroys := strings.CutPrefix(path, destroyPath); destroys {
			by.destroys = id
		}
		for _, op := range operations {
			if op.Verb == "lock" {
				by.acquires = append(by.acquires, op.Key)
			}
		}
		call.ReadOnly = false
		call.Serve = func(reply *front.Response, r *http.Request) { t.change(by, func() { forward(reply, r) }) }
	}
	return call
}

func withContext(ctx context.Context, next serve) serve {
	return func(reply *front.Response, r *http.Request) { next(reply, r.WithContext(ctx)) }
}

// offered reports whether a request is for the part of Consul's API that a scene may use. With
// the rest, a request could stop the agent, or have it call another address.
func offered(r *http.Request) bool {
	under := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(r.URL.Path, prefix) })
	}
	return r.URL.Path == txnPath || under(kvPath, "/v1/session/") ||
		front.Reads(r) && under("/v1/status/", "/v1/catalog/", "/v1/agent/self", "/v1/agent/members")
}

// isHeartbeat reports whether a request is one that goes on for as long as a lock
// is held or waited for. Those would flood the timeline.
func isHeartbeat(r *http.Request, by backend.Caller) bool {
	query := r.URL.Query()
	if front.Reads(r) && query.Has("index") {
		return true
	}
	// Terraform makes consistent reads only to watch its own lock.
	return by.Command != "" && (query.Has("consistent") || strings.HasPrefix(r.URL.Path, renewPath))
}

// operationsOf says what a request does to keys. It reports false for a
// transaction that does anything else.
func operationsOf(r *http.Request, body []byte) (_ []operation, onlyKeys bool) {
	if r.URL.Path == txnPath {
		var steps []map[string]*operation
		if json.Unmarshal(body, &steps) != nil {
			return nil, false
		}
		var all []operation
		for _, step := range steps {
			for kind, op := range step {
				switch {
				case op == nil:
				case !strings.EqualFold(kind, "KV"):
					return nil, false
				default:
					all = append(all, *op)
				}
			}
		}
		return all, true
	}
	key, isKey := strings.CutPrefix(r.URL.Path, kvPath)
	if !isKey {
		return nil, true
	}
	verb, query := "set", r.URL.Query()
	switch {
	case front.Reads(r):
		verb = "get"
	case r.Method == http.MethodDelete:
		verb = "delete"
	case query.Has("acquire"):
		verb = "lock"
	}
	if query.Has("recurse") && (verb == "get" || verb == "delete") {
		verb += "-tree"
	}
	return []operation{{verb, key}}, true
}

// denies reports whether the scene's policy forbids an operation. One on a tree
// is forbidden if it would be on any of the states' keys in that tree.
func (t *tracker) denies(op operation) bool {
	verb, keys := "write", []string{op.Key}
	switch kind, _, _ := strings.Cut(op.Verb, "-"); kind {
	case "get", "check":
		verb = "read"
	case "delete":
		verb = "delete"
	}
	if strings.HasSuffix(op.Verb, "-tree") {
		for _, address := range t.site.States {
			state, lock, info := keysOf(address)
			keys = append(keys, state, lock, info)
		}
	}
	return slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, op.Key) && !t.site.Permits(verb, key) })
}

// summary describes a request for the timeline, as in "PUT /v1/kv/app/.lock acquire". It
// leaves out a session's ID, since that is the answer to some questions.
func summary(r *http.Request, operations []operation) string {
	words := []string{r.Method, r.URL.Path}
	for _, prefix := range []string{renewPath, destroyPath} {
		if strings.HasPrefix(r.URL.Path, prefix) {
			words[1] = strings.TrimSuffix(prefix, "/")
		}
	}
	for _, name := range []string{"acquire", "release", "cas", "keys", "recurse"} {
		if r.URL.Query().Has(name) {
			words = append(words, name)
		}
	}
	if r.URL.Path == txnPath && len(operations) > 0 {
		words = append(words, operations[0].Verb, operations[0].Key)
	}
	return strings.Join(words, " ")
}

// explain says what an answer means, where Consul's status does not.
func (t *tracker) explain(by backend.Caller, reply *front.Response, r *http.Request) {
	path := r.URL.Path
	switch id, renews := strings.CutPrefix(path, renewPath); {
	case path == txnPath && reply.Status == http.StatusConflict:
		reply.Code = "rolled back"
	case reply.Status != http.StatusOK:
	case renews:
		t.renewed(id)
	case path == createPath:
		reply.Code = "session created"
		// Only a session that the learner made is registered. Terraform's have the same ID as
		// its lock, and how many it makes varies from run to run.
		if made := (session{}); by.Command == "" && json.Unmarshal(reply.Body.Bytes(), &made) == nil {
			t.site.Mint(made.ID)
		}
	case !front.Reads(r) && strings.TrimSpace(reply.Body.String()) == "false":
		reply.Code, reply.Blocked = "refused", true
	case front.Reads(r) && by.Command != "" && strings.HasSuffix(path, lockSuffix):
		// Terraform looks at the key first, and asks for it only if it is free.
		var found []entry
		if json.Unmarshal(reply.Body.Bytes(), &found) == nil && len(found) == 1 && found[0].Session != "" {
			reply.Code, reply.Blocked = "held by a session", true
		}
	}
}

// refusal leaves the code out, since Consul's errors have none.
func refusal(status int, _, message string) serve {
	return func(reply *front.Response, _ *http.Request) {
		http.Error(reply, message, status)
	}
}

// relabel is a front.Relabel.
func relabel(alias backend.Alias, r *http.Request, body []byte) ([]byte, bool) {
	if r.Method != http.MethodPut || !strings.HasSuffix(r.URL.Path, infoSuffix) {
		return nil, false
	}
	return alias.Relabel(body)
}
