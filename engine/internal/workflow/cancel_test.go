package workflow

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

// The stand-in says when it holds the lock, and unlocks if it is signalled. It
// then waits on a second pipe, which nothing writes.
const holdsALock = `trap 'echo unlocked; exit 1' INT TERM
mkfifo never; exec 3<>never; echo $$ > "$HOLD"; read -u 3`

// untilHeld lasts until the stand-in and the processes above it are asleep, which
// in a lab the engine would have seen.
const untilHeld = `shell read p < $HOLD; while ((p != PPID)); do until read -a s < /proc/$p/stat; [[ ${s[2]} == S ]]; do :; done; p=${s[3]}; done`

func TestCancelling(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	const term, kill = "7.5 s later (ci skips the wait), it is still running: SIGTERM", "2.5 s later (ci skips the wait), it is still running: SIGKILL"
	for name, c := range map[string]struct {
		steps   string
		unlocks bool
		says    []string
	}{
		"under a shell":     {"run: terraform apply", false, []string{"SIGINT", term, "SIGKILL to what the step left running"}},
		"with exec":         {"run: exec terraform apply", true, nil},
		"by the other name": {"run: exec tofu apply", true, nil},
		"a deferred trap":   {"run: trap 'echo late' INT TERM; terraform apply", false, []string{term, kill}},
		"passed on":         {"run: trap 'kill $!; wait' INT; terraform apply & wait", true, nil},
		"clean-up steps": {
			"{id: a, run: exec terraform apply}\nrun: echo unreached\n{if: failure(), run: echo unreached}\n{if: always(), run: 'echo ${{ steps.a.outcome }}.'}",
			true, []string{"] cancelled.\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			standIn(t, holdsALock)
			got, output, err := rehearse(t, oneJob("", c.steps), "push c\n"+untilHeld+"\ncancel 1", nil)
			if err != nil || !slices.Equal(got, []status{cancelled}) || strings.Contains(output, "unreached") ||
				strings.Contains(output, "] unlocked") != c.unlocks || strings.Contains(output, "SIGTERM") == c.unlocks {
				t.Errorf("got %v, %v\n%s", got, err, output)
			}
			inOrder(t, output, c.says...)
		})
	}
}

func TestAlwaysOutlastsCancelling(t *testing.T) {
	const waits = "run: echo > $HOLD.started; read < $HOLD; echo finished"
	for name, text := range map[string]string{
		"a step":      oneJob("", "{if: always(), "+waits+"}"),
		"a job":       oneJob("if: always()", waits),
		"a later job": oneJob("", "{if: always(), run: echo > $HOLD.started; read < $HOLD}") + "\n  b: {runs-on: x, needs: a, if: cancelled(), steps: [run: echo finished]}",
	} {
		t.Run(name, func(t *testing.T) {
			got, output, err := rehearse(t, text, "shell mkfifo $HOLD.started\npush c\nshell read < $HOLD.started\ncancel 1\nshell echo > $HOLD", nil)
			if err != nil || !slices.Equal(got, []status{cancelled}) || !strings.Contains(output, "] finished") {
				t.Errorf("got %v, %v\n%s", got, err, output)
			}
		})
	}
}
