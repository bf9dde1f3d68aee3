//go:build full

package board

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/labs"
)

var markup = []string{`<img src=x onerror="document.title='hit'">`, `</td><script>document.title='hit'</script>`, "&lt;b&gt; `x` " + strings.Repeat("W", 150)}

// fill seats made-up learners. The first few have markup for names and commands.
func (r *rig) fill(size int, course class.Course) {
	o, err := r.outlines.of(course)
	must(r.t, err)
	random := rand.New(rand.NewPCG(1, 2))
	first, last := strings.Fields("Ada Bo Chidi Dana Émile Farah Gus Hana Ines Jun Kofi"), strings.Fields("Abara Berg Costa Dubois Endo Fox Greenwood")
	for i := range size {
		index := min(random.IntN(3)+random.IntN(len(o.lab.Scenes)-2), len(o.lab.Scenes)-1)
		scene := o.lab.Scenes[index]
		step := scene.Steps[random.IntN(len(scene.Steps))]
		s := class.Standing{Scene: scene.ID, Step: step.ID, Points: 4 * index, Max: 30, Complete: index, Scenes: len(o.lab.Scenes), Hints: i % 3}
		for _, c := range step.Checks {
			s.Missing = append(s.Missing, class.Need{Label: c.Label, Detail: "`terraform plan` in B exited 0, and was not refused"})
		}
		for _, earlier := range o.lab.Scenes[:index+1] {
			for _, q := range predictionsOf(earlier) {
				if n := len(q.Options); n > 0 {
					s.Predictions = append(s.Predictions, class.Prediction{Scene: earlier.ID, ID: q.ID, Given: q.Options[random.IntN(n)].Text, Measured: q.Options[0].Text})
				}
			}
		}
		s.Commands = []class.Command{{Terminal: "A", Line: "terraform apply -var release=2", Outcome: "at its prompt"}}
		report := class.Report{Name: first[i%len(first)] + " " + last[i%len(last)], Course: course, StepSeconds: random.IntN(330), Left: i%40 == 12}
		switch {
		case i < len(markup):
			report.Name, report.Hand, report.HandSeconds, s.Commands[0].Line = markup[i], "up", 200-60*i, markup[i]
			s.Missing = append(s.Missing, class.Need{Label: markup[0], Detail: markup[1]})
		case i%25 == 9:
			s = class.Standing{Points: 30, Max: 30, Complete: s.Scenes, Scenes: s.Scenes}
		case i%60 == 7:
			s.Failed = "The state is gone. It was the only record of what Terraform manages."
		}
		report.Standing = s
		r.report(fmt.Sprint(i), report)
	}
}

func predictionsOf(scene labs.Scene) (all []labs.Question) {
	for _, step := range scene.Steps {
		all = append(all, step.Predictions...)
	}
	return all
}

const (
	rows     = `document.querySelectorAll('#rows tr').length`
	text     = `document.body.innerText`
	fits     = `document.documentElement.scrollHeight <= innerHeight`
	nameless = `!/Ada|Berg|onerror/.test(document.documentElement.outerHTML)`
)

// chromium returns a context in which tabs can be opened. It reaches only loopback.
func chromium(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	// Chromium's own sandbox does not start as root.
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.IgnoreCertErrors,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	return ctx
}

type tab struct {
	t   *testing.T
	ctx context.Context
}

func (b tab) is(script string) bool {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+script+")"))
	must(b.t, err)
	return value
}

func (b tab) expect(script string) {
	b.t.Helper()
	if !b.is(script) {
		b.t.Errorf("not so: %s", script)
	}
}

// until asks again at each frame.
func (b tab) until(script string) {
	b.t.Helper()
	wait := "new Promise(function look(done) { (" + script + ") ? done(true) : requestAnimationFrame(() => look(done)) })"
	if _, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](wait, chromedp.EvalAwaitPromise)); err != nil {
		b.t.Fatalf("waiting for %s: %v", script, err)
	}
}

