// Package entra models as much of Entra ID and Azure's roles as a lab about
// state needs: service principals, their credentials, and role assignments.
// It does no I/O. The azurerm backend's gateway serves and enforces it.
//
// IDs, secrets and tokens are derived from names, so they are the same in a replay. They
// protect nothing: the cloud console hands any of them out.
package entra

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/statelabs/statelabs/checks"
)

// The one tenant, subscription, resource group, storage account and container.
const (
	TenantID       = "7e4a4700-0000-4000-8000-000000000001"
	SubscriptionID = "50b5c419-0000-4000-8000-000000000002"
	Group          = "shop"
	Account        = "shoptfstate"
	Container      = "tfstate"
)

// Limits, each far above what a lesson uses.
const (
	maxPrincipals  = 20
	maxSubjects    = 20
	maxAssignments = 100
	maxLog         = 20
)

var (
	namePattern    = regexp.MustCompile(`^[a-z][a-z0-9-]{0,39}$`)
	subjectPattern = regexp.MustCompile(`^[\w:/@.*-]{1,200}$`)
)

// Principal is the name of a service principal.
type Principal string

// ClientID is what it signs in with.
func (p Principal) ClientID() string { return guid("client " + string(p)) }

// ObjectID is what its roles are assigned to.
func (p Principal) ObjectID() string { return guid("object " + string(p)) }

// Secret is its client secret, unless that has been deleted.
func (p Principal) Secret() string {
	return "lab~" + strings.ReplaceAll(guid("secret "+string(p)), "-", "")
}

func guid(seed string) string {
	h := fmt.Sprintf("%x", sha256.Sum256([]byte(seed)))
	return h[:8] + "-" + h[8:12] + "-4" + h[13:16] + "-8" + h[17:20] + "-" + h[20:32]
}

// credentials are the ways in which a principal can sign in.
type credentials struct {
	secret   bool
	subjects []string
}

// Tenant is one scene's tenant. Its zero value is empty and ready.
type Tenant struct {
	mu          sync.Mutex
	principals  map[Principal]*credentials
	assignments []Assignment
	keysOff     bool
	log         []string
}

// InUse reports whether the scene uses Entra ID, which it does once it has a principal.
func (t *Tenant) InUse() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.principals) > 0
}

// Find returns the principal that has a name, a client ID or an object ID.
func (t *Tenant) Find(id string) (Principal, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for p := range t.principals {
		if slices.Contains([]string{string(p), p.ClientID(), p.ObjectID()}, strings.ToLower(id)) {
			return p, true
		}
	}
	return "", false
}

func (t *Tenant) add(name string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case !namePattern.MatchString(name):
		return fmt.Errorf("%.50q is no name; use up to 40 lower-case letters, digits and dashes, such as alice", name)
	case t.principals[Principal(name)] != nil:
		return fmt.Errorf("%s exists already; choose another name", name)
	case len(t.principals) >= maxPrincipals:
		return fmt.Errorf("a scene can have %d principals; reuse one", maxPrincipals)
	case t.principals == nil:
		t.principals = map[Principal]*credentials{}
	}
	t.principals[Principal(name)] = &credentials{secret: true}
	return nil
}

func (t *Tenant) deleteSecret(p Principal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.principals[p].secret = false
}

func checkSubject(subject string) error {
	if !subjectPattern.MatchString(subject) {
		return fmt.Errorf("%.50q is no subject; write up to 200 characters, as in repo:shop/infra:ref:refs/heads/main", subject)
	}
	return nil
}

func (t *Tenant) trust(p Principal, subject string) error {
	if err := checkSubject(subject); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch c := t.principals[p]; {
	case strings.Contains(subject, "*"):
		return errors.New("a subject is matched exactly, and * is no wildcard; give the whole subject")
	case slices.Contains(c.subjects, subject):
	case len(c.subjects) >= maxSubjects:
		return fmt.Errorf("a principal can trust %d subjects; distrust one", maxSubjects)
	default:
		c.subjects = append(c.subjects, subject)
	}
	return nil
}

func (t *Tenant) distrust(p Principal, subject string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.principals[p]
	i := slices.Index(c.subjects, subject)
	if i < 0 {
		return fmt.Errorf("%s does not trust %.200q; cloud entra list shows what it does", p, subject)
	}
	c.subjects = slices.Delete(c.subjects, i, i+1)
	return nil
}

// SharedKeys reports whether the storage account accepts its key, and a SAS.
func (t *Tenant) SharedKeys() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.keysOff
}

// SetSharedKeys turns them on or off.
func (t *Tenant) SetSharedKeys(on bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.keysOff = !on
}

// Record adds a request to the storage account's log, which keeps the newest.
func (t *Tenant) Record(who checks.Identity, request string) {
	name := who.Principal
	if name == "" {
		name = "-"
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log = append(t.log[max(0, len(t.log)-maxLog+1):], name+"\t"+who.Credential+"\t"+request)
}

// Facts returns what checks can ask about.
func (t *Tenant) Facts() checks.Tenant {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.principals) == 0 {
		return checks.Tenant{}
	}
	facts := checks.Tenant{Abilities: map[string][]string{}, KeysOff: t.keysOff}
	for p, c := range t.principals {
		var abilities []string
		for ability, has := range map[string]bool{
			checks.CanRead:         t.allows(p, ReadBlobs, ContainerScope(Container)),
			checks.CanWrite:        t.allows(p, WriteBlobs, ContainerScope(Container)),
			checks.CanWriteAccount: t.allows(p, WriteBlobs, AccountScope),
			checks.CanListKeys:     t.allows(p, ManageAccount, AccountScope),
			checks.CanAssignRoles:  t.allows(p, AssignRoles, ContainerScope(Container)),
			checks.CanUseSecret:    c.secret,
		} {
			if has {
				abilities = append(abilities, ability)
			}
		}
		for _, subject := range c.subjects {
			abilities = append(abilities, checks.CanFederate+" "+subject)
		}
		slices.Sort(abilities)
		facts.Abilities[string(p)] = abilities
	}
	return facts
}
