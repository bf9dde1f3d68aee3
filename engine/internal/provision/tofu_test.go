package provision

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
)

// tofuMirror serves one release as GitHub does, by a redirect. Its archive
// passes through alter after being signed.
func tofuMirror(t *testing.T, release string, alter func([]byte) []byte) finder {
	t.Helper()
	return tofuMirrorFor(t, thisPlatform, "#!/bin/sh\necho OpenTofu v"+release+"\n", release, alter)
}

func tofuMirrorFor(t *testing.T, target platform, program, release string, alter func([]byte) []byte) finder {
	t.Helper()
	system, processor := target.split()
	var archive, signature bytes.Buffer
	z := gzip.NewWriter(&archive)
	w := tar.NewWriter(z)
	must(t, w.WriteHeader(&tar.Header{Name: "LICENSE"}))
	must(t, w.WriteHeader(&tar.Header{Name: "tofu", Size: int64(len(program))}))
	_, err := w.Write([]byte(program))
	must(t, errors.Join(err, w.Close(), z.Close()))
	name := fmt.Sprintf("tofu_%s_%s_%s.tar.gz", release, system, processor)
	sums := fmt.Sprintf("%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	signer, key := newKey(t)
	must(t, openpgp.DetachSign(&signature, signer, strings.NewReader(sums), nil))

	mux, dir := http.NewServeMux(), "/tofu/"+release+"/"
	for path, body := range map[string][]byte{
		dir + "tofu_" + release + "_SHA256SUMS":        []byte(sums),
		dir + "tofu_" + release + "_SHA256SUMS.gpgsig": signature.Bytes(),
		"/asset": alter(archive.Bytes()),
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/octet-stream")
			w.Header().Set("Content-Length", strconv.Itoa(archive.Len()))
			if path != "/asset" {
				w.Header().Del("Content-Length")
			}
			_, _ = w.Write(body)
		})
	}
	mux.Handle(dir+name, http.RedirectHandler("/asset", http.StatusFound))
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	t.Setenv("LABS_MIRROR", site.URL)
	f, err := trusting(key)
	must(t, err)
	f.product, err = productNamed("tofu")
	must(t, err)
	return f
}

func TestTofuReleasesAreCachedApart(t *testing.T) {
	freshMachine(t)
	installed := map[string]Tool{}
	for _, release := range []string{"1.11.5", "1.12.0-rc1"} {
		f := tofuMirror(t, release, bytes.Clone)
		var err error
		f.product, err = f.product.at(release)
		must(t, err)
		measured := false
		f.progress = func(p Progress) { measured = measured || p.Total > 0 && p.Done == p.Total }
		installed[release], err = f.find(t.Context())
		must(t, err)
		if !measured {
			t.Error("the download showed no progress")
		}
	}
	for asked, release := range map[string]string{"": "1.11.5", "v1.12.0-rc1": "1.12.0-rc1"} {
		tool, err := Find(t.Context(), Request{Name: "tofu", Version: asked})
		if err != nil || tool != installed[release] || tool.Version != release {
			t.Errorf("asked for %q, got %v, %v", asked, tool, err)
		}
	}
}

func TestBadTofuReleaseIsRefused(t *testing.T) {
	_, otherKey := newKey(t)
	for name, c := range map[string]struct {
		alter     func([]byte) []byte
		key, want string
	}{
		"altered":   {alter: func(b []byte) []byte { b[20]++; return b }, want: "invalid checksum"},
		"cut off":   {alter: func(b []byte) []byte { return b[:20] }, want: "unexpected EOF"},
		"other key": {alter: bytes.Clone, key: otherKey, want: "Signature verification failed"},
	} {
		t.Run(name, func(t *testing.T) {
			root := freshMachine(t)
			f := tofuMirror(t, "1.11.5", c.alter)
			if c.key != "" {
				f.settings.signingKey = c.key
			}
			_, err := f.find(t.Context())
			wantText(t, err, c.want)
			if left, _ := filepath.Glob(root + "/cache/labs/tools/*/prefix-*"); len(left) > 0 {
				t.Errorf("left %v", left)
			}
		})
	}
}

func TestTheMakersKeyRefusesAnotherSigner(t *testing.T) {
	freshMachine(t)
	tofuMirror(t, "1.11.5", bytes.Clone)
	_, err := Find(t.Context(), Request{Name: "tofu"})
	wantText(t, err, "Signature verification failed")
}

func TestVersion(t *testing.T) {
	program := goProgram(t, "github.com/hashicorp/terraform", "Terraform v1.12.2\n")
	freshMachine(t)
	t.Setenv("PATH", filepath.Dir(program))
	tool, err := Find(t.Context(), Request{Name: "terraform", Version: "1.12.2"})
	if err != nil || tool.Path != program {
		t.Errorf("got %v, %v, want the one on PATH", tool, err)
	}
	_, err = Find(t.Context(), Request{Name: "terraform", Version: "1.13.0"})
	wantText(t, err, "could not install Terraform 1.13.0", "leave out --tool-version")

	for _, r := range []Request{{Version: "latest"}, {Version: "1.12"}, {Version: "../1.12.2"}, {Version: "1.012.2"}, {Version: "1.13.0", Path: program}} {
		r.Name = "terraform"
		if _, err := Find(t.Context(), r); !errors.Is(err, ErrSetting) {
			t.Errorf("%+v: want ErrSetting, got %v", r, err)
		}
	}
}

func TestAnOldOrPartialPostgresIsPassedOver(t *testing.T) {
	root := freshMachine(t)
	for dir, release := range map[string]string{"old": "13.9", "partial": "16.1", "good": "14.2 (Homebrew)"} {
		for _, name := range []string{"postgres", "initdb", "psql"} {
			script(t, filepath.Join(root, dir, name), "echo 'postgres (PostgreSQL) "+release+"'")
		}
	}
	must(t, os.Remove(root+"/partial/psql"))
	t.Setenv("PATH", root+"/old:"+root+"/partial:"+root+"/good")
	var said []string
	tool, err := FindPostgres(t.Context(), func(p Progress) { said = append(said, p.Message) })
	must(t, err)
	wantText(t, tool, "14.2", "good/postgres")
	wantText(t, said, "need 14 or later", "no psql")
}
