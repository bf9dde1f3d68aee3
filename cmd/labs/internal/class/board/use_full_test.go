//go:build full

package board

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
)

// visit serves a board, and waits until one of its pages is drawn.
func (b tab) visit(r *rig, page string) *httptest.Server {
	b.t.Helper()
	server := httptest.NewServer(r.handler)
	b.t.Cleanup(server.Close)
	must(b.t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1280, 720), chromedp.Navigate(server.URL+"/"+page)))
	b.until(`!document.querySelector('main').hidden`)
	return server
}

func (b tab) board(r *rig) {
	b.t.Helper()
	page, _ := r.Pages()
	b.visit(r, page)
}

func (b tab) projector(r *rig) *httptest.Server {
	b.t.Helper()
	_, page := r.Pages()
	return b.visit(r, page)
}

func (b tab) says(words string) {
	b.t.Helper()
	b.expect(fmt.Sprintf("%s.includes(%q)", text, words))
}

func (b tab) omits(words string) {
	b.t.Helper()
	b.expect(fmt.Sprintf("!%s.includes(%q)", text, words))
}

// enter presses Enter on an element.
func (b tab) enter(selector string) {
	b.t.Helper()
	b.is(fmt.Sprintf("document.querySelector(%q).focus()", selector))
	must(b.t, chromedp.Do(b.ctx, chromedp.KeyEvent(kb.Enter)))
}

func (r *rig) raiseHands(names ...string) {
	for i, name := range names {
		r.report(name, class.Report{Name: name, Standing: at("hold"), Hand: "up", HandSeconds: 100 - 10*i})
	}
}

