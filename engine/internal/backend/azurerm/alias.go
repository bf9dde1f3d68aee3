package azurerm

import (
	"encoding/base64"
	"net/http"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// relabel is a front.Relabel for the request that stores Lock Info in the blob's metadata. A
// write of the state also carries that metadata, but Terraform has read it back from the blob,
// so it has the alias already.
func (b *Backend) relabel(alias backend.Alias, r *http.Request, body []byte) ([]byte, bool) {
	const header = "X-Ms-Meta-Terraformlockid"
	info, _ := base64.StdEncoding.DecodeString(r.Header.Get(header))
	info, changed := alias.Relabel(info)
	if !changed || r.URL.Query().Get("comp") != "metadata" || r.Header.Get("X-Ms-Lease-Id") == "" {
		return nil, false
	}
	r.Header.Set(header, base64.StdEncoding.EncodeToString(info))
	// Changing that header breaks a key's signature, so the SAS is sent in its place. That is
	// safe, since the caller was authorised a moment ago, when it took the lease. A bearer
	// token signs no header, and needs no change.
	if _, isBearer := bearer(r); !isBearer && r.Header.Get("Authorization") != "" {
		r.Header.Del("Authorization")
		r.URL.RawQuery += "&" + b.sas
	}
	return body, true
}
