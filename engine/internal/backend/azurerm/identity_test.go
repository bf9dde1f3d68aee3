package azurerm

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/fault"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/entra"
	"github.com/statelabs/statelabs/engine/internal/server"
)

func console(t *testing.T, tenant *entra.Tenant, args ...string) string {
	t.Helper()
	said, err := tenant.Console(args)
	if err != nil {
		t.Fatal(err)
	}
	return said
}

// staffed returns a tenant with a principal for each role.
func staffed(t *testing.T) *entra.Tenant {
	t.Helper()
	tenant := &entra.Tenant{}
	for _, a := range [][]string{
		{"reader", "Reader", "subscription"}, {"contributor", "Contributor", "subscription"}, {"owner", "Owner", "subscription"},
		{"viewer", "Storage Blob Data Reader", "container"}, {"writer", "Storage Blob Data Contributor", "container"},
	} {
		console(t, tenant, "add", a[0])
		console(t, tenant, append([]string{"assign"}, a...)...)
	}
	return tenant
}

// guarded returns the error code that the guard gives a request, or "" if it passes.
func guarded(tenant *entra.Tenant, request, authorization string) string {
	method, target, _ := strings.Cut(request, " ")
	r, g, reply := httptest.NewRequest(method, target, nil), &guard{tenant: tenant}, &front.Response{Fields: http.Header{}}
	r.Header.Set("Authorization", authorization)
	g.identify(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		g.protect(front.Call{Serve: func(*front.Response, *http.Request) {}}, r).Serve(reply, r)
	})).ServeHTTP(nil, r)
	return reply.Code
}

func TestWhoMayMakeEachBlobRequest(t *testing.T) {
	tenant := staffed(t)
	for request, want := range map[string]string{
		"GET /?comp=list":                          "contributor owner reader",
		"GET /tfstate?restype=container":           "contributor owner reader viewer writer",
		"GET /tfstate?restype=container&comp=list": "viewer writer",
		"HEAD /tfstate/a":                          "viewer writer",
		"PUT /tfstate/a?comp=lease":                "writer",
		"DELETE /tfstate/a":                        "writer",
		"DELETE /tfstate?restype=container":        "contributor owner writer",
		"GET /tfstate2/a":                          "",
		"POST /?comp=userdelegationkey":            "",
	} {
		allowed := slices.DeleteFunc([]string{"contributor", "owner", "reader", "viewer", "writer"}, func(name string) bool {
			return guarded(tenant, request, "Bearer "+console(t, tenant, "token", name, "storage")) != ""
		})
		if got := strings.Join(allowed, " "); got != want {
			t.Errorf("%s is allowed to %q, want %q", request, got, want)
		}
	}
	if got := guarded(tenant, "GET /tfstate/a", "Bearer "+console(t, tenant, "token", "writer", "management")); got != "InvalidAuthenticationInfo" {
		t.Errorf("a token for another service got %q", got)
	}
}

