// Package front stands between a scene and a backend that speaks HTTP. It
// bounds what is sent, applies the policy and the faults, reports each request,
// and keeps a backend.Watch current.
package front

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/backend"
)

const (
	// maxStored bounds all that a scene sends, since servers keep it in memory.
	maxStored = 128 << 20
	// maxConnections are served at once; more wait their turn.
	maxConnections = 128
	// overhead is what each write counts for, besides its body.
	overhead = 4 << 10
)

// Response is a whole reply. It is an http.ResponseWriter.
type Response struct {
	Status int
	Fields http.Header
	Body   bytes.Buffer
	// Code is the service's name for an error, for the timeline.
	Code string
	// Blocked marks a success that tells the client that the lock is taken.
	Blocked bool
}

// Header implements http.ResponseWriter.
func (r *Response) Header() http.Header { return r.Fields }

// WriteHeader implements http.ResponseWriter.
func (r *Response) WriteHeader(status int) { r.Status = status }

// Write implements http.ResponseWriter.
func (r *Response) Write(p []byte) (int, error) { return r.Body.Write(p) }

// Call is a request, as a backend understands it.
type Call struct {
	Caller backend.Caller
	// Identity says whose credentials it carries, if the backend can tell.
	Identity checks.Identity
	// Summary is its line in the timeline. With none, it is left out.
	Summary string
	// ReadOnly is set if it can change nothing.
	ReadOnly bool
	Serve    func(*Response, *http.Request)
	// Key is the key that it acts on, or "" if the policy does not apply. Where the policy
	// forbids the call, Deny is used in place of Serve.
	Key  string
	Deny func(*Response, *http.Request)
	// Refuse makes an error in the service's own form, for a fault to answer with.
	Refuse func(status int, code, message string) func(*Response, *http.Request)
	// LacksID is set for an unlock that could name its lock, and does not.
	LacksID bool

	// lost is set if a fault keeps the answer from the caller.
	lost bool
}

// Front serves one scene.
type Front struct {
	*backend.Watch
	site      backend.Site
	interpret func(r *http.Request, body []byte) Call
	stored    atomic.Int64
}

// New returns a front that reads states with ask and requests with interpret.
func New(site backend.Site, ask backend.Ask, interpret func(r *http.Request, body []byte) Call) *Front {
	return &Front{Watch: backend.NewWatch(site, ask), site: site, interpret: interpret}
}

// Listen serves a handler on a port of the scene, and returns its address.
func Listen(site backend.Site, handler http.Handler) (string, error) {
	listener, err := site.Listen()
	if err != nil {
		return "", err
	}
	go Serve(netutil.LimitListener(listener, maxConnections), handler, nil)
	return listener.Addr().String(), nil
}

// ListenTLS is Listen for HTTPS.
func ListenTLS(site backend.Site, config *tls.Config, handler http.Handler) (string, error) {
	listener, err := site.Listen()
	if err != nil {
		return "", err
	}
	go Serve(tls.NewListener(netutil.LimitListener(listener, maxConnections), config), handler, nil)
	return listener.Addr().String(), nil
}

// Serve serves until the listener is closed, and then drops its connections.
func Serve(listener net.Listener, handler http.Handler, connContext func(context.Context, net.Conn) context.Context) {
	server := &http.Server{
		Handler: handler, ConnContext: connContext, ReadHeaderTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		// Its log would land on the learner's screen.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	_ = server.Serve(listener)
	_ = server.Close()
}

// ServeHTTP reads the whole request and buffers the whole reply, so that a
// client that is stopped half way holds nobody else up.
func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, backend.MaxState))
	if err != nil {
		http.Error(w, fmt.Sprintf("a request can carry %d MB", backend.MaxState>>20), http.StatusRequestEntityTooLarge)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))

	call, reply := f.interpret(r, body), &Response{Status: http.StatusOK, Fields: http.Header{}}
	if call.Key != "" && !f.site.Permits(verb(r), call.Key) {
		call.ReadOnly, call.Serve = true, call.Deny
	}
	if !f.applyFaults(&call, r) {
		hangUp()
	}
	// A server finishes what it has been sent, even if the sender is killed.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), backend.Patience)
	defer cancel()
	r = r.WithContext(ctx)

	switch {
	case call.ReadOnly:
		f.serve(call, reply, r)
	case f.stored.Add(int64(len(body))+overhead) > maxStored:
		http.Error(reply, fmt.Sprintf("a scene can store %d MB; retry the scene", maxStored>>20), http.StatusForbidden)
	default:
		f.Change(call.Caller, func() { f.serve(call, reply, r) })
	}
	if call.lost {
		hangUp()
	}
	for name, values := range reply.Fields {
		// Go capitalises header names, and az finds metadata only in lower case.
		if lower := strings.ToLower(name); strings.HasPrefix(lower, "x-ms-") {
			name = lower
		}
		w.Header()[name] = values
	}
	w.WriteHeader(reply.Status)
	_, _ = reply.Body.WriteTo(w)
}

func (f *Front) serve(call Call, reply *Response, r *http.Request) {
	defer func() {
		// A panic in an emulator fails this one request, and does not end the lab.
		if cause := recover(); cause != nil {
			*reply = Response{Fields: http.Header{}}
			http.Error(reply, fmt.Sprint("the emulator cannot do this: ", cause), http.StatusNotImplemented)
		}
		kind, outcome := backend.Served, strings.TrimSpace(fmt.Sprintf("%d %.60s", reply.Status, reply.Code))
		if call.lost || reply.Blocked || reply.Status >= 400 && reply.Status != http.StatusNotFound {
			kind = backend.Refused
		}
		if call.LacksID {
			outcome += ", sent with no ID"
		}
		if call.lost {
			outcome += ", answer lost"
		}
		f.report(call, kind, outcome)
	}()
	call.Serve(reply, r)
}

func (f *Front) report(call Call, kind backend.EventKind, outcome string) {
	if call.Summary != "" {
		f.site.Report(backend.Event{Kind: kind, Caller: call.Caller, Identity: call.Identity, Request: fmt.Sprintf("%.200s", call.Summary), Outcome: outcome})
	}
}

// Reads reports whether a request's method changes nothing.
func Reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

func verb(r *http.Request) string {
	switch {
	case Reads(r):
		return "read"
	case r.Method == http.MethodDelete:
		return "delete"
	}
	return "write"
}

// Forward sends a request on to a server, with its Host header as it is.
func Forward(transport http.RoundTripper, address string, reply *Response, r *http.Request) {
	out := r.Clone(r.Context())
	out.RequestURI, out.URL.Scheme, out.URL.Host = "", "http", address
	if r.ContentLength == 0 {
		out.Body = http.NoBody
	}
	for name, values := range r.Header {
		// Go capitalises header names, and Azurite would keep those capitals in a metadata name.
		if lower := strings.ToLower(name); strings.HasPrefix(lower, "x-ms-") {
			delete(out.Header, name)
			out.Header[lower] = values
		}
	}
	answer, err := transport.RoundTrip(out)
	if err == nil {
		defer answer.Body.Close()
		_, err = reply.Body.ReadFrom(io.LimitReader(answer.Body, maxStored))
	}
	if err != nil {
		http.Error(reply, err.Error(), http.StatusBadGateway)
		return
	}
	reply.Status, reply.Fields = answer.StatusCode, answer.Header
}
