package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/statelabs/statelabs/engine/internal/supervisor"
)

// maxOperations is the most that etcd takes in one transaction.
const maxOperations = 128

// Etcd is a running etcd, which is asked through its JSON gateway.
type Etcd struct {
	socket    string
	transport *http.Transport
}

// startEtcd makes etcd the server's process. Since it asks for no password, it
// listens only on sockets in home, which is private.
func (s *Server) startEtcd(ctx context.Context, program, home string) (_ Etcd, err error) {
	// etcd requires HOST:PORT even for a Unix socket, and uses that as the file's name.
	const clients, peers = "clients:0", "peers:0"
	e := Etcd{socket: filepath.Join(home, clients)}
	e.transport = &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return s.dial(ctx, "unix", e.socket) },
	}
	s.process, err = s.run(supervisor.Command{Path: program, Dir: home, Args: []string{
		"--data-dir=data", "--unsafe-no-fsync", "--logger=zap", "--log-level=error",
		"--listen-client-urls=unix://" + clients, "--advertise-client-urls=unix://" + clients,
		"--listen-peer-urls=unix://" + peers, "--initial-advertise-peer-urls=unix://" + peers, "--initial-cluster=default=unix://" + peers,
		// etcd can shorten its write-ahead log only at a snapshot.
		"--snapshot-count=1000", "--max-wals=1", "--max-snapshots=1",
	}}, "GOMAXPROCS=2", "ETCD_UNSUPPORTED_ARCH="+runtime.GOARCH)
	if err != nil {
		return e, err
	}
	return e, s.await(ctx, startLimit, func(ctx context.Context) error {
		_, err := e.list(ctx, "/", true)
		return err
	})
}

// Snapshot is what etcd once held under some prefixes, each of which ends in a slash.
type Snapshot struct {
	prefixes []string
	entries  map[string]entry
}

type entry struct {
	Key      []byte `json:"key"`
	Value    []byte `json:"value,omitempty"`
	Revision string `json:"mod_revision,omitempty"`
}

type operation struct {
	Put    *entry `json:"request_put,omitempty"`
	Delete *entry `json:"request_delete_range,omitempty"`
}

// Save returns a snapshot of the keys under the prefixes.
func (e Etcd) Save(ctx context.Context, prefixes []string) (Snapshot, error) {
	entries, err := e.read(ctx, prefixes, false)
	return Snapshot{prefixes, entries}, err
}

// Restore undoes every change to a snapshot's prefixes.
func (e Etcd) Restore(ctx context.Context, s Snapshot) error {
	now, err := e.read(ctx, s.prefixes, true)
	if err != nil {
		return err
	}
	var undo []operation
	for key, was := range s.entries {
		if now[key].Revision != was.Revision {
			undo = append(undo, operation{Put: &entry{Key: was.Key, Value: was.Value}})
		}
	}
	for key := range now {
		if _, had := s.entries[key]; !had {
			undo = append(undo, operation{Delete: &entry{Key: []byte(key)}})
		}
	}
	for some := range slices.Chunk(undo, maxOperations) {
		request := struct {
			Success []operation `json:"success"`
		}{some}
		if err := e.call(ctx, "txn", request, &struct{}{}); err != nil {
			return err
		}
	}
	return nil
}

func (e Etcd) read(ctx context.Context, prefixes []string, keysOnly bool) (map[string]entry, error) {
	all := map[string]entry{}
	for _, prefix := range prefixes {
		entries, err := e.list(ctx, prefix, keysOnly)
		if err != nil {
			return nil, err
		}
		for _, found := range entries {
			all[string(found.Key)] = found
		}
	}
	return all, nil
}

func (e Etcd) list(ctx context.Context, prefix string, keysOnly bool) ([]entry, error) {
	end := []byte(prefix)
	end[len(end)-1]++
	request := struct {
		Key      []byte `json:"key"`
		End      []byte `json:"range_end"`
		KeysOnly bool   `json:"keys_only"`
	}{[]byte(prefix), end, keysOnly}
	var answer struct {
		Entries []entry `json:"kvs"`
	}
	err := e.call(ctx, "range", request, &answer)
	return answer.Entries, err
}

func (e Etcd) call(ctx context.Context, method string, request, answer any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/v3/kv/"+method, bytes.NewReader(body))
	if err != nil {
		return err
	}
	resp, err := e.transport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("asking etcd: %w", err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		said, _ := io.ReadAll(io.LimitReader(resp.Body, shownBytes))
		return fmt.Errorf("etcd answered %s: %q", resp.Status, said)
	}
	return json.NewDecoder(resp.Body).Decode(answer)
}
