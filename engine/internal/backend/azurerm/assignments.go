package azurerm

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/entra"
)

const authorizationProvider = "/providers/Microsoft.Authorization/"

var (
	authorizationPath = regexp.MustCompile(`(?i)^(.*)` + authorizationProvider + `(\w+)/?([^/]*)$`)
	guidPattern       = regexp.MustCompile(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

// cutAuthorization splits the ID of a role definition or assignment, or of a list of them.
func cutAuthorization(resource string) (scope, kind, name string, ok bool) {
	m := authorizationPath.FindStringSubmatch(resource)
	if m == nil {
		return "", "", "", false
	}
	return m[1], m[2], m[3], true
}

// armResource is the envelope that Resource Manager puts round properties.
type armResource[T any] struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Type       string `json:"type"`
	Properties T      `json:"properties"`
}

type roleProperties struct {
	Name string `json:"roleName"`
	Type string `json:"type"`
}

type assignmentProperties struct {
	Role          string      `json:"roleDefinitionId"`
	Principal     string      `json:"principalId"`
	PrincipalType string      `json:"principalType"`
	Scope         entra.Scope `json:"scope"`
	Condition     string      `json:"condition,omitempty"`
}

func roleID(r entra.Role) string {
	return string(entra.SubscriptionScope) + authorizationProvider + "roleDefinitions/" + r.ID
}

func describeAssignment(a entra.Assignment) armResource[assignmentProperties] {
	return armResource[assignmentProperties]{
		string(a.Scope) + authorizationProvider + "roleAssignments/" + a.Name, a.Name, "Microsoft.Authorization/roleAssignments",
		assignmentProperties{Role: roleID(a.Role), Principal: a.Principal.ObjectID(), PrincipalType: "ServicePrincipal", Scope: a.Scope},
	}
}

// authorization serves role definitions and role assignments.
func (m management) authorization(p entra.Principal, where, kind, name string, r *http.Request) result {
	scope, err := entra.ParseScope(where)
	if err != nil {
		return failure(http.StatusNotFound, "ResourceNotFound", err.Error())
	}
	filter, lists := r.URL.Query().Get("$filter"), r.Method == http.MethodGet && name == ""
	const operation = "Microsoft.Authorization/roleAssignments/"
	switch tenant := m.site.Tenant; {
	case lists && strings.EqualFold(kind, "roleDefinitions"):
		return definitions(filter)
	case !strings.EqualFold(kind, "roleAssignments"):
	case lists:
		if !tenant.Allows(p, entra.ReadResources, scope) {
			return forbidden(p, operation+"read", scope)
		}
		return m.assignments(scope, filter)
	case r.Method == http.MethodPut:
		if !tenant.Allows(p, entra.AssignRoles, scope) {
			return forbidden(p, operation+"write", scope)
		}
		return m.assign(scope, name, r)
	case r.Method == http.MethodDelete:
		if !tenant.Allows(p, entra.AssignRoles, scope) {
			return forbidden(p, operation+"delete", scope)
		}
		if a, found := tenant.Unassign(func(a entra.Assignment) bool { return a.Scope == scope && strings.EqualFold(a.Name, name) }); found {
			return result{status: http.StatusOK, body: describeAssignment(a)}
		}
		return result{status: http.StatusNoContent}
	}
	return notModelled(fmt.Sprintf("%s on %.60s. It can list roles, and list, create and delete role assignments.", r.Method, kind))
}

func definitions(filter string) result {
	roles := entra.Roles()
	if filter != "" {
		role, err := entra.FindRole(filterValue(filter))
		if err != nil {
			return failure(http.StatusBadRequest, "RoleDefinitionDoesNotExist", err.Error())
		}
		roles = []entra.Role{role}
	}
	var found []armResource[roleProperties]
	for _, r := range roles {
		found = append(found, armResource[roleProperties]{roleID(r), r.ID, "Microsoft.Authorization/roleDefinitions", roleProperties{r.Name, "BuiltInRole"}})
	}
	return listOf(found)
}

// assignments lists the role assignments at a scope and above it. Unless the filter has
// atScope(), it also lists those below.
func (m management) assignments(scope entra.Scope, filter string) result {
	found := []armResource[assignmentProperties]{}
	for _, a := range m.site.Tenant.Assignments() {
		applies := a.Scope.Contains(scope) || scope.Contains(a.Scope) && !strings.Contains(filter, "atScope()")
		if assignee := filterValue(filter); applies && (assignee == "" || strings.EqualFold(assignee, a.Principal.ObjectID())) {
			found = append(found, describeAssignment(a))
		}
	}
	return listOf(found)
}

func (m management) assign(scope entra.Scope, name string, r *http.Request) result {
	var asked armResource[assignmentProperties]
	if json.NewDecoder(r.Body).Decode(&asked) != nil || !guidPattern.MatchString(name) {
		return failure(http.StatusBadRequest, "InvalidRequestContent", "Name the assignment with a GUID, and send JSON with properties.roleDefinitionId and properties.principalId.")
	}
	role, err := entra.FindRole(path.Base(asked.Properties.Role))
	p, found := m.site.Tenant.Find(asked.Properties.Principal)
	switch {
	case err != nil:
		return failure(http.StatusBadRequest, "RoleDefinitionDoesNotExist", err.Error())
	case !found || !strings.EqualFold(asked.Properties.Principal, p.ObjectID()):
		return failure(http.StatusBadRequest, "PrincipalNotFound", fmt.Sprintf("No principal has the object ID %.60q. Give az its name, with --assignee.", asked.Properties.Principal))
	case asked.Properties.Condition != "":
		return notModelled("conditions on a role assignment.")
	}
	a := entra.Assignment{Name: name, Principal: p, Role: role, Scope: scope}
	switch err := m.site.Tenant.Assign(a); {
	case errors.Is(err, entra.ErrAssigned):
		// az looks for these words.
		return failure(http.StatusConflict, "RoleAssignmentExists", "The role assignment already exists.")
	case err != nil:
		return failure(http.StatusBadRequest, "RoleAssignmentLimitExceeded", err.Error())
	}
	m.site.Mint(name)
	return result{status: http.StatusCreated, body: describeAssignment(a)}
}
