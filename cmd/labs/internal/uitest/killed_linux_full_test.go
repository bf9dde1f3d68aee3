//go:build full && linux

package uitest_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/statelabs/statelabs/cmd/labs/internal/host/hosttest"
	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/labs"
)

// The server package kills runners that have containers.

func TestKilledAtRandomMoments(t *testing.T) {
	killAtRandom(t, killInTerminal, kills{"local", 60}, kills{"s3", 15}, kills{"pg", 15}, kills{"azurerm", 10})
}

func TestKilledInTheBrowser(t *testing.T) {
	killAtRandom(t, killInBrowser, kills{"local", 20}, kills{"pg", 5})
}

func TestKilledAsAHost(t *testing.T) {
	killAtRandom(t, killHost, kills{"local", 20}, kills{"pg", 5})
}

func TestKilledAsAStation(t *testing.T) {
	killAtRandom(t, killStation, kills{"local", 20}, kills{"pg", 5})
}

// kills is how many there are on one backend.
type kills struct {
	backend string
	count   int
}

// round is one kill, which comes a while after some moves in the lab "short".
type round struct {
	*machine
	backend string
	moves   int
	delay   time.Duration
}

// killAtRandom runs the test again in namespaces of its own, where every process,
// port and shared memory segment is its doing.
func killAtRandom(t *testing.T, kill func(round), all ...kills) {
	if os.Getpid() != 1 {
		out, err := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--net", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc",
			"sh", "-ec", `ip link set lo up; mount -t tmpfs none /mnt; exec "$@"`,
			"sh", os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range all {
		for i := range c.count {
			// Half of the kills come while labs starts, and the others after each move in turn.
			moves, delay := i%2*(1+i/2%7), time.Duration(random.Float64()*random.Float64()*float64(400*time.Millisecond))
			if moves == 0 && c.backend != "local" {
				delay *= 4
			} else if moves == 3 || moves == 7 {
				// A save and a shutdown are over quickly.
				delay /= 50
			}
			passed := t.Run(fmt.Sprintf("%s %d, %s after move %d", c.backend, i, delay, moves), func(t *testing.T) {
				m := newMachine(t)
				t.Setenv("XDG_STATE_HOME", m.path("state"))
				t.Setenv("TMPDIR", "/mnt")
				must(t, progress.Trust(m.lab))
				kill(round{m, c.backend, moves, delay})
			})
			if !passed {
				return // what it left would fail the rest
			}
		}
	}
}

func (r round) flags() []string { return []string{"--backend", r.backend, "--runtime", "native"} }

func (r round) makeMoves(all ...func()) {
	for _, move := range all[:r.moves] {
		move()
	}
}

func killInTerminal(r round) {
	t, p := r.t, r.start(120, 40, r.flags()...)
	r.makeMoves(
		func() { p.Begin(a, "terraform apply") },
		func() { holder(t, p, "running, at its prompt"); p.Begin(b, "terraform plan") },
		func() { p.See(lesson, "Scene complete") },
		func() { p.Next("Scene complete") },
		func() { scene(t, p, "Take a note"); p.Begin(a, "touch note") },
		func() { p.Next("Scene complete") },
		func() { fullMarks(t, p); p.Type("q") },
	)
	r.killOwn(p.Kill)
}

// playOnPage makes the same moves on a page, and returns the points that it has shown.
func (r round) playOnPage(l *hosttest.Learner) (shown int) {
	complete := func() {
		shown = l.View("the scene's end", func(v *play.View) bool { return v.Scene.Phase == play.Complete }).Score.Points
	}
	r.makeMoves(
		func() { l.Prompt("A"); l.Enter("A", "terraform apply") },
		func() {
			shown = l.View("a point", func(v *play.View) bool { return v.Score.Points > 0 }).Score.Points
			l.Prompt("B")
			l.Enter("B", "terraform plan")
		},
		complete,
		func() { l.Do(hosttest.Request{Type: "next"}) },
		func() {
			l.View("the next scene", func(v *play.View) bool { return v.Scene.ID == "note" })
			l.Prompt("A")
			l.Enter("A", "touch note")
		},
		func() { complete(); l.Do(hosttest.Request{Type: "next"}) },
		func() { l.Do(hosttest.Request{Type: "course"}) },
	)
	return shown
}

func killInBrowser(r round) {
	cmd := exec.CommandContext(r.t.Context(), r.binary, append([]string{"run", r.lab, "--web", "--no-open"}, r.flags()...)...)
	printed, err := cmd.StdoutPipe()
	must(r.t, err)
	must(r.t, cmd.Start())
	if r.moves > 0 {
		link, err := bufio.NewReader(printed).ReadString('\n')
		must(r.t, err)
		r.playOnPage(hosttest.OpenLink(r.t, link))
	}
	r.killOwn(func() {
		must(r.t, cmd.Process.Kill())
		_ = cmd.Wait()
	})
}

// killOwn kills labs on a learner's own machine.
func (r round) killOwn(kill func()) {
	saved := r.savedSoFar("state/labs")
	<-time.After(r.delay)
	kill()
	r.nothingIsLeftBut(nil)
	r.wantPoints("state/labs", saved)

	// The next run clears away a save that was cut short.
	lab, err := labs.Open(r.lab)
	must(r.t, err)
	_, err = progress.NoCourse.Open(lab, labs.Target{Backend: r.backend, Tool: "terraform"})
	must(r.t, err)
	if drafts, _ := filepath.Glob(r.path("state/labs/progress/folder/.*")); len(drafts) > 0 {
		r.t.Errorf("drafts are left: %q", drafts)
	}
}

const hostedProgress = "class/.class/hosted/*/labs"

func (r round) startHost() *hosttest.Host {
	return hosttest.Start(r.t, r.binary, r.path("class"), append(r.flags(), r.lab)...)
}

// A station outlives its host for long enough to save every point that it has shown.
func killHost(r round) {
	h := r.startHost()
	ada := h.Join(r.t, "Ada")
	ada.Status("to have joined", func(s hosttest.Status) bool { return s.Phase != "" })
	shown := r.playOnPage(ada)
	<-time.After(r.delay)
	h.End(syscall.SIGKILL)
	r.nothingIsLeftBut(nil)
	saved := r.wantPoints(hostedProgress, shown)

	h = r.startHost()
	r.comeBack(h, h.Open(r.t, ada.Hello), saved)
}

func killStation(r round) {
	h := r.startHost()
	hosts := leftBehind()
	ada := h.Join(r.t, "Ada")
	r.playOnPage(ada)
	station, saved := r.station(h), r.savedSoFar(hostedProgress)
	<-time.After(r.delay)
	must(r.t, syscall.Kill(station, syscall.SIGKILL))
	ada.Phase("parked")
	r.nothingIsLeftBut(hosts)
	saved = r.wantPoints(hostedProgress, saved)

	ada.Do(hosttest.Request{Type: "back"})
	r.comeBack(h, ada, saved)
}

// station waits for the host to start one, and returns its pid.
func (r round) station(h *hosttest.Host) int {
	for poll, deadline := time.Tick(time.Millisecond), time.After(time.Minute); ; {
		for _, pid := range h.Processes() {
			if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); strings.Contains(string(line), "\x00station\x00") {
				return pid
			}
		}
		select {
		case <-poll:
		case <-deadline:
			r.t.Fatal("no station was started")
		}
	}
}

