package entra

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Action is a group of Azure's operations. Each modelled role allows all of a group, or none of it.
type Action int

// The actions. Only ReadBlobs and WriteBlobs are what Azure calls data actions.
const (
	ReadResources Action = iota
	// ManageAccount is listing the account's keys and changing its settings.
	ManageAccount
	AssignRoles
	ReadContainers
	// WriteContainers includes deleting one.
	WriteContainers
	ReadBlobs
	// WriteBlobs includes leasing and deleting one.
	WriteBlobs
)

// Role is one of Azure's built-in roles, with its real ID.
type Role struct {
	Name, ID string
	actions  []Action
}

// Roles returns the roles that are modelled.
func Roles() []Role {
	return []Role{
		{"Reader", "acdd72a7-3385-48ef-bd42-f606fba81ae7", []Action{ReadResources, ReadContainers}},
		{"Contributor", "b24988ac-6180-42a0-ab88-20f7382dd24c", []Action{ReadResources, ReadContainers, WriteContainers, ManageAccount}},
		{"Owner", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635", []Action{ReadResources, ReadContainers, WriteContainers, ManageAccount, AssignRoles}},
		{"Storage Blob Data Reader", "2a2b9908-6ea1-4ae2-8e65-a410df84e7d1", []Action{ReadContainers, ReadBlobs}},
		{"Storage Blob Data Contributor", "ba92f5b4-2d11-453d-a403-e96b0029c9fe", []Action{ReadContainers, WriteContainers, ReadBlobs, WriteBlobs}},
	}
}

// FindRole returns the role that has a name or an ID.
func FindRole(id string) (Role, error) {
	var names []string
	for _, r := range Roles() {
		if strings.EqualFold(id, r.Name) || strings.EqualFold(id, r.ID) {
			return r, nil
		}
		names = append(names, r.Name)
	}
	return Role{}, fmt.Errorf("this lab does not model the role %.60q; its roles are %s", id, strings.Join(names, ", "))
}

// Scope is the ID of a resource. A role there applies to all that is inside it.
type Scope string

// The scopes above a container.
const (
	SubscriptionScope Scope = "/subscriptions/" + SubscriptionID
	GroupScope              = SubscriptionScope + "/resourceGroups/" + Group
	AccountScope            = GroupScope + "/providers/Microsoft.Storage/storageAccounts/" + Account
)

// ContainerScope returns the scope of one of the account's containers.
func ContainerScope(name string) Scope {
	return AccountScope + "/blobServices/default/containers/" + Scope(name)
}

var containerPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{2,62}$`)

// ParseScope reads a resource's ID, in any letter case.
func ParseScope(id string) (Scope, error) {
	id = strings.TrimSuffix(id, "/")
	known := []Scope{SubscriptionScope, GroupScope, AccountScope}
	if last := id[strings.LastIndexByte(id, '/')+1:]; containerPattern.MatchString(last) {
		known = append(known, ContainerScope(last))
	}
	for _, s := range known {
		if strings.EqualFold(id, string(s)) {
			return s, nil
		}
	}
	return "", fmt.Errorf("this lab has no scope %.300q; use $CONTAINER_SCOPE, $ACCOUNT_SCOPE, $GROUP_SCOPE or $SUBSCRIPTION_SCOPE", id)
}

// Contains reports whether another scope is this one, or inside it.
func (s Scope) Contains(other Scope) bool { return strings.HasPrefix(string(other)+"/", string(s)+"/") }

// Describe gives the scope's kind and name.
func (s Scope) Describe() string {
	switch s {
	case SubscriptionScope:
		return "the subscription"
	case GroupScope:
		return "the resource group " + Group
	case AccountScope:
		return "the account " + Account
	}
	return "the container " + strings.TrimPrefix(string(s), string(ContainerScope("")))
}

// Assignment gives a principal a role at a scope. Its Name is a GUID.
type Assignment struct {
	Name      string
	Principal Principal
	Role      Role
	Scope     Scope
}

func (a Assignment) grantsSame(b Assignment) bool {
	return a.Principal == b.Principal && a.Role.ID == b.Role.ID && a.Scope == b.Scope
}

// ErrAssigned is returned for an assignment that exists.
var ErrAssigned = errors.New("the role assignment already exists")

// Assign adds an assignment, which takes effect at once.
func (t *Tenant) Assign(a Assignment) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case slices.ContainsFunc(t.assignments, func(old Assignment) bool { return old.Name == a.Name || old.grantsSame(a) }):
		return ErrAssigned
	case len(t.assignments) >= maxAssignments:
		return fmt.Errorf("a scene can have %d role assignments; delete some", maxAssignments)
	}
	t.assignments = append(t.assignments, a)
	return nil
}

// Unassign removes the first assignment that matches, and returns it.
func (t *Tenant) Unassign(matches func(Assignment) bool) (Assignment, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.assignments, matches)
	if i < 0 {
		return Assignment{}, false
	}
	removed := t.assignments[i]
	t.assignments = slices.Delete(t.assignments, i, i+1)
	return removed, true
}

// Assignments returns them all, oldest first.
func (t *Tenant) Assignments() []Assignment {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.assignments)
}

// Allows reports whether one of a principal's roles permits an action at a scope.
func (t *Tenant) Allows(p Principal, action Action, scope Scope) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.allows(p, action, scope)
}

func (t *Tenant) allows(p Principal, action Action, scope Scope) bool {
	return slices.ContainsFunc(t.assignments, func(a Assignment) bool {
		return a.Principal == p && a.Scope.Contains(scope) && slices.Contains(a.Role.actions, action)
	})
}
