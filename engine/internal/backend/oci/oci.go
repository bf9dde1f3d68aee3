// Package oci serves Terraform's oci backend from a small server in this process.
// The server has the routes of Oracle's Object Storage that the backend calls. It
// follows the API's reference, and has not been compared with the service.
package oci

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/backend/objects"
	"github.com/statelabs/statelabs/engine/internal/server"
)

const (
	namespace  = "lab"
	bucket     = "tfstate"
	region     = "us-ashburn-1"
	bucketPath = "/n/" + namespace + "/b/" + bucket
	lockSuffix = ".lock"
	keyFile    = ".oci/key.pem"
	// keyBits is the smallest size of key that Go signs with, and so the quickest to make. The
	// client must have a key, but no signature is checked.
	keyBits = 1024
)

// Backend keeps its objects in memory.
type Backend struct {
	*front.Front
	// key is the API key of every scene, in PEM.
	key string
}

// Start returns a backend. Its server starts with each scene.
func Start(context.Context, server.Options) (backend.Backend, error) {
	key, err := rsa.GenerateKey(rand.Reader, keyBits)
	if err != nil {
		return nil, err
	}
	return &Backend{key: string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))}, nil
}

// tenancy is one scene's account.
type tenancy struct {
	site backend.Site
	// user is the user's OCID. It is random, and so serves as the password.
	user    string
	objects objects.Bucket
}

// Reset implements backend.Backend. The endpoint and the credentials are in the
// environment, so the block is what it would be in production.
func (b *Backend) Reset(_ context.Context, site backend.Site) (backend.Access, error) {
	t := &tenancy{site: site, user: "ocid1.user.oc1.." + strings.ToLower(rand.Text())}
	site.Mint(t.user)
	b.Front = front.New(site, t.ask, t.interpret)
	host, err := front.Listen(site, b.Front)
	endpoint := "http://" + host
	listing := endpoint + bucketPath + "/o"
	first := listing + "/" + objectName(site.States[0])
	return backend.Access{
		Block: func(state backend.Address) string {
			return fmt.Sprintf("backend \"oci\" {\n  namespace = %q\n  bucket    = %q\n  key       = %q\n  region    = %q\n}", namespace, bucket, state.Key, region)
		},
		Env: []string{
			"CLIENT_HOST_OVERRIDES=oci_object_storage.ObjectStorageClient=" + endpoint,
			"OCI_tenancy_ocid=ocid1.tenancy.oc1..lab", "OCI_user_ocid=" + t.user, "OCI_fingerprint=" + strings.Repeat("00:", 15) + "00",
			"OCI_private_key_path=" + filepath.Join(site.Home, keyFile),
			// The backend otherwise looks for a profile in the user's real home, whatever
			// HOME says, and for an instance's identity at the real metadata address.
			"TF_HOME_OVERRIDE=" + site.Home, "OCI_METADATA_BASE_URL=" + endpoint + "/opc/v2",
			"STATE_URL=" + first, "LOCK_URL=" + first + lockSuffix, "BUCKET_URL=" + listing,
		},
		Files:  map[string]string{keyFile: b.key, ".curlrc": "user = lab:" + t.user + "\n"},
		Values: map[string]string{"host": host},
		Tag:    func(command string) []string { return []string{"OCI_SDK_APPEND_USER_AGENT=" + objects.Agent + command} },
	}, err
}

// Stop implements backend.Backend.
func (*Backend) Stop() error { return nil }

func objectName(state backend.Address) string {
	if state.Workspace == "" {
		return state.Key
	}
	return "tf-state-env/" + state.Workspace + "/" + state.Key
}

func (t *tenancy) ask(_ context.Context, state backend.Address) (backend.Lock, []byte, error) {
	lock := t.objects.Get(objectName(state) + lockSuffix)
	return backend.Lock{Locked: lock.Exists(), Mechanism: ".lock object", Info: backend.ParseInfo(lock.Data)}, t.objects.Get(objectName(state)).Data, nil
}
