package oci

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/backend/objects"
)

func (t *tenancy) interpret(r *http.Request, body []byte) front.Call {
	rest, ours := strings.CutPrefix(r.URL.Path, bucketPath+"/")
	collection, name, _ := strings.Cut(rest, "/")
	call := front.Call{Caller: objects.CallerOf(r), Summary: r.Method + " " + cmp.Or(name, r.URL.Path), ReadOnly: true, Key: name, Refuse: refusal}
	// Object Storage does not tell a caller without permission that the bucket exists.
	call.Deny = refusal(http.StatusNotFound, "BucketNotFound",
		fmt.Sprintf("Either the bucket named '%s' does not exist in the namespace '%s' or you are not authorized to access it", bucket, namespace))
	if r.Header.Get("If-None-Match") == "*" {
		call.Summary += " if absent"
	}
	isObject := collection == "o" && name != ""
	switch lacking := unsupported(r); {
	case !t.authenticates(r):
		call.Key, call.Serve = "", refusal(http.StatusUnauthorized, "NotAuthenticated", "The user is not this lab's.")
	case !ours:
		call.Key, call.Serve = "", refusal(http.StatusNotFound, "BucketNotFound", "this lab's server has only the objects under "+bucketPath+"/o")
	case lacking != "":
		call.Serve = refusal(http.StatusBadRequest, "InvalidParameter", fmt.Sprintf("this lab's server does not support %.40q; leave it out", lacking))
	case isObject && !objects.ValidName(name):
		call.Serve = refusal(http.StatusBadRequest, "InvalidParameter", fmt.Sprintf("an object's name must be one line of 1 to %d bytes", objects.MaxName))
	case collection == "o" && name == "" && front.Reads(r):
		call.Summary, call.Serve = "LIST "+bucket, t.list
	case rest == "objectversions" && front.Reads(r):
		call.Summary, call.Serve = "LIST "+bucket+" versions", t.listVersions
	case isObject && front.Reads(r):
		call.Serve = t.get(name)
	case isObject && r.Method == http.MethodPut:
		call.ReadOnly, call.Serve = false, t.put(name, body, call.Caller)
	case isObject && r.Method == http.MethodDelete:
		call.ReadOnly, call.Serve = false, t.delete(name)
	default:
		call.Serve = refusal(http.StatusMethodNotAllowed, "MethodNotAllowed",
			fmt.Sprintf("this lab's server does not support %.20s here; it can GET $BUCKET_URL, and GET, PUT or DELETE an object such as $STATE_URL", r.Method))
	}
	return call
}

// authenticates reports whether a request names the scene's user, in its signature or as its
// password. The signature itself is not checked.
func (t *tenancy) authenticates(r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	return password == t.user || strings.Contains(r.Header.Get("Authorization"), "/"+t.user+"/")
}

// unsupported names a header or parameter that the server would otherwise ignore, or returns "".
func unsupported(r *http.Request) string {
	for _, name := range []string{"opc-sse-customer-key", "opc-sse-kms-key-id"} {
		if r.Header.Get(name) != "" {
			return name
		}
	}
	return objects.Unknown(r.URL.Query(), "prefix", "delimiter", "start", "limit", "fields", "versionId")
}

// condition reads a request's preconditions.
func condition(r *http.Request) objects.Condition {
	fits := func(tag string, o objects.Object) bool { return o.Exists() && (tag == "*" || tag == etag(o)) }
	return func(current objects.Object) bool {
		match := r.Header.Get("If-Match")
		return (match == "" || fits(match, current)) && !fits(r.Header.Get("If-None-Match"), current)
	}
}