func TestARequestThatThePolicyDeniesStillNamesItsSender(t *testing.T) {
	tenant := staffed(t)
	g, reported := &guard{tenant: tenant}, backend.Event{}
	site := backend.Site{
		Faults: &fault.Set{}, Permits: func(string, string) bool { return false },
		Report: g.logging(func(e backend.Event) { reported = e }),
	}
	handler := g.identify(front.New(site, nil, func(r *http.Request, _ []byte) front.Call {
		return g.protect(new(Backend).interpret(site, r), r)
	}))
	r := httptest.NewRequest(http.MethodDelete, "/tfstate/a", nil)
	r.Header.Set("Authorization", "Bearer "+console(t, tenant, "token", "writer", "storage"))
	handler.ServeHTTP(httptest.NewRecorder(), r)
	if reported.Kind != backend.Refused || reported.Identity.Principal != "writer" {
		t.Errorf("reported %+v", reported)
	}
	if log := console(t, tenant, "log"); !strings.Contains(log, "writer") || !strings.Contains(log, "DELETE a → 403") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestTurningSharedKeysOffStopsAKeyAndASAS(t *testing.T) {
	tenant := staffed(t)
	for _, want := range []string{"", "KeyBasedAuthenticationNotPermitted"} {
		if key, sas := guarded(tenant, "GET /tfstate/a", "SharedKey a:b"), guarded(tenant, "GET /tfstate/a?sig=a", ""); key != want || sas != want {
			t.Errorf("got %q and %q, want %q", key, sas, want)
		}
		tenant.SetSharedKeys(false)
	}
}

func TestResourceManager(t *testing.T) {
	tenant := staffed(t)
	m := management{backend.Site{Tenant: tenant, Report: func(backend.Event) {}, Mint: func(string) {}}, "the-key"}
	const (
		acct  = string(entra.AccountScope)
		all   = acct + authorizationProvider + "roleAssignments"
		one   = all + "/11111111-2222-4333-8444-555555555555"
		off   = `{"properties": {"allowSharedKeyAccess": false}}`
		guest = "acdd72a7-3385-48ef-bd42-f606fba81ae7"
	)
	grant := `{"properties": {"roleDefinitionId": "` + guest + `", "principalId": "` + entra.Principal("writer").ObjectID() + `"}}`
	for _, c := range []struct{ who, method, path, body, want string }{
		{"reader", "POST", acct + "/listKeys", "", "AuthorizationFailed"},
		{"contributor", "POST", acct + "/listKeys", "", "the-key"},
		{"owner", "POST", acct + "/regenerateKey", "", "does not model"},
		{"reader", "PATCH", acct, off, "AuthorizationFailed"},
		{"contributor", "PATCH", acct, `{"tags": {}, "properties": {}}`, "setting tags"},
		{"contributor", "PATCH", acct, "{", "InvalidRequestContent"},
		{"contributor", "PATCH", acct, off, `"allowSharedKeyAccess":false`},
		{"writer", "GET", acct, "", "AuthorizationFailed"},
		{"contributor", "PUT", one, grant, "AuthorizationFailed"},
		{"owner", "PUT", one, `{"properties": {"roleDefinitionId": "` + guest + `"}}`, "PrincipalNotFound"},
		{"owner", "PUT", one, grant, one},
		{"owner", "PUT", one, grant, "RoleAssignmentExists"},
		{"writer", "GET", all + "?$filter=atScope()", "", one},
		{"contributor", "DELETE", one, "", "AuthorizationFailed"},
		{"owner", "DELETE", one, "", one},
		{"writer", "GET", all, "", "AuthorizationFailed"},
	} {
		r, w := httptest.NewRequest(c.method, c.path, strings.NewReader(c.body)), httptest.NewRecorder()
		r.Header.Set("Authorization", "Bearer "+console(t, tenant, "token", c.who, "management"))
		if m.ServeHTTP(w, r); !strings.Contains(w.Body.String(), c.want) {
			t.Errorf("%s: %s %s gave %s, want %s", c.who, c.method, c.path, w.Body, c.want)
		}
	}
}

func TestASceneWithNoPrincipalCannotSignIn(t *testing.T) {
	g, w := gateway{tenant: &entra.Tenant{}, services: map[string]http.Handler{loginHost + ":443": login{}}}, httptest.NewRecorder()
	if g.ServeHTTP(w, httptest.NewRequest(http.MethodConnect, loginHost+":443", nil)); w.Code != http.StatusForbidden {
		t.Errorf("the gateway answered %d", w.Code)
	}
}

func TestTheCAVouchesOnlyForTheGatewaysHosts(t *testing.T) {
	a, err := newAuthority()
	if err != nil {
		t.Fatal(err)
	}
	block, _ := pem.Decode([]byte(a.pem))
	ca, err := x509.ParseCertificate(block.Bytes)
	if err != nil || !slices.Equal(ca.PermittedDNSDomains, hosts()) {
		t.Errorf("got %+v, %v", ca, err)
	}
}

func TestRolesAreAssignedOnTheAccountThatAzuriteServes(t *testing.T) {
	if entra.Account != server.AzureAccount {
		t.Errorf("%s is not %s", entra.Account, server.AzureAccount)
	}
}
