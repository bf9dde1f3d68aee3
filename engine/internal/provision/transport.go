package provision

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const maxMetadataSize = 1 << 20

var errSilent = errors.New("it did not answer")

// watchedTransport carries one install's requests. It tries each of them twice, and
// waits for as long as bytes keep arriving. With no network, both tries fail at once.
type watchedTransport struct {
	finder
	base     *http.Transport
	watchdog *time.Timer
	answered atomic.Bool
}

func (f finder) newWatchedTransport(abort context.CancelCauseFunc) *watchedTransport {
	t := &watchedTransport{
		finder: f,
		// Transparent compression would hide the archive's length.
		base: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true},
	}
	t.watchdog = time.AfterFunc(f.settings.stallLimit, func() {
		abort(fmt.Errorf("the download stalled: nothing arrived for %s", f.settings.stallLimit))
	})
	t.watchdog.Stop() // The site's first answer starts it.
	return t
}

// heard notes that the site has sent something, and restarts the wait for a stall.
func (t *watchedTransport) heard() {
	t.answered.Store(true)
	t.watchdog.Reset(t.settings.stallLimit)
}

func (t *watchedTransport) progress(done, total int64) {
	t.report(Progress{Message: "Downloading " + t.product.String(), Done: done, Total: total})
}

func (t *watchedTransport) close() {
	t.base.CloseIdleConnections()
	t.watchdog.Stop()
}

// try sends a request once. The limit applies only to a site that has never answered.
func (t *watchedTransport) try(req *http.Request, limit time.Duration) (*http.Response, error) {
	// The body is read after this returns, so ctx is left to end with the install's.
	ctx, giveUp := context.WithCancelCause(req.Context())
	timer := time.AfterFunc(limit, func() {
		if !t.answered.Load() {
			giveUp(fmt.Errorf("%w within %s", errSilent, limit))
		}
	})
	defer timer.Stop()
	// On a slow link, a handshake shows that the site is there well before a reply does.
	trace := &httptrace.ClientTrace{TLSHandshakeDone: func(_ tls.ConnectionState, err error) {
		if err == nil {
			t.heard()
		}
	}}
	resp, err := t.base.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	t.heard()
	return resp, nil
}

// tryTwice gives the second try twice the time of the first.
func (t *watchedTransport) tryTwice(req *http.Request) (*http.Response, error) {
	limit := t.settings.contactLimit
	resp, err := t.try(req, limit)
	switch {
	case errors.Is(err, errSilent):
		t.say("%s has not answered; trying once more, for up to %s", req.URL.Host, 2*limit)
	case err != nil:
	case resp.StatusCode >= http.StatusInternalServerError:
		// This is how a proxy says that its own connection failed.
		resp.Body.Close()
	default:
		return resp, nil
	}
	return t.try(req, 2*limit)
}

func (t *watchedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.tryTwice(req)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", req.URL.Host, err)
	}

	kind, wanted := resp.Header.Get("Content-Type"), t.wantedTypes(req)
	isArchive := resp.StatusCode == http.StatusOK && (strings.Contains(kind, "zip") || asksForTarball(req) || asksForProvider(req))
	switch {
	case resp.StatusCode >= http.StatusBadRequest:
		// hc-install's own message would show a password in the mirror's address.
		err = fmt.Errorf("%s%s answered %d %s", req.URL.Host, req.URL.Path, resp.StatusCode, http.StatusText(resp.StatusCode))
	case resp.StatusCode == http.StatusOK && wanted != nil && !slices.Contains(wanted, kind):
		err = fmt.Errorf("%s%s came as %.60q, and must be served as %s", req.URL.Host, req.URL.Path, kind, wanted[0])
		if strings.HasPrefix(kind, "text/html") {
			err = fmt.Errorf("%w; check whether the wifi wants a login", err)
		}
	case !isArchive:
		resp.Body = &watchedBody{ReadCloser: http.MaxBytesReader(nil, resp.Body, maxMetadataSize), transport: t}
	case resp.ContentLength <= 0 || resp.ContentLength > maxProgramSize:
		err = fmt.Errorf("%s must send the archive with a Content-Length of at most %d MB", req.URL.Host, maxProgramSize>>20)
	default:
		resp.Body = &watchedBody{ReadCloser: resp.Body, transport: t, total: resp.ContentLength}
		t.progress(0, resp.ContentLength)
	}
	if err != nil {
		resp.Body.Close()
		return nil, err
	}
	return resp, nil
}

// wantedTypes returns the only content types that hc-install takes for a file, or nil if any will do.
func (f finder) wantedTypes(req *http.Request) []string {
	switch name := path.Base(firstRequest(req).URL.Path); {
	case f.product.provider != nil:
	case name == "index.json":
		return []string{"application/json", "application/vnd+hashicorp.releases-api.v0+json"}
	case strings.HasSuffix(name, ".zip"):
		return []string{"application/zip", "application/x-zip-compressed"}
	}
	return nil
}

// asksForTarball looks at the request before any redirect, since GitHub redirects to a file
// with neither a name nor a content type.
func asksForTarball(req *http.Request) bool {
	return strings.HasSuffix(firstRequest(req).URL.Path, ".tar.gz")
}

// asksForProvider recognises a provider's zip by its name, since a mirror in a bucket may give
// it no content type.
func asksForProvider(req *http.Request) bool {
	name := path.Base(firstRequest(req).URL.Path)
	return strings.HasPrefix(name, "terraform-provider-") && strings.HasSuffix(name, ".zip")
}

// firstRequest returns the request that began a chain of redirects.
func firstRequest(req *http.Request) *http.Request {
	for req.Response != nil {
		req = req.Response.Request
	}
	return req
}

// watchedBody restarts the wait for a stall whenever bytes arrive. If it has a total, it also
// reports progress at each percent.
type watchedBody struct {
	io.ReadCloser
	transport   *watchedTransport
	done, total int64
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.transport.heard()
	}
	before := b.done
	b.done += int64(n)
	if b.total == 0 {
		return n, err
	}
	if b.done*100/b.total > before*100/b.total {
		b.transport.progress(b.done, b.total)
	}
	if b.done == b.total {
		// The archive comes last, and unpacking it slowly is not a stall.
		b.transport.watchdog.Stop()
	}
	return n, err
}
