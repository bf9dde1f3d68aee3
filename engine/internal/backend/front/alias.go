package front

import (
	"bytes"
	"io"
	"net/http"
	"strconv"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// Relabel puts an alias into a request that stores Lock Info, and returns its new
// body. It reports false, and changes nothing, for any other request.
type Relabel func(alias backend.Alias, r *http.Request, body []byte) ([]byte, bool)

// WithAliases wraps interpret, so that the caller's alias is first put into any request that
// stores Lock Info.
func WithAliases(site backend.Site, relabel Relabel, interpret func(*http.Request, []byte) Call) func(*http.Request, []byte) Call {
	return func(r *http.Request, body []byte) Call {
		call := interpret(r, body)
		body, changed := relabel(site.AliasOf(call.Caller), r, body)
		if !changed {
			return call
		}
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		r.Header.Set("Content-Length", strconv.Itoa(len(body)))
		return interpret(r, body)
	}
}
