package host_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/statelabs/statelabs/cmd/labs/internal/host/hosttest"
	"github.com/statelabs/statelabs/internal/bench"
	"github.com/statelabs/statelabs/labs"
)

const room = 50

// BenchmarkHostedClass has a room play all of locking, about five times as fast as people do.
func BenchmarkHostedClass(b *testing.B) {
	h, scenes := start(b, "--capacity", strconv.Itoa(room)), locking(b, "local")
	var mu sync.Mutex
	var echoes bench.Samples
	var learners sync.WaitGroup
	full := 0
	for i := range room {
		learners.Go(func() {
			pace := rand.New(rand.NewPCG(uint64(i), 0))
			wait := func(least, most time.Duration) { time.Sleep(least + time.Duration(pace.Int64N(int64(most-least)))) }
			wait(0, time.Minute)
			name := fmt.Sprint("Learner ", i)
			l := h.Join(b, name)
			var own bench.Samples
			l.Pause = func() { wait(time.Second, 5*time.Second) }
			l.Key = func(terminal, key string) {
				wait(50*time.Millisecond, 200*time.Millisecond)
				before := l.Printed(terminal)
				own.Time(func() {
					l.Send(terminal, key)
					l.Until("the echo", func(p *hosttest.Page) bool { return p.Printed[terminal] > before })
				})
			}
			score := l.Finish(scenes...).Score
			h.Row(b, name, onBoard(score.Max))
			mu.Lock()
			defer mu.Unlock()
			if echoes = append(echoes, own...); score.Points == score.Max {
				full++
			}
		})
	}
	learners.Wait()
	if full != room {
		b.Fatalf("%d of %d learners got full marks", full, room)
	}
	work := fmt.Sprintf("A key to its echo, 95th percentile of %d, while %d hosted learners each earn full marks", len(echoes), room)
	bench.Row{Work: work, Got: echoes.Percentile(95), Baseline: 100, Unit: "ms", Target: 1}.Print()
}

var proportional = regexp.MustCompile(`(?m)^Pss: +(\d+) kB`)

// memory returns the proportional memory of a class, in MB.
func memory(h *hosttest.Host) (total float64) {
	for _, pid := range h.Processes() {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		if m := proportional.FindSubmatch(rollup); m != nil {
			kb, _ := strconv.ParseFloat(string(m[1]), 64)
			total += kb / 1024
		}
	}
	return total
}

func BenchmarkHostedMemory(b *testing.B) {
	for _, c := range []struct {
		backend  string
		learners int
		target   float64
	}{{"local", room, 1}, {"pg", 10, 0}, {"azurerm", 10, 0}} {
		h := start(b, "--backend", c.backend, "--capacity", strconv.Itoa(c.learners))
		var all []*hosttest.Learner
		for i := range c.learners {
			all = append(all, h.Join(b, fmt.Sprint("Learner ", i)))
			all[i].Prompt("A")
		}
		row := bench.Row{Work: "Memory for each idle hosted learner on " + c.backend, Baseline: 40, Unit: "MB", Target: c.target}
		row.Got = memory(h) / float64(c.learners)
		row.Print()
		for _, l := range all {
			l.Act(labs.Action{In: "A", Run: "terraform apply -var release=2", Until: "prompt"})
		}
		row.Work, row.Got, row.Target = "… and with an apply at its prompt", memory(h)/float64(c.learners), 0
		row.Print()
		h.End(os.Interrupt)
	}
}

func BenchmarkHostedStart(b *testing.B) {
	const rounds = 21
	h := start(b, "--capacity", strconv.Itoa(rounds))
	config, err := os.ReadFile("../../../../labs/locking/files/main.tf")
	hosttest.Must(b, err)
	var joins, bare bench.Samples
	for i := range rounds {
		joins.Time(func() { h.Join(b, fmt.Sprint("Learner ", i)).Prompt("A") })
		cmd := exec.Command("bash", "-c", "terraform init && terraform apply -auto-approve")
		cmd.Dir, cmd.Env = b.TempDir(), append(os.Environ(), "CHECKPOINT_DISABLE=1")
		hosttest.Must(b, os.WriteFile(cmd.Dir+"/main.tf", config, 0o600))
		bare.Time(func() { hosttest.Must(b, cmd.Run()) })
	}
	bench.Row{Work: "A hosted class's link to a usable prompt", Got: joins.Median(), Baseline: bare.Median(), Unit: "ms", Target: 3}.Print()
}
