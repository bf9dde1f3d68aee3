// Package azurerm runs Terraform's azurerm backend on Azurite.
//
// That backend has no endpoint setting: it always calls the account's real
// host name. A gateway, which the shells have as their HTTPS proxy, answers
// for that name. In a scene that uses Entra ID, it also answers for the services
// that sign a client in, and enforces roles.
package azurerm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/entra"
	"github.com/statelabs/statelabs/engine/internal/server"
)

const (
	account   = server.AzureAccount
	host      = account + ".blob.core.windows.net"
	container = entra.Container
	caFile    = ".lab-ca.pem"
)

// Backend is a running Azurite.
type Backend struct {
	*front.Front
	azurite   *server.Server
	transport *http.Transport
	// sas is a query string that allows everything on the account.
	sas       string
	authority authority
}

// Start starts Azurite.
func Start(ctx context.Context, o server.Options) (backend.Backend, error) {
	authority, err := newAuthority()
	if err != nil {
		return nil, err
	}
	azurite, err := server.Azurite(ctx, o)
	if err != nil {
		return nil, err
	}
	return &Backend{azurite: azurite, transport: azurite.Transport(), sas: accountSAS(azurite.Secret), authority: authority}, nil
}

// Reset implements backend.Backend.
func (b *Backend) Reset(ctx context.Context, site backend.Site) (backend.Access, error) {
	if err := b.empty(ctx); err != nil {
		return backend.Access{}, err
	}
	site.Tenant = cmp.Or(site.Tenant, &entra.Tenant{})
	guard, logged := &guard{tenant: site.Tenant, sas: b.sas}, site
	logged.Report = guard.logging(site.Report)
	interpret := func(r *http.Request, _ []byte) front.Call { return guard.protect(b.interpret(site, r), r) }
	b.Front = front.New(logged, b.ask, front.WithAliases(site, b.relabel, interpret))
	proxy, err := serveGateway(site, b.authority.leaf, guard.identify(b.Front), b.azurite.Secret)
	key, ca := site.States[0].Key, filepath.Join(site.Home, caFile)
	return backend.Access{
		Block: func(state backend.Address) string {
			return fmt.Sprintf("backend \"azurerm\" {\n  storage_account_name = %q\n  container_name       = %q\n  key                  = %q\n}", account, container, state.Key)
		},
		Env: []string{
			"HTTPS_PROXY=http://" + proxy, "SSL_CERT_FILE=" + ca, "REQUESTS_CA_BUNDLE=" + ca, "CURL_CA_BUNDLE=" + ca,
			"MSI_ENDPOINT=http://" + proxy + managedIdentityPath, "ARM_MSI_ENDPOINT=http://" + proxy + managedIdentityPath,
			// Go would otherwise also load the system's certificates, on every command.
			"SSL_CERT_DIR=" + filepath.Join(site.Home, ".no-certificates"),
			"ARM_ACCESS_KEY=" + b.azurite.Secret, "AZURE_STORAGE_ACCOUNT=" + account, "AZURE_STORAGE_KEY=" + b.azurite.Secret,
			"CONTAINER_URL=https://" + host + "/" + container, "STATE_URL=https://" + host + "/" + container + "/" + key, "SAS=" + b.sas,
		},
		Files: map[string]string{
			caFile:          b.authority.pem,
			".curlrc":       "suppress-connect-headers\n",
			".azure/config": "[core]\ncollect_telemetry = false\nfirst_run = yes\nsurvey_message = false\nerror_recommendation = off\n[auto-upgrade]\nenable = false\n[extension]\nuse_dynamic_install = no\n",
		},
		Values: map[string]string{"host": proxy, "secret": b.azurite.Secret, "sas": b.sas},
		Tag: func(command string) []string {
			return []string{"HTTPS_PROXY=http://" + url.UserPassword(command, "lab").String() + "@" + proxy}
		},
	}, err
}

// Stop implements backend.Backend.
func (b *Backend) Stop() error { return b.azurite.Stop() }

func (b *Backend) interpret(site backend.Site, r *http.Request) front.Call {
	query := r.URL.Query()
	blob := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/"+container), "/")
	if query.Has("snapshot") {
		query.Set("comp", strings.TrimSpace("snapshot "+query.Get("comp")))
	}
	summary := strings.Join(strings.Fields(strings.Join([]string{r.Method, blob, query.Get("comp"), r.Header.Get("X-Ms-Lease-Action"), leaseDuration(r)}, " ")), " ")
	return front.Call{
		Caller: callerOf(r), Summary: summary, ReadOnly: front.Reads(r), Key: blob, Refuse: refusal,
		Deny: refusal(http.StatusForbidden, "AuthorizationPermissionMismatch", "The policy does not allow this."),
		Serve: func(reply *front.Response, r *http.Request) {
			if leavesTheLab(r) {
				http.Error(reply, "this lab has only https://"+host+", and copies only whole blobs, from an address with no SAS", http.StatusForbidden)
				return
			}
			front.Forward(b.transport, b.azurite.Address, reply, r)
			reply.Code = reply.Fields.Get("X-Ms-Error-Code")
			if snapshot := reply.Fields.Get("X-Ms-Snapshot"); snapshot != "" && reply.Status == http.StatusCreated {
				site.Mint(snapshot)
			}
			// Terraform looks at the lease first, and asks for it only if it is free.
			if r.Method == http.MethodHead && reply.Fields.Get("X-Ms-Lease-Status") == "locked" && r.Header.Get("X-Ms-Lease-Id") == "" {
				reply.Code, reply.Blocked = "leased", true
			}
		},
	}
}

func leaseDuration(r *http.Request) string {
	switch seconds := r.Header.Get("X-Ms-Lease-Duration"); seconds {
	case "":
		return ""
	case "-1":
		return "for ever"
	default:
		return "for " + seconds + "s"
	}
}

func refusal(status int, code, message string) func(*front.Response, *http.Request) {
	return func(reply *front.Response, _ *http.Request) {
		reply.Status, reply.Code = status, code
		reply.Header().Set("Content-Type", "application/xml")
		reply.Header().Set("X-Ms-Error-Code", reply.Code)
		fmt.Fprintf(reply, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
	}
}

// leavesTheLab reports whether a request is for another host, or is a kind of
// copy whose source Azurite would fetch over the network.
func leavesTheLab(r *http.Request) bool {
	if strings.TrimSuffix(r.Host, ":443") != host {
		return true
	}
	from := r.Header.Get("X-Ms-Copy-Source")
	source, err := url.Parse(from)
	return from != "" && (err != nil || source.Host != host || source.Query().Has("sig") || r.URL.Query().Has("comp") ||
		r.Header.Get("X-Ms-Requires-Sync") != "" || r.Header.Get("X-Ms-Blob-Type") != "")
}
