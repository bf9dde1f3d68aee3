package s3

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// relabel is a front.Relabel for a lock file and for a lock's item in the table.
func relabel(alias backend.Alias, r *http.Request, body []byte) ([]byte, bool) {
	if r.Header.Get("X-Amz-Target") == dynamoAPI+"PutItem" {
		return relabelItem(alias, body)
	}
	if r.Method != http.MethodPut || !strings.HasSuffix(r.URL.Path, lockSuffix) {
		return nil, false
	}
	body, changed := alias.Relabel(body)
	for name := range r.Header {
		// These checksums are of the old body, and a client would check the stored object against them.
		if changed && (strings.HasPrefix(name, "X-Amz-Checksum-") || name == "Content-Md5") {
			r.Header.Del(name)
		}
	}
	return body, changed
}

func relabelItem(alias backend.Alias, body []byte) ([]byte, bool) {
	var request struct {
		Item struct{ Info struct{ S json.RawMessage } }
	}
	var info string
	if json.Unmarshal(body, &request) != nil || json.Unmarshal(request.Item.Info.S, &info) != nil {
		return nil, false
	}
	relabelled, changed := alias.Relabel([]byte(info))
	quoted, err := json.Marshal(string(relabelled))
	if !changed || err != nil {
		return nil, false
	}
	return bytes.Replace(body, request.Item.Info.S, quoted, 1), true
}