// comeBack wants a learner's points on their page and on the board, and ends the class.
func (r round) comeBack(h *hosttest.Host, l *hosttest.Learner, points int) {
	const fullMarks = 3
	l.Phase("playing")
	// With the lab finished, the page shows the course.
	if points < fullMarks {
		l.View("the saved points", func(v *play.View) bool { return v.Score.Points == points })
	}
	h.Row(r.t, "Ada", func(row hosttest.Row) bool { return row.Points == points })
	h.End(syscall.SIGTERM)
	r.nothingIsLeftBut(nil)
}

// savedSoFar returns the points that a kill must not lose now. A point is shown
// just before it is saved, but a scene starts only once the one before is saved.
func (r round) savedSoFar(folder string) int {
	const secondSceneMove, firstScenePoints = 5, 2
	if r.moves >= secondSceneMove {
		return r.wantPoints(folder, firstScenePoints)
	}
	return r.wantPoints(folder, 0)
}

// wantPoints returns the points in a folder of progress, which may be given as a pattern.
func (r round) wantPoints(folder string, least int) (points int) {
	r.t.Helper()
	lab, err := labs.Open(r.lab)
	must(r.t, err)
	found, _ := filepath.Glob(r.path(folder))
	for _, folder := range found {
		store, _ := progress.ReadIn(folder, lab, labs.Target{Backend: r.backend, Tool: "terraform"})
		if notice := store.Notice(); notice != "" {
			r.t.Error(notice)
		}
		points += store.Card(lab).Score().Points
	}
	if points < least {
		r.t.Fatalf("%d points are saved, want at least %d", points, least)
	}
	return points
}

func (r round) nothingIsLeftBut(kept []string) {
	r.t.Helper()
	for poll, deadline := time.Tick(10*time.Millisecond), time.After(time.Minute); ; {
		left := slices.DeleteFunc(leftBehind(), func(thing string) bool { return slices.Contains(kept, thing) })
		if len(left) == 0 {
			return
		}
		select {
		case <-poll:
		case <-deadline:
			r.t.Fatalf("left behind: %q", left)
		}
	}
}

// leftBehind lists all that is in the test's namespaces, besides the test.
func leftBehind() []string {
	// The first process inherits the orphans.
	for pid := 1; pid > 0; {
		pid, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	}
	left, _ := filepath.Glob("/mnt/*")
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, p := range processes {
		if name, _ := os.ReadFile(p + "/cmdline"); p != "/proc/1" {
			left = append(left, p+" "+string(name))
		}
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6", "/proc/sysvipc/shm"} {
		text, _ := os.ReadFile(table)
		_, rows, _ := strings.Cut(string(text), "\n")
		for row := range strings.Lines(rows) {
			const listening = "0A"
			if fields := strings.Fields(row); strings.HasSuffix(table, "shm") || fields[3] == listening {
				left = append(left, table+" "+fields[1])
			}
		}
	}
	return left
}
