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
	"github.com/statelabs/statelabs/cmd/labs/internal/web"
	"github.com/statelabs/statelabs/internal/bench"
	"github.com/statelabs/statelabs/labs"
)

const room = 50

// crowd is a room of scripted learners, who arrive over one minute.
type crowd struct {
	// Each pauses for between least and most before each action.
	least, most time.Duration
	// play has learner i play, and returns the points that they should then have.
	play func(l *hosttest.Learner, i int) int
	// timing reports whether the learners keep their pace, and have their keys timed.
	timing func() bool
}

// echoes has a crowd play in a class, checks each one's marks, and returns how long their keys took to show.
func (c crowd) echoes(b *testing.B, h *hosttest.Host) (all bench.Samples) {
	var mu sync.Mutex
	var learners sync.WaitGroup
	for i := range room {
		learners.Go(func() {
			pace := rand.New(rand.NewPCG(uint64(i), 0))
			wait := func(least, most time.Duration) {
				if c.timing() {
					time.Sleep(least + time.Duration(pace.Int64N(int64(most-least))))
				}
			}
			wait(0, time.Minute)
			name := fmt.Sprint("Learner ", i)
			l := h.Join(b, name)
			var own bench.Samples
			l.Pause = func() { wait(c.least, c.most) }
			l.Key = func(terminal, key string) {
				wait(50*time.Millisecond, 200*time.Millisecond)
				before := l.Printed(terminal)
				press := func() {
					l.Send(terminal, key)
					l.Until("the echo", func(p *hosttest.Page) bool { return p.Printed[terminal] > before })
				}
				if c.timing() {
					own.Time(press)
				} else {
					press()
				}
			}
			h.Row(b, name, onBoard(c.play(l, i)))
			mu.Lock()
			defer mu.Unlock()
			all = append(all, own...)
		})
	}
	if learners.Wait(); b.Failed() {
		b.FailNow()
	}
	return all
}

// BenchmarkHostedClass keeps the pace at which locking takes its 35 minutes. So as
// not to take that long, the learners start at different scenes, play for five
// minutes, and then finish the scene that they are in at full speed.
func BenchmarkHostedClass(b *testing.B) {
	h, scenes := start(b, "--capacity", strconv.Itoa(room)), locking(b, "local")
	end := time.Now().Add(5 * time.Minute)
	c := crowd{least: 8 * time.Second, most: 24 * time.Second, timing: func() bool { return time.Now().Before(end) }}
	c.play = func(l *hosttest.Learner, i int) (points int) {
		l.Prompt("A")
		if first := i % len(scenes); first > 0 {
			l.Do(hosttest.Request{Type: "open", Choice: web.Choice{Lab: "locking", Scene: scenes[first].ID}})
		}
		for ; c.timing(); i++ {
			l.Finish(scenes[i%len(scenes)])
			points += scenes[i%len(scenes)].Points()
		}
		return points
	}
	echoes := c.echoes(b, h)
	work := fmt.Sprintf("A key to its echo among %d hosted learners at a human pace, 95th percentile of %d", room, len(echoes))
	bench.Row{Work: work, Got: echoes.Percentile(95), Baseline: 100, Unit: "ms", Target: 1}.Print()
}

// BenchmarkHostedRush has everyone play all of locking, at about four times that pace.
func BenchmarkHostedRush(b *testing.B) {
	h, scenes := start(b, "--capacity", strconv.Itoa(room)), locking(b, "local")
	echoes := crowd{least: time.Second, most: 5 * time.Second, timing: func() bool { return true }, play: func(l *hosttest.Learner, _ int) int {
		return l.Finish(scenes...).Score.Max
	}}.echoes(b, h)
	bench.Row{Work: "… and while they all finish the lab at four times that pace", Got: echoes.Percentile(95), Baseline: 100, Unit: "ms"}.Print()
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
