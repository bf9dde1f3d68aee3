package azurerm

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/entra"
)

// guard enforces a scene's roles on blob requests. Azurite checks no role, so a
// bearer token stops here, and a request that is allowed goes on with the SAS.
type guard struct {
	tenant *entra.Tenant
	sas    string
}

type identityKey struct{}

// identify puts the sender's identity in a request's context. It runs first, because relabel
// may replace the request's credentials.
func (g *guard) identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var who checks.Identity
		switch token, isBearer := bearer(r); {
		case isBearer:
			who, _ = g.tenant.Bearer(token, entra.Storage)
		case r.Header.Get("Authorization") != "":
			who.Credential = checks.ByKey
		case r.URL.Query().Has("sig"):
			who.Credential = checks.BySAS
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), identityKey{}, who)))
	})
}

func bearer(r *http.Request) (token string, ok bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token, strings.EqualFold(scheme, "Bearer")
}

// protect adds the sender's identity to a call, which is then served only if that
// sender may make it.
func (g *guard) protect(call front.Call, r *http.Request) front.Call {
	who, _ := r.Context().Value(identityKey{}).(checks.Identity)
	serve := call.Serve
	call.Identity = who
	call.Serve = func(reply *front.Response, r *http.Request) {
		if refuse := g.refusal(who, r); refuse != nil {
			refuse(reply, r)
			return
		}
		if who.Principal != "" {
			r.Header.Del("Authorization")
			r.URL.RawQuery = strings.TrimPrefix(r.URL.RawQuery+"&"+g.sas, "&")
		}
		serve(reply, r)
	}
	return call
}

// logging returns a report function that also adds each request to the storage account's log.
func (g *guard) logging(report func(backend.Event)) func(backend.Event) {
	return func(e backend.Event) {
		if e.Request != "" {
			g.tenant.Record(e.Identity, e.Sentence())
		}
		report(e)
	}
}

// refusal returns the answer to a request that may not pass, or nil.
func (g *guard) refusal(who checks.Identity, r *http.Request) func(*front.Response, *http.Request) {
	_, isBearer := bearer(r)
	switch {
	case !g.tenant.InUse():
		return nil
	case !isBearer && who.Credential != "" && !g.tenant.SharedKeys():
		return refusal(http.StatusForbidden, "KeyBasedAuthenticationNotPermitted", "Key based authentication is not permitted on this storage account.")
	case !isBearer:
		return nil
	case who.Principal == "":
		return refusal(http.StatusUnauthorized, "InvalidAuthenticationInfo", "The token is not one that this tenant issued for "+entra.Storage+".")
	}
	action, scope, unmodelled := permissionFor(r)
	switch {
	case unmodelled != "":
		return refusal(http.StatusBadRequest, "FeatureNotSupported", "This lab does not model "+unmodelled+" with an Entra ID token.")
	case !g.tenant.Allows(entra.Principal(who.Principal), action, scope):
		return refusal(http.StatusForbidden, "AuthorizationPermissionMismatch", "This request is not authorized to perform this operation using this permission.")
	}
	return nil
}

// permissionFor returns the action and scope that a role must allow for a request. For an
// operation that is not modelled, it returns a description instead.
func permissionFor(r *http.Request) (_ entra.Action, _ entra.Scope, unmodelled string) {
	name, blob, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	scope, query, reads := entra.ContainerScope(name), r.URL.Query(), front.Reads(r)
	switch comp := query.Get("comp"); {
	case r.Header.Get("X-Ms-Copy-Source") != "":
		return 0, "", "copying a blob"
	case name == "" && reads && comp == "list":
		return entra.ReadContainers, entra.AccountScope, ""
	case name == "":
		return 0, "", "the blob service's settings or user delegation keys"
	case slices.Contains([]string{"acl", "batch", "tags", "blobs"}, comp):
		return 0, "", "comp=" + comp
	case reads && (blob != "" || comp == "list"):
		return entra.ReadBlobs, scope, ""
	case blob != "":
		return entra.WriteBlobs, scope, ""
	case reads:
		return entra.ReadContainers, scope, ""
	}
	return entra.WriteContainers, scope, ""
}