// look checks that nothing spills sideways. The picture is kept with go test -artifacts.
func (b tab) look(name string, width, height int64) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, height)))
	// A page hears of its new size just before it draws a frame.
	_, err := chromedp.Run(b.ctx, chromedp.Evaluate[float64]("new Promise(requestAnimationFrame)", chromedp.EvalAwaitPromise))
	must(b.t, err)
	b.expect(`document.documentElement.scrollWidth <= innerWidth`)
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	must(b.t, err)
	must(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), picture, 0o600))
}

func TestPagesInChromiumBehindATLSProxy(t *testing.T) {
	r := newRig(t, t.TempDir(), "on-call")
	server := httptest.NewServer(r.handler)
	defer server.Close()
	target, err := url.Parse(server.URL)
	must(t, err)
	var (
		mu                sync.Mutex
		logged, requested []string
	)
	forward := http.StripPrefix("/some/class", httputil.NewSingleHostReverseProxy(target))
	proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		mu.Lock()
		logged = append(logged, req.RequestURI+req.Referer())
		mu.Unlock()
		forward.ServeHTTP(w, req)
	}))
	defer proxy.Close()
	base := proxy.URL + "/some/class/"

	ctx, cancel := chromedp.NewContext(chromium(t), chromedp.WithListener(func(event any) {
		if e, ok := event.(*network.EventRequestWillBeSent); ok {
			mu.Lock()
			defer mu.Unlock()
			requested = append(requested, e.Request.URL)
		}
	}))
	defer cancel()
	b := tab{t, ctx}
	open := func(page string) {
		must(t, chromedp.Do(ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(base+page)))
	}
	instructor, projector := r.Pages()

	open("")
	b.until(text + `.includes('needs the whole link')`)
	open(instructor)
	b.until(text + `.includes('Nobody has joined')`)
	b.expect(`!location.href.includes('#')`)
	b.look("board-empty", 1440, 900)

	for _, size := range []int{30, 300} {
		r.fill(size, locking)
		open("")
		b.until(fmt.Sprint(rows, "==", size))
		b.look(fmt.Sprint("board-", size), 1440, 1100)
		b.is(`[0, 1, 2].forEach(i => document.querySelectorAll('.name')[i].click())`)
		b.look(fmt.Sprint("board-opened-", size), 1280, 720)
		// The page's policy would hide markup that got in, so look at the elements themselves.
		b.expect(`!document.body.querySelector('script, img, [src], [onerror]') && !document.title.includes('hit')`)
		for _, want := range markup {
			for _, selector := range []string{".name bdi", ".command code"} {
				b.expect(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.textContent === %q)`, selector, want))
			}
		}
		b.expect(text + `.includes('unverified') && ` + text + `.includes('was not refused')`)
		b.expect(fmt.Sprintf(`document.getElementById('projector').href === %q`, base+projector))

		open(projector)
		b.until(fmt.Sprintf(`%s.includes('%d joined')`, text, size))
		b.look(fmt.Sprint("projector-", size), 1280, 720)
		b.expect(fits + "&&" + nameless)
	}
	b.expect(`(dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowLeft'})), ` + text + `.includes('Esc follows'))`)

	open("")
	b.until(rows + "== 300")
	b.look("board-phone", 400, 900)
	b.expect(`(document.querySelector('[data-filter=hands]').click(), ` + rows + `== 3)`)
	b.is(`document.querySelector('[data-lower]').click()`)
	b.until(rows + "== 2")

	r.fill(300, onCall)
	open(projector)
	b.until(text + `.includes('Ticket')`)
	b.look("projector-drill", 1024, 768)
	b.expect(fits + "&&" + nameless)
	server.Close()
	b.until(text + `.includes('not answering') && ` + text + `.includes('Ticket')`)

	mu.Lock()
	defer mu.Unlock()
	for _, address := range requested {
		if !strings.HasPrefix(address, base) && !strings.HasPrefix(address, "data:") && address != "about:blank" {
			t.Errorf("the page asked for %s", address)
		}
	}
	if all := strings.Join(logged, "\n"); strings.Contains(all, r.record.Secret) || strings.Contains(all, r.projectorKey()) {
		t.Errorf("a key is in the proxy's log:\n%s", all)
	}
}
