// Package gcs serves Terraform's gcs backend from a small server in this process.
// It has the routes of Cloud Storage that the backend calls, and those that let
// curl read, write and delete an object.
package gcs

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/backend/objects"
	"github.com/statelabs/statelabs/engine/internal/server"
)

const (
	bucket      = "tfstate"
	stateSuffix = ".tfstate"
	lockSuffix  = ".tflock"
)

// Backend keeps its objects in memory, so its zero value is ready.
type Backend struct{ *front.Front }

// Start returns a backend. Its server starts with each scene.
func Start(context.Context, server.Options) (backend.Backend, error) { return &Backend{}, nil }

// project is one scene's Google Cloud project.
type project struct {
	site    backend.Site
	token   string
	objects objects.Bucket
}

// Reset implements backend.Backend. The endpoint is in the environment, so the
// block is what it would be in production.
func (b *Backend) Reset(_ context.Context, site backend.Site) (backend.Access, error) {
	p := &project{site: site, token: rand.Text()}
	site.Mint(p.token)
	b.Front = front.New(site, p.ask, p.interpret)
	host, err := front.Listen(site, b.Front)
	endpoint := "http://" + host
	first := endpoint + "/" + bucket + "/" + stem(site.States[0])
	return backend.Access{
		Block: func(state backend.Address) string {
			return fmt.Sprintf("backend \"gcs\" {\n  bucket = %q\n  prefix = %q\n}", bucket, prefix(state))
		},
		Env: []string{
			"GOOGLE_OAUTH_ACCESS_TOKEN=" + p.token, "GOOGLE_STORAGE_CUSTOM_ENDPOINT=" + endpoint + "/storage/v1/",
			// Without the token, the client would ask the machine's real metadata server for one.
			"GCE_METADATA_HOST=" + host,
			"STATE_URL=" + first + stateSuffix, "LOCK_URL=" + first + lockSuffix, "BUCKET_URL=" + endpoint + jsonRoot + bucket + "/o",
		},
		Files:  map[string]string{".curlrc": "user = lab:" + p.token + "\n"},
		Values: map[string]string{"host": host},
		Tag:    func(command string) []string { return []string{"TF_APPEND_USER_AGENT=" + objects.Agent + command} },
	}, err
}

// Stop implements backend.Backend.
func (*Backend) Stop() error { return nil }

func prefix(state backend.Address) string { return strings.TrimSuffix(state.Key, stateSuffix) }

// stem is the name of a state's object and of its lock's, without the suffix.
func stem(state backend.Address) string {
	return path.Join(prefix(state), cmp.Or(state.Workspace, "default"))
}

// ask is a backend.Ask. The lock's ID is the object's generation, not the UUID inside it,
// since that is what Terraform shows and force-unlock takes.
func (p *project) ask(_ context.Context, state backend.Address) (backend.Lock, []byte, error) {
	object := p.objects.Get(stem(state) + lockSuffix)
	lock := backend.Lock{Locked: object.Exists(), Mechanism: ".tflock object", Info: backend.ParseInfo(object.Data)}
	if lock.Locked {
		lock.Info.ID = generation(object)
	}
	return lock, p.objects.Get(stem(state) + stateSuffix).Data, nil
}

func generation(o objects.Object) string { return strconv.FormatInt(o.Generation, 10) }