func TestThePagesInUse(t *testing.T) {
	ctx, cancel := chromedp.NewContext(chromium(t))
	defer cancel()
	must(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	try := func(name string, test func(b tab, r *rig)) {
		t.Run(name, func(t *testing.T) { test(tab{t, ctx}, newRig(t, t.TempDir(), "on-call")) })
	}
	const hands = `document.querySelectorAll('[data-lower]').length`

	try("a double click lowers one hand", func(b tab, r *rig) {
		r.raiseHands("Ada Greenwood", "Chidi Greenwood", "Dana Greenwood")
		b.board(r)
		at, err := chromedp.Run(ctx, chromedp.Evaluate[[]float64](`(r => [r.x + 9, r.y + 9])(document.querySelector('[data-lower]').getBoundingClientRect())`))
		must(b.t, err)
		b.is(`window.lowered = 0, window.fetch = (real => (path, o) => (lowered += o.method == 'POST', real(path, o)))(fetch)`)
		must(b.t, chromedp.Do(ctx, chromedp.MouseClickXY(at[0], at[1])))
		b.until(hands + "== 2")
		b.expect(fmt.Sprintf(`document.elementFromPoint(%g, %g).dataset.lower`, at[0], at[1]))
		must(b.t, chromedp.Do(ctx, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2))))
		b.expect(`lowered == 1 && !document.querySelector('[aria-expanded=true]')`)
	})

	try("the keyboard keeps its place", func(b tab, r *rig) {
		r.raiseHands("Ada", "Bo")
		b.board(r)
		b.enter("[data-lower]")
		b.until(hands + "== 1")
		b.expect(`document.activeElement.title == 'Bo'`)
		b.enter(".name")
		b.expect(`document.activeElement.title == 'Bo' && document.activeElement.ariaExpanded == 'true'`)
		r.report("Cy", class.Report{Name: "Cy", Hand: "up", HandSeconds: 999})
		b.until(hands + "== 2")
		b.expect(`document.activeElement.title == 'Bo'`)
		b.enter("[data-filter=hands]")
		b.expect(`document.activeElement.dataset.filter == 'hands'`)
		for _, left := range []string{"== 1", "== 0"} {
			b.enter("[data-lower]")
			b.until(hands + left)
			b.expect(`document.activeElement != document.body`)
		}
	})

	try("a name and its tag stay whole beside offline", func(b tab, r *rig) {
		for i, name := range []string{"Chidi Greenwood", "Chidi Greenwood", strings.Repeat("Long ", 30), strings.Repeat("Long ", 30)} {
			r.report(fmt.Sprint(i), class.Report{Name: name, Standing: at("hold")})
		}
		r.pass(12 * time.Minute)
		b.board(r)
		b.says("offline 12 min")
		b.look("offline", 1280, 720)
		const within = `(e => e.getBoundingClientRect().right <= e.closest('.name').getBoundingClientRect().right + 1 && e.scrollWidth <= e.clientWidth + 1)`
		b.expect(within + `(document.querySelector('.name bdi'))`)
		b.expect(`[...document.querySelectorAll('.name small')].filter(` + within + `).length == 4`)
	})

	try("search", func(b tab, r *rig) {
		r.report("e", class.Report{Name: "Émile Søren Łaska", Standing: at("hold")})
		r.report("a", class.Report{Name: "Ada", Course: onCall})
		r.report("b", class.Report{Name: "Ada", Standing: at("hold"), Left: true})
		b.board(r)
		tag := r.view().Rows[0].Tag
		for sought, want := range map[string]int{
			"emile": 1, "ÉMILE": 1, "soren laska": 1, tag: 1, "Ada #" + tag: 1, "on-call": 1, "locking": 2, "quit": 1, "hold the lock": 2, "nobody": 0,
		} {
			b.expect(fmt.Sprintf(`(search.value = %q, search.dispatchEvent(new Event('input')), %s == %d)`, sought, rows, want))
		}
	})

	try("resting on a passed step is not being stuck", func(b tab, r *rig) {
		r.report("a", class.Report{Name: "Ada", Standing: at("collide"), StepSeconds: 600})
		r.report("b", class.Report{Name: "Bo", Standing: class.Standing{Scene: "contention", Step: "collide", Passed: true}, StepSeconds: 600})
		b.board(r)
		b.expect(`!document.querySelector('#rows .bad')`)
		b.says("yet to go on")
	})

	try("a finisher who opens the next lab still counts", func(b tab, r *rig) {
		r.report("a", class.Report{Name: "Ada", Standing: class.Standing{Complete: 8, Scenes: 8}, Left: true})
		r.report("a", class.Report{Name: "Ada", Course: drill, Standing: class.Standing{Scene: "warm-up", Step: "count", Scenes: 2}})
		b.board(r)
		b.enter("[data-filter=finished]")
		b.expect(`document.querySelector('[data-filter=finished] b').innerText == 1 && ` + rows + `== 1`)
		b.says("finished locking")
	})

	try("offline time outlasts a restart", func(b tab, r *rig) {
		for minute := range 31 {
			r.report("a", class.Report{Name: "Ada", Standing: at("hold"), StepSeconds: 60 * minute})
			r.pass(time.Minute)
		}
		r.Close()
		again := newRig(b.t, r.folder.dir)
		again.pass(32 * time.Minute)
		b.board(again)
		b.says("offline 2 min")
	})

	try("a lab has its own join line", func(b tab, r *rig) {
		r.report("a", class.Report{Name: "Ada", Course: onCall})
		b.projector(r)
		b.omits("labs run locking")
		b.says("labs run on-call --join http://192.168.1.20:7070/")
	})

	try("the projector waits for half of the room to predict", func(b tab, r *rig) {
		const question = "A plan changes nothing."
		predict := func(makers int) {
			for i := range 30 {
				s := at("hold")
				if i < makers {
					s = predicting("Run as usual", "")
				}
				r.report(fmt.Sprint(i), class.Report{Name: "Ada", Standing: s})
			}
			b.projector(r)
		}
		predict(2)
		b.omits(question)
		must(b.t, chromedp.Do(ctx, chromedp.KeyEvent(kb.ArrowRight)))
		b.says(question)
		predict(15)
		b.says(question)
		b.expect(`/Contention.*Take a look/s.test(predictions.innerText)`)
	})

	try("a drill lists only the tickets in play", func(b tab, r *rig) {
		o, err := r.outlines.of(onCall)
		must(b.t, err)
		r.report("a", class.Report{Name: "Ada", Course: onCall, Standing: class.Standing{Scene: o.lab.Scenes[3].ID}})
		b.projector(r)
		b.expect(text + `.match(/Ticket/g).length == 1`)
	})

	try("the projector fits under its banner", func(b tab, r *rig) {
		for _, course := range []class.Course{locking, onCall} {
			r.fill(300, course)
			b.projector(r).Close()
			b.until(text + `.includes('not answering')`)
			for _, size := range [][2]int64{{1280, 720}, {1024, 768}, {1920, 1080}} {
				b.look(fmt.Sprint("banner-", course.Lab, "-", size[0]), size[0], size[1])
				b.expect(fits)
			}
		}
	})

	try("a hosted class's projector", func(b tab, r *rig) {
		r.host(hostedLink)
		for _, size := range []int{0, 30} {
			r.fill(size, locking)
			b.projector(r)
			b.look(fmt.Sprint("hosted-projector-", size), 1280, 720)
			b.expect(fits + fmt.Sprintf(`&& document.querySelector('.line').innerText == %q`, hostedLink))
			b.says("labs run locking --join")
			shot, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
			must(b.t, err)
			picture, err := png.Decode(bytes.NewReader(shot))
			must(b.t, err)
			if got := scan(b.t, picture); got != hostedLink {
				b.t.Errorf("the screen has a code of %s", got)
			}
		}
	})

	try("a hosted class's rows", func(b tab, r *rig) {
		r.host(hostedLink)
		r.hosted(class.Report{Name: "Ada Berg", Standing: at("hold")}, Hosting{Witnessed: true, Partners: []string{markup[0]}})
		r.hosted(class.Report{Name: "Bo Costa", Standing: at("hold"), Left: true}, Hosting{})
		r.report("c", class.Report{Name: "Cy Endo", Standing: at("hold"), Left: true})
		b.board(r)
		b.look("hosted-board", 1280, 720)
		for i, pattern := range []string{`Watch.*paired with <img.*witnessed`, `Watch\s+away.*unverified`, `Endo\s+quit.*unverified`} {
			b.expect(fmt.Sprintf(`/%s/s.test(document.querySelectorAll('#rows tr')[%d].innerText)`, pattern, i))
		}
		b.expect(fmt.Sprintf(`(a => a.target == '_blank' && a.href == location.href + %q)(document.querySelector('.watch'))`, r.view().Rows[0].Watch))
	})
}
