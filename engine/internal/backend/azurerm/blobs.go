package azurerm

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

const apiVersion = "2019-12-12"

// accountSAS makes a shared access signature (SAS) for the whole account. With it, the engine
// and a learner's curl need not sign each request.
func accountSAS(key string) string {
	const permissions, services, types = "rwdlacup", "b", "sco"
	expiry := time.Now().AddDate(1, 0, 0).UTC().Format(time.DateOnly) + "T00:00:00Z"
	secret, _ := base64.StdEncoding.DecodeString(key)
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(strings.Join([]string{account, permissions, services, types, "", expiry, "", "", apiVersion, ""}, "\n")))
	return url.Values{
		"sv": {apiVersion}, "ss": {services}, "srt": {types}, "sp": {permissions}, "se": {expiry},
		"sig": {base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}.Encode()
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (b *Backend) call(ctx context.Context, method, path, query string) (answer, error) {
	address := url.URL{Scheme: "http", Host: b.azurite.Address, Path: "/" + account + "/" + path, RawQuery: query + b.sas}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), nil)
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("X-Ms-Version", apiVersion)
	response, err := b.transport.RoundTrip(request)
	if err != nil {
		return answer{}, fmt.Errorf("the lab's Azurite has stopped: %w", cmp.Or(b.azurite.Err(), err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, backend.MaxState))
	return answer{response.StatusCode, response.Header, body}, err
}

// empty leaves the account with one empty container.
func (b *Backend) empty(ctx context.Context) error {
	list, err := b.call(ctx, http.MethodGet, "", "comp=list&")
	if err != nil {
		return err
	}
	var found struct {
		Names []string `xml:"Containers>Container>Name"`
	}
	if err := xml.Unmarshal(list.body, &found); err != nil {
		return fmt.Errorf("list Azurite's containers (status %d): %w", list.status, err)
	}
	for _, name := range found.Names {
		if _, err := b.call(ctx, http.MethodDelete, name, "restype=container&"); err != nil {
			return err
		}
	}
	made, err := b.call(ctx, http.MethodPut, container, "restype=container&")
	if err == nil && made.status != http.StatusCreated {
		return fmt.Errorf("create a container in Azurite: %d %s", made.status, made.header.Get("X-Ms-Error-Code"))
	}
	return err
}

// ask reads the blob, whose headers carry its lease and its metadata.
func (b *Backend) ask(ctx context.Context, state backend.Address) (backend.Lock, []byte, error) {
	name, lock := state.Key, backend.Lock{Mechanism: "blob lease"}
	if state.Workspace != "" {
		name += "env:" + state.Workspace
	}
	blob, err := b.call(ctx, http.MethodGet, container+"/"+name, "")
	if err != nil || blob.status != http.StatusOK {
		return lock, nil, err
	}
	info, _ := base64.StdEncoding.DecodeString(blob.header.Get("X-Ms-Meta-Terraformlockid"))
	lock.Locked, lock.Info = blob.header.Get("X-Ms-Lease-Status") == "locked", backend.ParseInfo(info)
	return lock, blob.body, nil
}
