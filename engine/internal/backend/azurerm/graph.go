package azurerm

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/entra"
)

const graphHost = "graph.microsoft.com"

// graph answers the two look-ups that az role assignment makes in Microsoft Graph.
type graph struct{ tenant *entra.Tenant }

type servicePrincipal struct {
	Type  string   `json:"@odata.type"`
	ID    string   `json:"id"`
	AppID string   `json:"appId"`
	Name  string   `json:"displayName"`
	Names []string `json:"servicePrincipalNames"`
}

func (g graph) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token, _ := bearer(r)
	if _, ok := g.tenant.Bearer(token, entra.Graph); !ok {
		badToken(entra.Graph).send(w)
		return
	}
	var wanted struct {
		IDs []string `json:"ids"`
	}
	filter := r.URL.Query().Get("$filter")
	switch route := r.Method + " " + r.URL.Path; {
	case route == "GET /v1.0/servicePrincipals" && strings.HasPrefix(filter, "servicePrincipalNames/any("):
		wanted.IDs = []string{filterValue(filter)}
	case route == "POST /v1.0/directoryObjects/getByIds" && json.NewDecoder(r.Body).Decode(&wanted) == nil:
	default:
		notModelled(route + " in Microsoft Graph. For principals and their credentials, run: cloud entra").send(w)
		return
	}
	found := []servicePrincipal{}
	for _, id := range wanted.IDs {
		if p, ok := g.tenant.Find(id); ok {
			found = append(found, servicePrincipal{"#microsoft.graph.servicePrincipal", p.ObjectID(), p.ClientID(), string(p), []string{string(p), p.ClientID()}})
		}
	}
	listOf(found).send(w)
}

// filterValue returns the value in an OData filter such as "roleName eq 'Reader'".
func filterValue(filter string) string {
	_, rest, _ := strings.Cut(filter, "'")
	value, _, _ := strings.Cut(rest, "'")
	return value
}
