package rest

import (
	"net/http"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// relabel is a front.Relabel.
func relabel(alias backend.Alias, r *http.Request, body []byte) ([]byte, bool) {
	if r.Method != "LOCK" {
		return nil, false
	}
	return alias.Relabel(body)
}
