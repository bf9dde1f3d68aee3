package consul

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

const (
	// agentHost only fills a URL, since the transport knows where the agent is.
	agentHost = "consul"
	// maxWiped is how many sessions or keys are dealt with one by one. With more,
	// a new agent is quicker.
	maxWiped = 100
	// noSession is an ID that Consul never gives out.
	noSession = "00000000-0000-0000-0000-000000000000"
)

// agent sends labs' own requests to Consul. They do not appear in a scene's timeline.
type agent struct {
	transport http.RoundTripper
	// failure says why the agent has ended, if it has.
	failure func() error
}

// entry is a key as Consul stores it.
type entry struct {
	Value   []byte
	Session string
}

// session is a session as Consul describes it.
type session struct {
	ID, TTL   string
	LockDelay time.Duration
}

// lifetime is how long the session lasts without a renewal, or 0 for ever. Consul allows twice the TTL.
func (s session) lifetime() time.Duration {
	ttl, _ := time.ParseDuration(s.TTL)
	return 2 * ttl
}

type answer struct {
	status int
	body   []byte
	// index is X-Consul-Index. A query that sends it back blocks until something changes.
	index string
}

func (a agent) send(ctx context.Context, method, path, query string) (answer, error) {
	target := url.URL{Scheme: "http", Host: agentHost, Path: path, RawQuery: query}
	req, err := http.NewRequestWithContext(ctx, method, target.String(), nil)
	if err != nil {
		return answer{}, err
	}
	resp, err := a.transport.RoundTrip(req)
	if err != nil {
		return answer{}, cmp.Or(a.failure(), fmt.Errorf("asking Consul: %w", err))
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, backend.MaxState))
	return answer{resp.StatusCode, body, resp.Header.Get("X-Consul-Index")}, err
}

// call fails for any answer but 200 and 404.
func (a agent) call(ctx context.Context, method, path, query string) (answer, error) {
	got, err := a.send(ctx, method, path, query)
	if err == nil && got.status != http.StatusOK && got.status != http.StatusNotFound {
		err = fmt.Errorf("%s %.200s: Consul answered %d: %.200s", method, path, got.status, got.body)
	}
	return got, err
}

// list reads a JSON array, which is empty if there is no such thing.
func list[T any](ctx context.Context, a agent, path string) ([]T, error) {
	got, err := a.call(ctx, http.MethodGet, path, "")
	if err != nil || got.status == http.StatusNotFound {
		return nil, err
	}
	var all []T
	err = json.Unmarshal(got.body, &all)
	return all, err
}

func first[T any](all []T, err error) (T, error) {
	var none T
	if len(all) == 0 {
		return none, err
	}
	return all[0], err
}

// entry returns the zero value for a key that does not exist.
func (a agent) entry(ctx context.Context, key string) (entry, error) {
	return first(list[entry](ctx, a, kvPath+key))
}

// session returns the zero value for one that has ended.
func (a agent) session(ctx context.Context, id string) (session, error) {
	return first(list[session](ctx, a, "/v1/session/info/"+id))
}

// delayed reports whether a key is in its lock-delay, without taking the lock. It asks for the
// key with a session that does not exist. Consul checks the delay first, so it answers "false"
// during a delay, and with an error otherwise.
func (a agent) delayed(ctx context.Context, key string) (bool, error) {
	got, err := a.send(ctx, http.MethodPut, kvPath+key, "acquire="+noSession)
	return got.status == http.StatusOK && strings.TrimSpace(string(got.body)) == "false", err
}

// wipe deletes every key and session. It reports false if that is not enough,
// because one of the keys that were acquired is in its lock-delay.
func (a agent) wipe(ctx context.Context, acquired []string) (clean bool, _ error) {
	// The keys go first, so that ending the sessions starts no delay.
	if _, err := a.call(ctx, http.MethodDelete, kvPath, "recurse"); err != nil {
		return false, err
	}
	sessions, err := list[session](ctx, a, "/v1/session/list")
	if err != nil || len(sessions) > maxWiped || len(acquired) > maxWiped {
		return false, err
	}
	for _, key := range acquired {
		if delayed, err := a.delayed(ctx, key); delayed || err != nil {
			return false, err
		}
	}
	for _, s := range sessions {
		if _, err := a.call(ctx, http.MethodPut, destroyPath+s.ID, ""); err != nil {
			return false, err
		}
	}
	return true, nil
}
