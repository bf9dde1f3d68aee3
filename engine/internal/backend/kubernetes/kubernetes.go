// Package kubernetes runs Terraform's kubernetes backend on a real API server.
//
// The terminals reach it through a front. A client certificate says who they
// are, which leaves the bearer token free to name a command.
package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/helper"
	"github.com/statelabs/statelabs/engine/internal/server"
)

// Backend is a running cluster.
type Backend struct {
	*front.Front
	cluster *server.Cluster
	// fresh is the cluster as every scene finds it.
	fresh server.Snapshot
}

// Start starts the cluster.
func Start(ctx context.Context, o server.Options) (backend.Backend, error) {
	cluster, err := server.Kubernetes(ctx, o)
	if err != nil {
		return nil, err
	}
	b := &Backend{cluster: cluster}
	if err = b.fillBuiltInRoles(ctx); err == nil {
		b.fresh, err = cluster.Etcd.Save(ctx, etcdPrefixes())
	}
	if err != nil {
		return nil, errors.Join(b.failed(err), b.Stop())
	}
	return b, nil
}

// Reset implements backend.Backend. It restores etcd directly, since with no controller the
// API can remove neither a namespace nor an object that has a finalizer.
func (b *Backend) Reset(ctx context.Context, site backend.Site) (backend.Access, error) {
	keys, err := keysBySuffix(site.States)
	if err != nil {
		return backend.Access{}, err
	}
	if err := b.cluster.Etcd.Restore(ctx, b.fresh); err != nil {
		return backend.Access{}, b.failed(err)
	}
	certificates, err := newCertificates()
	if err != nil {
		return backend.Access{}, err
	}
	s := &scene{cluster: b.cluster, site: site, keys: keys, takers: map[string]backend.Caller{}}
	s.front = front.New(site, b.ask, front.WithAliases(site, relabel, s.interpret))
	b.Front = s.front
	host, err := front.ListenTLS(site, certificates.serving(), s)
	if err != nil {
		return backend.Access{}, err
	}
	noCluster, err := front.Listen(site, http.HandlerFunc(explainKubeconfig))
	config := filepath.Join(site.Home, adminConfig)
	return backend.Access{
		Block: func(state backend.Address) string {
			return fmt.Sprintf("backend \"kubernetes\" {\n  secret_suffix = %q\n}", suffixOf(state.Key))
		},
		Env: []string{
			"KUBECONFIG=" + config, "KUBE_CONFIG_PATH=" + config,
			// Given a kubeconfig that does not exist, the clients would try the machine's own ports.
			"KUBE_HOST=https://" + host, "KUBERNETES_MASTER=http://" + noCluster,
			// With these, a file that kubectl edit saves is recorded, and the files in
			// kubectl's cache are not.
			"KUBE_EDITOR=" + helper.Editor, "KUBECACHEDIR=" + filepath.Join(site.Home, ".cache/kubectl"),
		},
		Files:  certificates.files(site.Home, host),
		Values: map[string]string{"host": host},
		Tag:    func(command string) []string { return []string{"KUBE_TOKEN=" + tag + command} },
	}, err
}

// Clients implements backend.WithClients.
func (b *Backend) Clients() string { return b.cluster.Bin }

// Stop implements backend.Backend.
func (b *Backend) Stop() error {
	defer b.cluster.API.CloseIdleConnections()
	return b.cluster.Stop()
}

func (b *Backend) failed(err error) error {
	return fmt.Errorf("asking Kubernetes: %w", cmp.Or(b.cluster.Err(), err))
}
