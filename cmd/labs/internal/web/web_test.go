package web

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a server, and one socket to it.
type rig struct {
	*Server
	t      *testing.T
	ctx    context.Context
	url    string
	socket *websocket.Conn
}

func newRig(t *testing.T, first *Choice) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	s := New(ctx, Options{Host: "lab.example", First: first, Course: func() (Course, error) { return Course{}, nil }, Open: openLab})
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		must(t, s.Close())
		server.Close()
	})
	return &rig{Server: s, t: t, ctx: ctx, url: server.URL}
}

func openLab(ctx context.Context, c Choice, _ func(engine.Progress)) (*Lab, error) {
	lab, err := labs.Open(c.Lab)
	if err != nil {
		return nil, err
	}
	lesson, err := content.Open(lab, c.Target)
	if err != nil {
		return nil, err
	}
	p, err := play.Open(ctx, play.Options{Engine: engine.Config{Lab: lab, Target: c.Target}, Lesson: lesson})
	return &Lab{Play: p, Leave: p.Close}, err
}

func (r *rig) dial(first any) {
	r.t.Helper()
	socket, _, err := websocket.Dial(r.ctx, r.url+"/socket", nil) //nolint:bodyclose // The socket owns it.
	must(r.t, err)
	socket.SetReadLimit(-1)
	r.t.Cleanup(func() { _ = socket.CloseNow() })
	r.socket = socket
	must(r.t, wsjson.Write(r.ctx, socket, first))
}

// until reads updates, and returns the first that it wants or why the socket closed.
func (r *rig) until(wanted func(update) bool) (update, error) {
	for {
		var u update
		kind, data, err := r.socket.Read(r.ctx)
		if err == nil && kind == websocket.MessageText {
			err = json.Unmarshal(data, &u)
		}
		if err != nil || wanted(u) {
			return u, err
		}
	}
}

func (r *rig) ask(q request) reply {
	r.t.Helper()
	q.ID, q.Attempt = 1, max(q.Attempt, 1)
	must(r.t, wsjson.Write(r.ctx, r.socket, q))
	u, err := r.until(func(u update) bool { return u.Reply != nil })
	must(r.t, err)
	return *u.Reply
}

func playing(t *testing.T) *rig {
	r := newRig(t, &Choice{Lab: "locking", Target: labs.Target{Backend: "local", Tool: "terraform"}})
	r.dial(Hello{Secret: r.secret})
	_, err := r.until(func(u update) bool { return u.Files != nil })
	must(t, err)
	return r
}

// run types a line, and waits until it has ended.
func (r *rig) run(line string) {
	r.t.Helper()
	r.ask(request{Type: "input", Terminal: "A", Text: line + "; touch ran\r"})
	_, err := r.until(func(u update) bool {
		return u.Files != nil && slices.ContainsFunc(u.Files.Entries, func(e play.Entry) bool { return e.Path == "ran" })
	})
	must(r.t, err)
}

func TestOnlyThePagesFilesAreServedWithoutTheSecret(t *testing.T) {
	r := newRig(t, nil)
	invitation := strings.TrimPrefix(r.Invitation("x"), "http://x")
	for _, c := range []struct {
		path, host, origin, secret string
		want                       int
	}{
		{"/", "127.0.0.1:1", "", "", http.StatusOK},
		{"/page.js", "localhost:1", "", "", http.StatusOK},
		{"/licences.txt", "lab.example", "http://lab.example", "", http.StatusOK},
		{"/web.go", "[::1]:1", "", "", http.StatusNotFound},
		{"/check", "127.0.0.1:1", "", "", http.StatusUnauthorized},
		{"/check", "127.0.0.1:1", "", r.secret, http.StatusNoContent},
		{"/check", "rebound.example", "http://rebound.example", r.secret, http.StatusForbidden},
		{"/socket", "127.0.0.1:1", "http://127.0.0.1:2", r.secret, http.StatusForbidden},
		{"/socket", "127.0.0.1:1", "null", r.secret, http.StatusForbidden},
		{"/invitation/wrong", "127.0.0.1:1", "", "", http.StatusUnauthorized},
		{invitation, "127.0.0.1:1", "", "", http.StatusSeeOther},
		{invitation, "127.0.0.1:1", "", "", http.StatusUnauthorized},
	} {
		q, got := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		q.Host, q.Header = c.host, http.Header{"Origin": {c.origin}, "Authorization": {"Bearer " + c.secret}}
		r.ServeHTTP(got, q)
		if got.Code != c.want || strings.Contains(got.Body.String(), r.secret) != (c.want == http.StatusSeeOther) {
			t.Errorf("%+v: got %d", c, got.Code)
		}
	}
}

