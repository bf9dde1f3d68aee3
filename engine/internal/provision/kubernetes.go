package provision

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

const (
	apiServer = "kube-apiserver"
	kubectl   = "kubectl"
)

// FindKubernetes returns kube-apiserver, which has kubectl beside it. It installs
// both if the machine has no such pair.
func FindKubernetes(ctx context.Context, progress func(Progress)) (Tool, error) {
	return findAndTrim(ctx, progress, kubernetesProduct(), apiServer, kubectl)
}

// FindEtcd returns etcd, and installs it if the machine has none.
func FindEtcd(ctx context.Context, progress func(Progress)) (Tool, error) {
	return findAndTrim(ctx, progress, etcdProduct(), "etcd")
}

func kubernetesProduct() product {
	return product{
		name: apiServer, title: "Kubernetes", pinned: "1.34.3", minimum: "1.30",
		program: "bin/" + apiServer, conda: "kubernetes", identify: identifyKubernetes,
		byHand: "get kube-apiserver and kubectl from https://kubernetes.io/releases/download/, and put both in one folder on PATH (the server runs only on Linux)",
	}
}

func etcdProduct() product {
	return product{
		name: "etcd", title: "etcd", pinned: "3.4.16", minimum: "3.4.10", // for --unsafe-no-fsync
		program: "bin/etcd", conda: "etcd", identify: identifyEtcd,
		byHand: "install it yourself: " + packageCommand("etcd-server", "etcd"),
	}
}

// findAndTrim finds a product whose package has more programs than labs runs. If the cache has
// a copy, it deletes all but the programs in keep.
func findAndTrim(ctx context.Context, progress func(Progress), p product, keep ...string) (Tool, error) {
	f := serverFinder(progress, p)
	tool, err := f.findWith(ctx, func(ctx context.Context) (Tool, bool) { return f.firstOf(ctx, inPathFolders(p.name)) })
	if err != nil {
		return Tool{}, err
	}
	if s, err := slotFor(p); err == nil {
		if path, ok := s.installed(); ok {
			keepOnly(filepath.Dir(path), keep)
		}
	}
	return tool, nil
}

func identifyKubernetes(ctx context.Context, path string) (identity, error) {
	if IsShims(filepath.Dir(path)) {
		return identity{}, errServerShim
	}
	// Any other kubectl may be of a distant release, or a cloud's own wrapper.
	if info, err := os.Stat(filepath.Join(filepath.Dir(path), kubectl)); err != nil || !runnable(info) {
		return identity{}, errors.New("it has no kubectl beside it")
	}
	said, err := ask(ctx, path, "--version")
	if err != nil {
		return identity{}, err
	}
	return said.identity(`(Kubernetes) v(\d[\d.]*)`)
}

func identifyEtcd(ctx context.Context, path string) (identity, error) {
	if IsShims(filepath.Dir(path)) {
		return identity{}, errServerShim
	}
	said, err := ask(ctx, path, "--version")
	if err != nil {
		return identity{}, err
	}
	return said.identity(`(etcd) Version: (\d[\d.]*)`)
}
