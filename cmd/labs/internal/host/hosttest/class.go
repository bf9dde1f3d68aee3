// Package hosttest runs a real hosted class, and scripted learners who speak the
// page's protocol to it.
package hosttest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Patience bounds each wait.
const Patience = 3 * time.Minute

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Class is the addresses of a hosted class.
type Class struct {
	// Board ends with a slash. Secret is the instructor's.
	Board, Code, Secret string
	// Client is nil for the default.
	Client *http.Client
}

// ReadClass takes the addresses from what labs class printed, and stops at the last.
func ReadClass(printed io.Reader) (c Class, _ error) {
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		switch line := strings.TrimSpace(lines.Text()); {
		case strings.HasPrefix(line, "http") && c.Code == "":
			cut := strings.LastIndex(line, "/") + 1
			c.Board, c.Code = line[:cut], line[cut:]
		case strings.HasPrefix(line, "Your board"):
			_, c.Secret, _ = strings.Cut(line, "#")
			return c, nil
		}
	}
	return c, errors.New("labs class printed no board")
}

// Row is a learner on the instructor's board.
type Row struct {
	ID, Name, Watch string
	Points          int
	Hand, Left      bool
}

// Call makes one of the instructor's requests.
func (c Class) Call(t testing.TB, method, path string, answer any) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.Board+"api/v1/"+path, nil)
	Must(t, err)
	request.Header.Set("Authorization", "Bearer "+c.Secret)
	response, err := cmp.Or(c.Client, http.DefaultClient).Do(request)
	Must(t, err)
	defer response.Body.Close()
	Must(t, json.NewDecoder(response.Body).Decode(answer))
}

// Row waits until the board has a learner's row as it is wanted.
func (c Class) Row(t testing.TB, name string, wanted func(Row) bool) Row {
	t.Helper()
	var board struct{ Rows []Row }
	for poll, deadline := time.Tick(20*time.Millisecond), time.After(Patience); ; {
		board.Rows = nil
		c.Call(t, http.MethodGet, "board", &board)
		for _, row := range board.Rows {
			if row.Name == name && wanted(row) {
				return row
			}
		}
		select {
		case <-poll:
		case <-deadline:
			t.Fatalf("%s's row is not as wanted among %+v", name, board.Rows)
		}
	}
}

// Host is labs class --host, running on this machine.
type Host struct {
	Class
	// Dir is the class's folder.
	Dir    string
	cmd    *exec.Cmd
	ending sync.Once
}

// Start starts a class in a folder, and ends it with the test.
func Start(t testing.TB, binary, dir string, args ...string) *Host {
	t.Helper()
	h := &Host{Dir: dir, cmd: exec.Command(binary, append([]string{"class", "--host", "--listen", "127.0.0.1:0", "--dir", dir}, args...)...)}
	var said bytes.Buffer
	// Stations share the host's error output, and may outlast a killed host for a moment.
	h.cmd.Stderr, h.cmd.WaitDelay = &said, Patience
	printed, err := h.cmd.StdoutPipe()
	Must(t, err)
	Must(t, h.cmd.Start())
	t.Cleanup(func() {
		if h.End(syscall.SIGTERM); t.Failed() {
			t.Log("labs class said:\n", &said)
		}
	})
	h.Class, err = ReadClass(printed)
	Must(t, err)
	return h
}

// End signals the host, and waits until it and its stations have gone.
func (h *Host) End(signal os.Signal) {
	h.ending.Do(func() {
		_ = h.cmd.Process.Signal(signal)
		_ = h.cmd.Wait()
	})
}

// Processes returns the pids of the host and of all below it, parents first.
func (h *Host) Processes() []int {
	all := []int{h.cmd.Process.Pid}
	for i := 0; i < len(all); i++ {
		lists, _ := filepath.Glob("/proc/" + strconv.Itoa(all[i]) + "/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				pid, _ := strconv.Atoi(child)
				all = append(all, pid)
			}
		}
	}
	return all
}
