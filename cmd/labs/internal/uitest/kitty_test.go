package uitest_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

// A terminal gives a key's place on the US keyboard only if it is asked to.
func TestAsksTheTerminalForAlternateKeys(t *testing.T) {
	newLearner(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	cmd := exec.CommandContext(ctx, os.Getenv(binaryVariable), "run", "locking")
	cmd.Env = append(os.Environ(), "TERM=xterm-256color")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	defer cancel()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 100, Rows: 30})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		tty.Close()
		cancel()
		_ = cmd.Wait() // it was told to stop
	}()

	request := regexp.MustCompile(`\x1b\[[>=](\d+)(;1)?u$`)
	for output := bufio.NewReader(tty); ; {
		text, err := output.ReadString('u')
		if err != nil {
			t.Fatalf("labs never asked for alternate keys: %v", err)
		}
		if m := request.FindStringSubmatch(text); m != nil {
			if flags, _ := strconv.Atoi(m[1]); flags&ansi.KittyReportAlternateKeys != 0 {
				return
			}
		}
	}
}
