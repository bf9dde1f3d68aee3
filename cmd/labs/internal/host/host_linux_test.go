package host_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sys/unix"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/class/member"
	"github.com/statelabs/statelabs/cmd/labs/internal/host/hosttest"
	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/cmd/labs/internal/web"
	"github.com/statelabs/statelabs/labs"
)

func closedWith(l *hosttest.Learner, code websocket.StatusCode) (reason string) {
	l.Until(fmt.Sprint("the close code ", code), func(p *hosttest.Page) bool {
		var closed websocket.CloseError
		errors.As(p.Closed, &closed)
		reason = closed.Reason
		return closed.Code == code
	})
	return reason
}

func TestAllOfLockingIsPlayedFromALinkAndGraded(t *testing.T) {
	t.Parallel()
	h := start(t)
	score := h.Join(t, "Zoë").Finish(locking(t, "local")...).Score
	if score.Points != score.Max {
		t.Fatalf("the score is %+v", score)
	}
	h.Row(t, "Zoë", onBoard(score.Max))
	h.End(syscall.SIGTERM)
	if got := grade(t, h.Dir); got["Zoë"] != score.Max {
		t.Errorf("the replay gives %v, want %d", got, score.Max)
	}
}

func TestOnlyTheClassCodeOrAPersonalLinkGetsIn(t *testing.T) {
	t.Parallel()
	h := start(t)
	const secret = "a-secret-that-is-long-enough"
	for _, c := range []struct {
		hello web.Hello
		code  websocket.StatusCode
		why   string
	}{
		{web.Hello{}, 4005, "not for this class"},
		{web.Hello{Secret: secret, Name: "Eve"}, 4005, "not for this class"},
		{web.Hello{Secret: secret, Name: "Eve", Code: "aaaa-aaaa"}, 4005, "code is wrong"},
		{web.Hello{Watch: strings.Repeat("0", 64) + ".0"}, 4005, "not for this class"},
		{web.Hello{Code: h.Code}, 4004, ""},
		{web.Hello{Secret: secret, Code: h.Code, Name: "Two\nlines"}, 4004, "one line"},
		{web.Hello{Secret: "short", Code: h.Code, Name: "Eve"}, 4004, "not whole"},
	} {
		if why := closedWith(h.Open(t, c.hello), c.code); !strings.Contains(why, c.why) {
			t.Errorf("%+v was told %q", c.hello, why)
		}
	}

	laptop := h.Join(t, "Ada")
	laptop.Run("A", "echo from the $((6*7)) laptop")
	h.Open(t, laptop.Hello).See("A", "from the 42 laptop")
	closedWith(laptop, web.CloseElsewhere)

	// Her own secret cannot be used to report points under her row.
	link, err := class.ParseLink(h.Board + h.Code)
	hosttest.Must(t, err)
	course := class.Course{Lab: "locking", Target: labs.Target{Backend: "local", Tool: "terraform"}}
	own := member.Join(member.Client{Link: link, Course: course, Identity: member.Identity{Name: "Claimed", Secret: laptop.Hello.Secret}},
		func() ([]byte, error) { return nil, nil })
	defer func() { _, _ = own.Leave() }()
	own.Update(class.Standing{Points: 9, Max: 9})
	h.Row(t, "Claimed", onBoard(9))
	h.Row(t, "Ada", onBoard(0))
}

func TestAnIdleLearnerIsParkedForTheNextInLineAndComesBack(t *testing.T) {
	t.Parallel()
	h := start(t, "--capacity", "1", "--idle", "2s")
	scenes := locking(t, "local")
	ada := h.Join(t, "Ada")
	stopReading := keepActive(ada)
	ada.Solve(scenes[0], 1, ada.Act)
	bob := h.Join(t, "Bob")
	if s := bob.Phase("waiting"); s.Place != 1 {
		t.Errorf("Bob is %+v", s)
	}
	// She waits for the lock for longer than the limit, and is not idle until that is over.
	ada.Act(labs.Action{In: "B", Run: "terraform plan -lock-timeout=5s", Until: "waiting_for_lock"})
	stopReading()
	ada.See("B", "Error acquiring the state lock")

	ada.Status("a warning", func(s hosttest.Status) bool { return s.Warned })
	if s := ada.Phase("parked"); s.Parked != "idle" {
		t.Errorf("Ada is %+v", s)
	}
	bob.Phase("playing")
	ada.Do(hosttest.Request{Type: "back"})
	ada.View("her points", func(v *play.View) bool { return v.Score.Points > 0 })
	bob.Phase("parked")
}

// keepActive has a learner do something harmless, until the function that it returns is called.
func keepActive(l *hosttest.Learner) (stop func()) {
	tick, done := time.NewTicker(100*time.Millisecond), make(chan struct{})
	go func() {
		for {
			select {
			case <-tick.C:
				l.Send("A", "")
			case <-done:
				return
			}
		}
	}()
	return func() { tick.Stop(); close(done) }
}

