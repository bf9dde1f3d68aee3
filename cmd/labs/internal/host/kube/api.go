package kube

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

const (
	// AccountFolder is where Kubernetes gives a pod its service account.
	AccountFolder = "/var/run/secrets/kubernetes.io/serviceaccount"

	requestLimit = 30 * time.Second
	// maxAnswer holds the Jobs of the largest class.
	maxAnswer = 64 << 20
)

// Cluster is one namespace of the cluster that this pod is in. It uses net/http,
// since client-go is too large: docs/kubernetes.md has the figures.
type Cluster struct {
	address, namespace, tokenFile string
	client                        *http.Client
}

// InCluster finds the API server as any pod does, with the service account in a folder.
func InCluster(account string) (*Cluster, error) {
	namespace, err := os.ReadFile(filepath.Join(account, "namespace"))
	if err != nil {
		return nil, fmt.Errorf("this pod has no service account: %w", err)
	}
	authority, err := os.ReadFile(filepath.Join(account, "ca.crt"))
	roots := x509.NewCertPool()
	if err != nil || !roots.AppendCertsFromPEM(authority) {
		return nil, fmt.Errorf("%s has no certificate of the cluster's in ca.crt", account)
	}
	return &Cluster{
		address:   "https://" + net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")),
		namespace: string(bytes.TrimSpace(namespace)),
		tokenFile: filepath.Join(account, "token"),
		client: &http.Client{Timeout: requestLimit, Transport: &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true,
			// All requests share one connection, which must not outlive the API server at its other end.
			HTTP2: &http.HTTP2Config{SendPingTimeout: requestLimit},
		}},
	}, nil
}

// resource is a kind of object, as the API's paths have it.
type resource struct{ group, plural string }

var (
	podTemplates = resource{"api/v1", "podtemplates"}
	pods         = resource{"api/v1", "pods"}
	events       = resource{"api/v1", "events"}
	jobs         = resource{"apis/batch/v1", "jobs"}
)

// refusal is the API server's answer to a request that failed.
type refusal struct {
	code    int
	Message string `json:"message"`
}

func (r refusal) Error() string { return cmp.Or(r.Message, http.StatusText(r.code)) }

func refusedWith(err error, code int) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && r.code == code
}

// temporary reports whether the API server was busy or out of reach.
func temporary(err error) bool {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.code == http.StatusTooManyRequests || r.code >= http.StatusInternalServerError
	}
	_, unreached := errors.AsType[*url.Error](err)
	return unreached
}

// call makes a request. rest follows the resource in its address. body and answer may be nil.
func (c *Cluster) call(ctx context.Context, method string, of resource, rest string, body, answer any) error {
	// The kubelet replaces the token before it expires.
	token, err := os.ReadFile(c.tokenFile)
	if err != nil {
		return err
	}
	var sent bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&sent).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, fmt.Sprintf("%s/%s/namespaces/%s/%s%s", c.address, of.group, c.namespace, of.plural, rest), &sent)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+string(bytes.TrimSpace(token)))
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(response.Body, maxAnswer))
	if response.StatusCode >= http.StatusMultipleChoices {
		r := refusal{code: response.StatusCode}
		_ = decoder.Decode(&r) // The code is enough without a message.
		return r
	}
	if answer == nil {
		return nil
	}
	return decoder.Decode(answer)
}

// list returns the objects that a query selects.
func list[T any](ctx context.Context, c *Cluster, of resource, query url.Values) ([]T, error) {
	var answer struct{ Items []T }
	err := c.call(ctx, http.MethodGet, of, "?"+query.Encode(), nil, &answer)
	return answer.Items, err
}
