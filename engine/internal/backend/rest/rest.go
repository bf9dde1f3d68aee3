// Package rest is a server for Terraform's http backend.
package rest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/server"
)

// anonymous is the user name of anything but a tagged command.
const anonymous = "lab"

// Backend keeps its states in memory, so its zero value is ready.
type Backend struct{ *front.Front }

// Start returns a backend. Its server starts with each scene.
func Start(context.Context, server.Options) (backend.Backend, error) { return &Backend{}, nil }

// Reset implements backend.Backend.
func (b *Backend) Reset(_ context.Context, site backend.Site) (backend.Access, error) {
	s := &store{password: rand.Text(), states: map[string][]byte{}, locks: map[string][]byte{}}
	b.Front = front.New(site, s.ask, front.WithAliases(site, relabel, s.interpret))
	host, err := front.Listen(site, b.Front)
	url := "http://" + host + "/" + site.States[0].Key
	return backend.Access{
		Block: func(state backend.Address) string {
			return fmt.Sprintf("backend \"http\" {\n  address        = %[1]q\n  lock_address   = %[1]q\n  unlock_address = %[1]q\n}", "http://"+host+"/"+state.Key)
		},
		Env:    []string{"TF_HTTP_USERNAME=" + anonymous, "TF_HTTP_PASSWORD=" + s.password, "STATE_URL=" + url},
		Files:  map[string]string{".curlrc": fmt.Sprintf("user = %s:%s\n", anonymous, s.password)},
		Values: map[string]string{"host": host, "secret": s.password},
		Tag:    func(command string) []string { return []string{"TF_HTTP_USERNAME=" + command} },
	}, err
}

// Stop implements backend.Backend.
func (*Backend) Stop() error { return nil }

type store struct {
	password string

	mu            sync.Mutex
	states, locks map[string][]byte
}

func (s *store) ask(_ context.Context, state backend.Address) (backend.Lock, []byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, locked := s.locks[state.Key]
	return backend.Lock{Locked: locked, Mechanism: "server's lock", Info: backend.ParseInfo(info)}, s.states[state.Key], nil
}

func (s *store) interpret(r *http.Request, body []byte) front.Call {
	key := strings.TrimPrefix(r.URL.Path, "/")
	user, password, _ := r.BasicAuth()
	call := front.Call{Summary: r.Method + " " + key, ReadOnly: front.Reads(r), Key: key, Refuse: refusal}
	call.Deny = refusal(http.StatusForbidden, "", "denied by policy")
	call.LacksID = r.Method == "UNLOCK" && backend.ParseInfo(body).ID == ""
	if user != anonymous {
		call.Caller.Command = user
	}
	call.Serve = func(reply *front.Response, _ *http.Request) {
		if password != s.password {
			http.Error(reply, "wrong password", http.StatusUnauthorized)
			return
		}
		status, text := s.serve(r.Method, key, r.URL.Query().Get("ID"), body)
		reply.WriteHeader(status)
		reply.Body.Write(text)
	}
	return call
}

// refusal leaves the code out, since the protocol has only statuses.
func refusal(status int, _, message string) func(*front.Response, *http.Request) {
	return func(reply *front.Response, _ *http.Request) { http.Error(reply, message, status) }
}

// serve answers one request. The protocol leaves two choices to a server. This one accepts an
// UNLOCK with no ID, since Terraform's force-unlock sends none. It refuses a write that names
// a lock, unless that lock is still held.
func (s *store) serve(method, key, lockID string, body []byte) (int, []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, locked := s.locks[key]
	heldID := backend.ParseInfo(info).ID
	switch method {
	case http.MethodGet, http.MethodHead:
		if state, ok := s.states[key]; ok {
			return http.StatusOK, state
		}
		return http.StatusNotFound, nil
	case http.MethodPost, http.MethodPut:
		if lockID != "" && lockID != heldID {
			return http.StatusConflict, info
		}
		s.states[key] = body
	case http.MethodDelete:
		delete(s.states, key)
	case "LOCK":
		if locked {
			return http.StatusLocked, info
		}
		s.locks[key] = body
	case "UNLOCK":
		if id := backend.ParseInfo(body).ID; locked && id != "" && id != heldID {
			return http.StatusConflict, info
		}
		delete(s.locks, key)
	default:
		return http.StatusMethodNotAllowed, nil
	}
	return http.StatusOK, nil
}
