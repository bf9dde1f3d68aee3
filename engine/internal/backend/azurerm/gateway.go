package azurerm

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/entra"
	"github.com/statelabs/statelabs/engine/internal/single"
)

// gateway is an HTTPS proxy that never connects to another machine. It accepts a tunnel to the
// account's host, ends TLS itself, and refuses every other request. In a scene that uses Entra
// ID, it also accepts tunnels to the hosts that sign-in and roles need.
type gateway struct {
	tls    *tls.Config
	tenant *entra.Tenant
	// services are by host and port.
	services map[string]http.Handler
}

// hosts returns the names that the gateway can answer for, and the only ones that its CA can vouch for.
func hosts() []string { return []string{host, loginHost, managementHost, graphHost, entra.JobHost} }

// managedIdentityPath is where a shell's clients are sent for a managed
// identity. They would otherwise call the machine's metadata address.
const managedIdentityPath = "/managed-identity"

type callerKey struct{}

func serveGateway(site backend.Site, certificate tls.Certificate, blobs http.Handler, key string) (address string, err error) {
	return front.Listen(site, gateway{
		tls: &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, tenant: site.Tenant,
		services: map[string]http.Handler{
			host + ":443":           blobs,
			loginHost + ":443":      http.MaxBytesHandler(login{site.Tenant}, maxBody),
			managementHost + ":443": http.MaxBytesHandler(management{site, key}, maxBody),
			graphHost + ":443":      http.MaxBytesHandler(graph{site.Tenant}, maxBody),
			entra.JobHost + ":443":  http.HandlerFunc(serveJobToken),
		},
	})
}

// callerOf returns the command that opened a request's tunnel.
func callerOf(r *http.Request) backend.Caller {
	command, _ := r.Context().Value(callerKey{}).(string)
	return backend.Caller{Command: command}
}

func (g gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == managedIdentityPath {
		refuseSignIn(w, http.StatusBadRequest, "invalid_request", entra.Refusal{Code: 70003, Message: "This lab does not model managed identities. Use a secret or OIDC."})
		return
	}
	service := g.services[r.Host]
	if r.Method != http.MethodConnect || service == nil || r.Host != host+":443" && !g.tenant.InUse() {
		http.Error(w, "this lab reaches only https://"+host, http.StatusForbidden)
		return
	}
	// A command's ID is its user name at the proxy.
	credentials := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
	command, _, _ := credentials.BasicAuth()

	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	tunnel := single.Listen(conn, func(c net.Conn) net.Conn { return tls.Server(c, g.tls) })
	front.Serve(tunnel, service, func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, callerKey{}, command)
	})
}
