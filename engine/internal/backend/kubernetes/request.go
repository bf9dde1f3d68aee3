package kubernetes

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
)

const (
	leases  = "leases"
	secrets = "secrets"
	rbac    = "rbac.authorization.k8s.io"
)

// writable gives the API group of each resource that a scene may change. Most others
// would do nothing without a controller. Some, such as a webhook, would have the
// server call another address, or stop it from answering a probe.
var writable = map[string]string{
	leases: "coordination.k8s.io", secrets: "", "configmaps": "", "serviceaccounts": "", "namespaces": "",
	"roles": rbac, "rolebindings": rbac, "clusterroles": rbac, "clusterrolebindings": rbac,
}

// etcdPrefixes returns the prefixes in etcd of all that is writable.
func etcdPrefixes() (prefixes []string) {
	for resource := range writable {
		prefixes = append(prefixes, "/registry/"+resource+"/")
	}
	return prefixes
}

// request is what a method and a URL ask for. One for discovery has no resource.
type request struct {
	// verb is as a role's rules have it, such as "update".
	verb                                          string
	group, namespace, resource, name, subresource string
}

// parseRequest reads /api/v1/REST or /apis/GROUP/VERSION/REST, where REST is
// [namespaces/NAMESPACE/]RESOURCE[/NAME[/SUBRESOURCE]].
func parseRequest(r *http.Request) (q request) {
	parts := strings.Split(strings.Trim(path.Clean(r.URL.Path), "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		parts = parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		q.group, parts = parts[1], parts[3:]
	default:
		parts = nil
	}
	if len(parts) > 2 && parts[0] == "namespaces" {
		q.namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "", "")
	q.resource, q.name, q.subresource = parts[0], parts[1], parts[2]

	switch watch := r.URL.Query().Get("watch"); {
	case r.Method == http.MethodPost:
		q.verb = "create"
	case r.Method == http.MethodPut:
		q.verb = "update"
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		q.verb = strings.ToLower(r.Method)
	case q.name != "" || q.resource == "":
		q.verb = "get"
	case watch == "true" || watch == "1":
		q.verb = "watch"
	default:
		q.verb = "list"
	}
	return q
}

// reviews reports whether it only asks who the caller is, or what someone may do.
func (q request) reviews() bool {
	return q.group == "authorization.k8s.io" || q.group == "authentication.k8s.io"
}

func (q request) reads() bool {
	return q.verb == "get" || q.verb == "list" || q.verb == "watch" || q.reviews()
}

// unsupported says why the lab's cluster does not do this, or returns "".
func (q request) unsupported() string {
	group, known := writable[q.resource]
	switch {
	case q.reads():
		return ""
	case !known || group != q.group:
		return "this lab's cluster has no nodes or controllers, and does not change " + cmp.Or(q.resource, "that") +
			"; it changes only " + strings.Join(slices.Sorted(maps.Keys(writable)), ", ")
	case q.resource == "namespaces" && q.verb == "delete":
		return "this lab's cluster has no controller to empty a namespace, so it cannot delete one; delete what is in it"
	}
	return ""
}

// summary is its line in the timeline, as in "UPDATE leases/NAME". Discovery and
// reviews have none: kubectl and a lab's checks send many.
func (q request) summary() string {
	if q.resource == "" || q.reviews() {
		return ""
	}
	line := strings.ToUpper(q.verb) + " " + path.Join(q.resource, q.name, q.subresource)
	if q.namespace != "" && q.namespace != namespace {
		line += " in " + q.namespace
	}
	return line
}