func TestASocketIsClosedWithoutTheSecretOrPastALimit(t *testing.T) {
	r := newRig(t, nil)
	closes := func(want websocket.StatusCode, silently bool) {
		t.Helper()
		if u, err := r.until(func(update) bool { return silently }); websocket.CloseStatus(err) != want {
			t.Errorf("got %+v, %v; want %d", u, err, want)
		}
	}
	r.dial(Hello{Secret: "wrong"})
	closes(CloseSecret, true)
	r.dial(request{Type: "course"})
	closes(CloseSecret, true)
	r.dial(Hello{Secret: r.secret, Tab: strings.Repeat("x", maxHello)})
	closes(websocket.StatusMessageTooBig, true)

	r.dial(Hello{Secret: r.secret, Tab: "first"})
	r.ask(request{Type: "course"})
	first := r.socket
	r.dial(Hello{Secret: r.secret, Tab: "asleep", Reconnecting: true})
	closes(CloseElsewhere, true)
	r.socket = first
	must(t, wsjson.Write(r.ctx, first, request{Text: strings.Repeat("x", MaxRequest)}))
	closes(websocket.StatusMessageTooBig, false)
}

func TestTheEditorStaysInTheWorkspaceAndOverwritesNothing(t *testing.T) {
	r, outside := playing(t), t.TempDir()
	canary := filepath.Join(outside, "canary")
	must(t, os.WriteFile(canary, []byte("private"), 0o600))
	r.run("ln -s " + canary + " link; ln -s " + outside + " folder; ln -s ../.gitconfig up; mkfifo pipe")
	for _, path := range []string{canary, "../.gitconfig", "state/../../.gitconfig", "link", "folder/canary", "folder/new", "up", "pipe", ""} {
		if got := r.ask(request{Type: "read", Name: path}); got.File.Text != "" {
			t.Errorf("%q was read: %q", path, got.File.Text)
		}
		if got := r.ask(request{Type: "save", Name: path, Text: "mine"}); got.Error == "" {
			t.Errorf("%q was saved", path)
		}
	}
	r.ask(request{Type: "remove", Name: "folder/canary"})
	if left, _ := filepath.Glob(outside + "/*"); len(left) != 1 {
		t.Errorf("outside there is %q", left)
	}

	before := r.ask(request{Type: "read", Name: "main.tf"}).File
	saved := r.ask(request{Type: "save", Name: "main.tf", Version: before.Version, Text: "# {{home}}\r\n"}).File
	for _, stale := range []request{{Type: "save", Version: before.Version}, {Type: "save"}, {Type: "remove", Version: before.Version}} {
		stale.Name = "main.tf"
		if got := r.ask(stale); !got.Changed || got.File != saved || saved.Text != "# {{home}}\r\n" {
			t.Errorf("%+v: got %+v", stale, got)
		}
	}
	if got := r.ask(request{Type: "save", Name: "big", Text: strings.Repeat("x", play.MaxFile+1)}); !strings.Contains(got.Error, "256 KB") {
		t.Errorf("got %q", got.Error)
	}
}

func TestRequestsReachOnlyThisAttemptsTerminals(t *testing.T) {
	r := playing(t)
	for _, q := range []request{{Type: "input", Terminal: "setup"}, {Type: "attach", Terminal: "A", Attempt: 2}, {Type: "retry", Attempt: 2}, {Type: "other"}} {
		if r.ask(q).Error == "" {
			t.Errorf("%+v was taken", q)
		}
	}
}

func TestAPageThatDrawsNothingHoldsUpNoShell(t *testing.T) {
	r := playing(t)
	r.ask(request{Type: "attach", Terminal: "A", Cols: 80, Rows: 24})
	r.run("yes flood | head -c 20000000")
	r.session.mu.Lock()
	c := slices.Collect(maps.Keys(r.session.viewers))[0]
	r.session.mu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if sent := c.streams["A"].undrawn; sent < maxUndrawn || sent > 1<<20 {
		t.Errorf("it was sent %d bytes", sent)
	}
}

func TestALessonIsLaidOutWithItsCommandsInsideItsLists(t *testing.T) {
	var outline func([]node) string
	outline = func(all []node) (text string) {
		for _, n := range all {
			switch n.Tag {
			case "", "command", "listing":
				text += n.Terminal + n.Text
			default:
				text += "<" + n.Tag + n.Href + ">" + outline(n.Children) + "</>"
			}
		}
		return text
	}
	got := outline(layOut(content.ParseBlocks("1. *One* \\* <b>\n\n   ```sh B\n   ls \\\n     -l\n   ```\n2. [a](https://a.example) [b](javascript:x) `&amp;`\n")))
	if want := "<ol><li><p><em>One</> * <b></>Bls -l</><li><p><ahttps://a.example>a</> <span>b</> <code>&amp;</></></></>"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
