package kubernetes

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/server"
)

const (
	leasesPath       = "/apis/coordination.k8s.io/v1/namespaces/" + namespace + "/leases/"
	secretsPath      = "/api/v1/namespaces/" + namespace + "/secrets/"
	clusterRolesPath = "/apis/rbac.authorization.k8s.io/v1/clusterroles"
	// partSize is the most that a Secret holds. Terraform splits a larger state over several.
	partSize = 1 << 20
)

// ask is a backend.Ask. A Lease is a lock while it has a holder, even one that is "".
func (b *Backend) ask(ctx context.Context, state backend.Address) (backend.Lock, []byte, error) {
	var lease object
	if err := b.get(ctx, leasesPath+url.PathEscape(lockPrefix+secretOf(state)), &lease); err != nil {
		return backend.Lock{}, nil, b.failed(err)
	}
	data, err := b.readState(ctx, secretOf(state))
	if err != nil {
		return backend.Lock{}, nil, b.failed(err)
	}
	return backend.Lock{Locked: lease.Spec.Holder != nil, Mechanism: "Lease", Info: backend.ParseInfo(lease.info())}, data, nil
}

// readState joins a state's parts, and unpacks them. What is not gzip is returned as it is.
func (b *Backend) readState(ctx context.Context, name string) ([]byte, error) {
	var packed []byte
	for part := 0; len(packed) == part*partSize && len(packed) < backend.MaxState; part++ {
		path := secretsPath + url.PathEscape(name)
		if part > 0 {
			path += fmt.Sprint("-part-", part)
		}
		var secret struct{ Data map[string][]byte }
		if err := b.get(ctx, path, &secret); err != nil {
			return nil, err
		}
		packed = append(packed, secret.Data["tfstate"]...)
	}
	return unpack(packed), nil
}

func unpack(packed []byte) []byte {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return packed
	}
	data, _ := io.ReadAll(io.LimitReader(r, backend.MaxState)) // A damaged state is as much as can be read.
	return data
}

// fillBuiltInRoles gives view, edit and admin their rules, as a controller would. Each gets
// the rules of all the roles that are labelled for it. The order matters, since edit includes
// view, and admin includes edit.
func (b *Backend) fillBuiltInRoles(ctx context.Context) error {
	type role struct {
		Rules []json.RawMessage `json:"rules"`
	}
	for _, name := range []string{"view", "edit", "admin"} {
		var parts struct{ Items []role }
		selector := url.QueryEscape("rbac.authorization.k8s.io/aggregate-to-" + name + "=true")
		if err := b.get(ctx, clusterRolesPath+"?labelSelector="+selector, &parts); err != nil {
			return err
		}
		var whole role
		for _, part := range parts.Items {
			whole.Rules = append(whole.Rules, part.Rules...)
		}
		patch, err := json.Marshal(whole)
		if err != nil {
			return err
		}
		if err := b.send(ctx, http.MethodPatch, clusterRolesPath+"/"+name, patch, &role{}); err != nil {
			return err
		}
	}
	return nil
}

// get reads an object as the admin. If it does not exist, answer is left unchanged.
func (b *Backend) get(ctx context.Context, path string, answer any) error {
	return b.send(ctx, http.MethodGet, path, nil, answer)
}

func (b *Backend) send(ctx context.Context, method, path string, patch []byte, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, backend.Patience)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, "http://"+b.cluster.Address+path, bytes.NewReader(patch))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+b.cluster.Token(server.KubernetesAdmin))
	req.Header.Set("Content-Type", "application/merge-patch+json")
	resp, err := b.cluster.API.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	switch {
	case err != nil:
		return err
	case resp.StatusCode == http.StatusNotFound && method == http.MethodGet:
		return nil
	case resp.StatusCode != http.StatusOK:
		return fmt.Errorf("%s %s: %s: %.200q", method, path, resp.Status, body)
	}
	return json.Unmarshal(body, answer)
}
