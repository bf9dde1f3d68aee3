package provision

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// relabelling has hc-install fetch another platform's build. It only ever picks
// this machine's from a release's index, so the index is cut down to the wanted
// build, under this machine's label. The index is not what is signed: the
// archive is still checked against the signed checksum for its own file name.
type relabelling struct {
	http.RoundTripper
	wanted platform
}

func (r relabelling) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := r.RoundTripper.RoundTrip(req)
	if err != nil || resp.StatusCode != http.StatusOK || !strings.HasSuffix(firstRequest(req).URL.Path, "/index.json") {
		return resp, err
	}
	defer resp.Body.Close()
	index, err := r.relabel(resp.Body)
	if err != nil {
		return nil, fmt.Errorf("reading the release's index: %w", err)
	}
	relabelled := *resp
	relabelled.Body, relabelled.ContentLength = io.NopCloser(bytes.NewReader(index)), int64(len(index))
	return &relabelled, nil
}

func (r relabelling) relabel(body io.Reader) ([]byte, error) {
	var index map[string]json.RawMessage
	if err := json.NewDecoder(body).Decode(&index); err != nil {
		return nil, err
	}
	type build struct {
		OS       string `json:"os"`
		Arch     string `json:"arch"`
		Filename string `json:"filename"`
		URL      string `json:"url"`
	}
	var builds []build
	err := json.Unmarshal(index["builds"], &builds)
	if err != nil {
		return nil, err
	}
	for _, b := range builds {
		if platform(b.OS+"/"+b.Arch) == r.wanted && strings.HasSuffix(b.Filename, ".zip") {
			b.OS, b.Arch = thisPlatform.split()
			if index["builds"], err = json.Marshal([]build{b}); err != nil {
				return nil, err
			}
			return json.Marshal(index)
		}
	}
	return nil, fmt.Errorf("it lists no build for %s", r.wanted)
}