func TestAKilledHostLeavesNothingRunningAndLosesNoStep(t *testing.T) {
	t.Parallel()
	h := start(t)
	ada := h.Join(t, "Ada")
	ada.Solve(locking(t, "local")[0], 1, ada.Act)
	endings := map[int]int{}
	for _, pid := range h.Processes() {
		if fd, err := unix.PidfdOpen(pid, 0); err == nil {
			endings[pid] = fd
		}
	}
	h.End(syscall.SIGKILL)
	for pid, fd := range endings {
		n, err := 0, error(unix.EINTR)
		for errors.Is(err, unix.EINTR) {
			n, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(hosttest.Patience.Milliseconds()))
		}
		if hosttest.Must(t, errors.Join(err, unix.Close(fd))); n == 0 {
			t.Fatalf("process %d outlived the host", pid)
		}
	}

	again := hosttest.Start(t, binary, h.Dir, "locking")
	again.Row(t, "Ada", onBoard(1))
	again.Open(t, ada.Hello).View("her point", points(1))
}

func TestTheInstructorWatchesInSightAndCannotAct(t *testing.T) {
	t.Parallel()
	h := start(t)
	ada := h.Join(t, "Ada")
	ada.Run("A", "echo $((6*7))")
	ada.Do(hosttest.Request{Type: "hand", Up: true})
	row := h.Row(t, "Ada", func(r hosttest.Row) bool { return r.Hand })
	_, key, _ := strings.Cut(row.Watch, "#watch=")
	instructor := h.Open(t, web.Hello{Watch: key})
	instructor.See("A", "42")
	ada.Status("to be told", func(s hosttest.Status) bool { return s.Watched })
	for _, r := range []hosttest.Request{
		{Type: "input", Terminal: "A", Text: "touch x\r"}, {Type: "offer", Terminal: "A", Text: "x"}, {Type: "resize", Terminal: "A", Cols: 9, Rows: 9},
		{Type: "save", Name: "x", Text: "x"}, {Type: "retry"}, {Type: "solution", Name: "hold"}, {Type: "course"}, {Type: "hand"}, {Type: "invite"},
	} {
		if problem := instructor.Ask(r); !strings.Contains(problem, "only watching") {
			t.Errorf("%s got %q", r.Type, problem)
		}
	}
	h.Call(t, http.MethodPost, "lower/"+row.ID, new(class.Reply))
	ada.Act(locking(t, "local")[0].Steps[0].Solution[0])
	instructor.View("her point", points(1))
	instructor.Close()
	ada.Status("to be alone, with her hand down", func(s hosttest.Status) bool { return !s.Watched && !s.Hand })
}

func TestAPairHaveATerminalEachAndBothGetWhatTheyDidTogether(t *testing.T) {
	t.Parallel()
	h := start(t, "--capacity", "1")
	scenes := locking(t, "local")
	ada := h.Join(t, "Ada")
	ada.Finish(scenes[0])
	bob := h.Join(t, "Bob")
	bob.Phase("waiting")
	ada.Prompt("B")
	alone := ada.View("the next scene", points(3)).Scene.Attempt
	ada.Do(hosttest.Request{Type: "invite"})
	code := ada.Status("a code", func(s hosttest.Status) bool { return s.Invitation != "" }).Invitation
	for who, wrong := range map[*hosttest.Learner]string{ada: code, bob: "aaaa-aaaa"} {
		if who.Ask(hosttest.Request{Type: "pair", Text: wrong}) == "" {
			t.Fatalf("%s was taken", wrong)
		}
	}
	bob.Do(hosttest.Request{Type: "pair", Text: strings.ToUpper(code)})
	pair := map[string]*hosttest.Learner{"A": ada, "B": bob}
	for name, l := range pair {
		l.Until("to have "+name, func(p *hosttest.Page) bool {
			return p.Status.Role == name && p.Scene() != nil && p.Scene().Attempt > alone
		})
	}
	if problem := bob.Ask(hosttest.Request{Type: "input", Terminal: "A", Text: "yes\r"}); !strings.Contains(problem, "partner's") {
		t.Errorf("typing in the partner's terminal got %q", problem)
	}
	bob.Solve(scenes[1], len(scenes[1].Steps), func(a labs.Action) { pair[a.In].Act(a) })
	h.Row(t, "Ada", onBoard(6))
	h.Row(t, "Bob", onBoard(3))
	h.End(syscall.SIGTERM)
	if got := grade(t, h.Dir); !maps.Equal(got, map[string]int{"Ada": 6, "Bob": 3}) {
		t.Errorf("the replay gives %v", got)
	}
}

func TestALearnerOpensOnlyWhatIsTaught(t *testing.T) {
	t.Parallel()
	ada := start(t).Join(t, "Ada")
	ada.Prompt("A")
	ada.Do(hosttest.Request{Type: "open", Choice: web.Choice{Lab: "secrets"}})
	ada.Until("the course", func(p *hosttest.Page) bool { return p.View == nil })
	ada.Do(hosttest.Request{Type: "open", Choice: web.Choice{Lab: "locking", Target: labs.Target{Backend: "pg"}}})
	if v := ada.View("a lab", func(*play.View) bool { return true }); v.Lab.ID != "locking" || v.Lab.Backend != "local" {
		t.Errorf("she opened %+v", v.Lab)
	}
}

func TestWithNoSandboxNothingIsHosted(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(binary, "class", "--host", "--dir", t.TempDir())
	cmd.Env = slices.Concat(os.Environ(), []string{"PATH=" + t.TempDir()})
	out, _ := cmd.CombinedOutput()
	if said := string(out); cmd.ProcessState.ExitCode() != 3 || !strings.Contains(said, "cannot host") || !strings.Contains(said, "install bubblewrap") {
		t.Errorf("it exited %d, and said %s", cmd.ProcessState.ExitCode(), said)
	}
}
