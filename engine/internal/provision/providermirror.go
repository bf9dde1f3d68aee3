package provision

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/dirhash"
)

// registryLimit allows for the largest provider on a slow line.
const registryLimit = time.Hour

// fromRegistry has the tool fetch a provider and check its signature. The tool
// writes a mirror, which is then read as any other is.
func (f finder) fromRegistry(ctx context.Context, prefix string) error {
	tool, err := f.fetcher(ctx)
	if err != nil {
		return err
	}
	r, scratch := f.product.provider, filepath.Join(prefix, "fetch")
	if err := os.MkdirAll(scratch, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	config := fmt.Sprintf("terraform {\n  required_providers {\n    wanted = { source = %q, version = %q }\n  }\n}\n", r.Source(), r.Version)
	if err := os.WriteFile(filepath.Join(scratch, "main.tf"), []byte(config), 0o644); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, registryLimit)
	defer cancel()
	mirror := &url.URL{Scheme: "file", Path: filepath.Join(scratch, "mirror")}
	cmd := exec.CommandContext(limited, tool.Path, "providers", "mirror", "-no-color", "-platform="+f.target().underscored(), mirror.Path)
	cmd.Env = registryEnvironment()
	var output tail
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = scratch, &output, time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s providers mirror failed: %w%s", tool.Name, err, output.suffix())
	}
	return f.fromProviderMirror(ctx, mirror, prefix)
}

// registryEnvironment keeps the user's proxy, certificates, tokens and registry settings.
// Their other TF_ variables are for their own projects.
func registryEnvironment() []string {
	// The tools' own 10 seconds are too few for a slow network. A later entry replaces this one.
	env := []string{"TF_REGISTRY_CLIENT_TIMEOUT=30"}
	for _, entry := range os.Environ() {
		name, isTools := strings.CutPrefix(entry, "TF_")
		if !isTools || strings.HasPrefix(name, "TOKEN_") || strings.HasPrefix(name, "REGISTRY_") || strings.HasPrefix(name, "CLI_CONFIG_FILE=") {
			env = append(env, entry)
		}
	}
	return append(env, "CHECKPOINT_DISABLE=1")
}

// fromProviderMirror takes a provider from a mirror: a folder that `terraform providers
// mirror` wrote, or a server that speaks the network mirror protocol. labs reads it itself,
// because the tools can install from one only for their own platform, and only over https.
func (f finder) fromProviderMirror(ctx context.Context, mirror *url.URL, prefix string) error {
	if err := os.MkdirAll(prefix, 0o755); err != nil {
		return err
	}
	path := filepath.Join(prefix, "package.zip")
	defer os.Remove(path)
	hashes, sum, err := f.downloadPackage(ctx, mirror, path)
	if err != nil {
		return err
	}
	contents, err := zip.OpenReader(path)
	if err != nil {
		return fmt.Errorf("reading its zip: %w", err)
	}
	defer contents.Close()
	room := uint64(maxProviderSize)
	for _, file := range contents.File {
		if file.UncompressedSize64 > room {
			return fmt.Errorf("unpacked, it is over the limit of %d GB", maxProviderSize>>30)
		}
		room -= file.UncompressedSize64
	}
	// The protocol lets a mirror list no hashes. zh is of the zip, and h1 of what is in it.
	if len(hashes) > 0 && !slices.Contains(hashes, "zh:"+sum) {
		if h1, err := dirhash.HashZip(path, dirhash.Hash1); err != nil || !slices.Contains(hashes, h1) {
			return errors.New("its zip does not match the checksum that the mirror lists, so it is corrupt or was altered")
		}
	}
	for _, file := range contents.File {
		if isProgram(*f.product.provider, file.Name) {
			program, err := file.Open()
			if err != nil {
				return fmt.Errorf("reading its zip: %w", err)
			}
			defer program.Close()
			return f.writeProvider(ctx, program, prefix)
		}
	}
	return fmt.Errorf("its zip has no terraform-provider-%s", f.product.provider.Type)
}

// downloadPackage saves a provider's zip at path. It returns the hashes that the
// mirror lists for it, and its real SHA-256.
func (f finder) downloadPackage(ctx context.Context, mirror *url.URL, path string) (hashes []string, sum string, _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	transport := f.newWatchedTransport(cancel)
	defer transport.close()

	var listing strings.Builder
	address := mirror.JoinPath(f.product.provider.Source(), f.product.pinned+".json")
	if err := fetch(ctx, transport, address, &listing, maxMetadataSize); err != nil {
		return nil, "", err
	}
	address, hashes, err := parseListing(listing.String(), address, f.target())
	if err != nil {
		return nil, "", err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, "", err
	}
	hash := sha256.New()
	err = fetch(ctx, transport, address, io.MultiWriter(file, hash), maxProgramSize)
	return hashes, fmt.Sprintf("%x", hash.Sum(nil)), errors.Join(err, file.Close())
}

// parseListing finds a platform's zip in the VERSION.json that a mirror has at an address.
func parseListing(text string, at *url.URL, on platform) (_ *url.URL, hashes []string, _ error) {
	var listing struct {
		Archives map[string]struct {
			URL    string   `json:"url"`
			Hashes []string `json:"hashes"`
		} `json:"archives"`
	}
	if err := json.Unmarshal([]byte(text), &listing); err != nil {
		return nil, nil, fmt.Errorf("%s%s is not a provider mirror's JSON: %.100s", at.Host, at.Path, err.Error())
	}
	archive, ok := listing.Archives[on.underscored()]
	if !ok {
		return nil, nil, fmt.Errorf("it has no build for %s", on.underscored())
	}
	address, err := at.Parse(archive.URL)
	// A server must not be able to make labs read a local file.
	if err != nil || address.Scheme == "file" && at.Scheme != "file" {
		return nil, nil, fmt.Errorf("%s%s gives the zip a bad address", at.Host, at.Path)
	}
	return address, archive.Hashes, nil
}

// fetch copies a file or a download of at most limit bytes to w.
func fetch(ctx context.Context, transport http.RoundTripper, address *url.URL, w io.Writer, limit int64) error {
	body, err := openAddress(ctx, transport, address)
	if err == nil {
		defer body.Close()
		_, err = io.Copy(w, http.MaxBytesReader(nil, body, limit))
	}
	var request *url.Error
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, new(*http.MaxBytesError)):
		return fmt.Errorf("%s%s is too large", address.Host, address.Path)
	case errors.As(err, &request):
		// A url.Error quotes the whole address, which may hold a user name.
		return request.Err
	}
	return err
}

func openAddress(ctx context.Context, transport http.RoundTripper, address *url.URL) (io.ReadCloser, error) {
	if address.Scheme == "file" {
		return os.Open(address.Path)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
