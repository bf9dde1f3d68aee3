package board

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
)

func TestEachViewNeedsItsOwnKey(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.report("ada", class.Report{Name: "Ada", Hand: "up", Submission: work(t, "Ada", "ls", "contention")})
	row := r.view().Rows[0]
	for _, key := range []string{"", string(r.Code()), secretOf("ada"), r.projectorKey()} {
		for _, route := range []string{"GET api/v1/board", "POST api/v1/lower/" + row.ID, "GET api/v1/projector", "GET " + row.File, "GET " + recordFile} {
			method, path, _ := strings.Cut(route, " ")
			status, _ := r.do(request(method, path, key, string(r.Code()), nil))
			if allowed := path == "api/v1/projector" && key == r.projectorKey(); allowed != (status == http.StatusOK) {
				t.Errorf("%s with the key %q got %d", route, key, status)
			}
		}
	}
}

func (r *rig) guess(who, code, from, forwarded string) int {
	req := request("POST", class.CheckPath, secretOf(who), code, locking)
	req.RemoteAddr = from + ":1234"
	req.Header.Set("X-Forwarded-For", forwarded)
	status, _ := r.do(req)
	return status
}

func wrong(n int) string { return fmt.Sprintf("0%07d", n) }

func TestGuessesAreLimitedAndShutNobodyOut(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.report("ada", class.Report{Name: "Ada"})
	const room = "192.0.2.1"
	right := string(r.Code())
	expect := func(what string, got, want int) {
		t.Helper()
		if got != want {
			t.Fatalf("%s got %d, want %d", what, got, want)
		}
	}
	for i := range 300 {
		expect("a room that copies one mistake", r.guess("new", wrong(0), room, ""), http.StatusForbidden)
		expect("a room with the right code", r.guess(fmt.Sprint(i), right, room, ""), http.StatusOK)
	}
	for i := 1; i < addressBurst; i++ {
		expect("a guess", r.guess("new", wrong(i), room, ""), http.StatusForbidden)
	}
	expect("a guess past the limit", r.guess("new", wrong(999), room, ""), http.StatusTooManyRequests)
	expect("a lucky guess past the limit", r.guess("new", right, room, "192.0.2.9"), http.StatusTooManyRequests)
	expect("a learner who has joined", r.guess("ada", right, room, ""), http.StatusOK)
	expect("another address", r.guess("new", right, "192.0.2.2", ""), http.StatusOK)
	r.pass(addressEvery)
	expect("a newcomer a moment later", r.guess("new", strings.ToUpper(right), room, ""), http.StatusOK)

	allowed := 0
	for i := range 1000 {
		allowed += one(r.guess("new", wrong(1000+i), fmt.Sprintf("198.51.100.%d", i%250), "") == http.StatusForbidden)
	}
	if allowed == 0 || allowed > everyoneBurst {
		t.Errorf("many addresses got %d guesses", allowed)
	}
	expect("a learner who has joined", r.guess("ada", right, room, ""), http.StatusOK)
	if got := r.names(); got != "Ada" {
		t.Errorf("asking made rows: %s", got)
	}
}

func TestOnlyADeclaredProxyIsBelieved(t *testing.T) {
	for proxied, want := range map[bool]int{true: http.StatusOK, false: http.StatusTooManyRequests} {
		r := newRig(t, t.TempDir())
		r.handler = r.Board.handler(Options{Proxied: proxied})
		for i := range addressBurst {
			r.guess("new", wrong(i), "127.0.0.1", fmt.Sprintf("192.0.2.%d, 198.51.100.1", i))
		}
		if got := r.guess("new", wrong(999), "127.0.0.1", "198.51.100.1"); got != http.StatusTooManyRequests {
			t.Errorf("proxied %t: the guesser got %d", proxied, got)
		}
		if got := r.guess("new", string(r.Code()), "127.0.0.1", "198.51.100.2"); got != want {
			t.Errorf("proxied %t: someone else got %d, want %d", proxied, got, want)
		}
	}
}

func TestBadReportsAreRefusedWithTheReason(t *testing.T) {
	r := newRig(t, t.TempDir())
	good := work(t, "Ada", "ls", "contention")
	r.report("ada", class.Report{Name: "Ada", Submission: good})
	elsewhere := locking
	elsewhere.Backend = "../.."
	for want, body := range map[string]any{
		"name is empty":           class.Report{Course: locking},
		"over 200 characters":     class.Report{Course: locking, Name: strings.Repeat("a", 201)},
		"one line of plain text":  class.Report{Course: locking, Name: "\x1b[2J"},
		"does not have the lab":   class.Report{Course: elsewhere, Name: "Ada"},
		"cut off":                 class.Report{Run: "1", Course: locking, Name: "Ada", Submission: good[:100]},
		"another learner or lab":  class.Report{Run: "2", Course: locking, Name: "Ada", Submission: work(t, "Bo", "ls", "contention")},
		"at most 2 MiB":           class.Report{Run: "3", Course: locking, Name: "Ada", Submission: good + strings.Repeat(" ", class.MaxSubmission)},
		"with labs submit":        bytes.Repeat([]byte(" "), maxBody+1),
		"cannot read this report": []byte("{"),
		"use the same release":    []byte(`{"standing":{"missing":[` + strings.Repeat("{},", maxItems+1) + `{}]}}`),
	} {
		if status, got := r.do(request("POST", class.ReportPath, secretOf("ada"), "", body)); status/100 != 4 || !strings.Contains(got, want) {
			t.Errorf("got %d %s, want %q", status, got, want)
		}
	}
	if reply := r.report("ada", class.Report{Name: "Ada"}); reply.Holds != class.Digest([]byte(good)) {
		t.Error("a bad report cost the work that was held")
	}
	if status, _ := r.do(request("POST", class.ReportPath, "", string(r.Code()), class.Report{Course: locking, Name: "Bo"})); status != http.StatusUnauthorized {
		t.Errorf("a report with no secret got %d", status)
	}
}

func TestAFullClassKeepsItsLearners(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.report("ada", class.Report{Name: "Ada"})
	for i := 1; i < MaxLearners; i++ {
		_, err := r.enrol(class.Digest(fmt.Append(nil, i)), "Someone")
		must(t, err)
	}
	if status, reply := r.try("late", class.Report{Name: "Late"}); status != http.StatusConflict || !strings.Contains(reply.Error, "full") {
		t.Errorf("got %d %+v", status, reply)
	}
	r.report("ada", class.Report{Name: "Ada"})
}

func TestTheRoomsNetworkIsOfferedFirst(t *testing.T) {
	var all []attachment
	for _, line := range []string{"lo 127.0.0.1", "docker0 172.17.0.1", "wlan0 fe80::1", "wlan0 2001:db8::1", "wlan0 192.168.1.20"} {
		device, ip, _ := strings.Cut(line, " ")
		all = append(all, attachment{device, net.ParseIP(ip)})
	}
	if diff := cmp.Diff("[192.168.1.20 172.17.0.1 2001:db8::1]", fmt.Sprint(likeliest(all))); diff != "" {
		t.Error(diff)
	}
}
