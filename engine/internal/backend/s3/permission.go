package s3

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/internal/iam"
)

// maxKey is S3's limit on a key, in bytes.
const maxKey = 1024

// operation is a method, what it is sent to, and the query parameter that picks a subresource.
type operation struct{ method, target, subresource string }

func (o operation) action() string {
	return map[operation]string{
		{"GET", "account", ""}:            iam.ListAllMyBuckets,
		{"GET", "bucket", ""}:             iam.ListBucket,
		{"GET", "bucket", "versions"}:     iam.ListBucketVersions,
		{"GET", "bucket", "location"}:     iam.GetBucketLocation,
		{"GET", "bucket", "versioning"}:   iam.GetBucketVersioning,
		{"PUT", "bucket", "versioning"}:   iam.PutBucketVersioning,
		{"DELETE", "bucket", ""}:          iam.DeleteBucket,
		{"GET", "object", ""}:             iam.GetObject,
		{"GET", "object", "versionId"}:    iam.GetObjectVersion,
		{"PUT", "object", ""}:             iam.PutObject,
		{"POST", "object", "uploads"}:     iam.PutObject,
		{"PUT", "object", "uploadId"}:     iam.PutObject,
		{"POST", "object", "uploadId"}:    iam.PutObject,
		{"DELETE", "object", "uploadId"}:  iam.AbortMultipartUpload,
		{"DELETE", "object", ""}:          iam.DeleteObject,
		{"DELETE", "object", "versionId"}: iam.DeleteObjectVersion,
	}[o]
}

// subresource returns the names of the query parameters that decide which operation is asked
// for. Like gofakes3, it ignores an ID that has no value.
func subresource(query url.Values) string {
	options := strings.Fields(`x-id list-type prefix delimiter max-keys encoding-type marker start-after
		continuation-token fetch-owner key-marker version-id-marker partNumber`)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(query)), func(name string) bool {
		value := query.Get(name)
		return slices.Contains(options, name) || name == "uploadId" && value == "" || name == "versionId" && (value == "" || value == "null")
	})
	return strings.Join(names, "&")
}

// permissions returns all that a request to S3 needs, with its own action first.
func permissions(r *http.Request) ([]iam.Request, error) {
	path, query := strings.TrimPrefix(r.URL.Path, "/"), r.URL.Query()
	name, key, _ := strings.Cut(path, "/")
	source := r.Header.Get("X-Amz-Copy-Source")
	if max(len(name), len(key), len(source), len(query.Get("prefix"))) > maxKey {
		return nil, fmt.Errorf("a key or a prefix can have %d bytes; shorten it", maxKey)
	}
	o := operation{r.Method, "object", subresource(query)}
	switch {
	case name == "":
		o.target, path = "account", "*"
	case key == "":
		o.target, path = "bucket", name
	}
	if o.method == http.MethodHead {
		o.method = http.MethodGet
	}
	request := iam.Request{Action: o.action(), Resource: iam.ARN(path)}
	if request.Action == "" {
		return nil, fmt.Errorf("this lab models no permission for %.100s; only the lab's own keys can send it", r.Method+" "+r.URL.RequestURI())
	}
	if prefix := query.Get("prefix"); query.Has("prefix") && (request.Action == iam.ListBucket || request.Action == iam.ListBucketVersions) {
		request.Prefix = &prefix
	}
	if source == "" {
		return []iam.Request{request}, nil
	}
	source, version, _ := strings.Cut(strings.TrimPrefix(source, "/"), "?")
	source, err := url.QueryUnescape(source)
	if err != nil {
		return nil, fmt.Errorf("the source of the copy is not BUCKET/KEY: %w", err)
	}
	read := iam.Request{Action: iam.GetObject, Resource: iam.ARN(source)}
	if version != "" {
		read.Action = iam.GetObjectVersion
	}
	return []iam.Request{request, read}, nil
}
