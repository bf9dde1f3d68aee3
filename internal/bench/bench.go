// Package bench prints the figures of make bench, each beside its baseline from
// the same run.
package bench

import (
	"fmt"
	"slices"
	"time"
)

// Row is one figure.
type Row struct {
	Work          string
	Got, Baseline float64
	Unit          string
	// Target is the highest ratio that passes, or 0 for one that is only reported.
	Target float64
}

// Print writes the row as a line of a Markdown table.
func (r Row) Print() {
	ratio, verdict := r.Got/r.Baseline, "reported"
	if r.Target > 0 {
		outcome := "MISSED"
		if ratio <= r.Target {
			outcome = "met"
		}
		verdict = fmt.Sprintf("%.3g, %s", r.Target, outcome)
	}
	fmt.Printf("\n| %s | %s | %s | %.3f | %s |\n", r.Work, r.amount(r.Got), r.amount(r.Baseline), ratio, verdict)
}

func (r Row) amount(n float64) string {
	if n >= 100 {
		return fmt.Sprintf("%.0f %s", n, r.Unit)
	}
	return fmt.Sprintf("%.1f %s", n, r.Unit)
}

// Samples are the times of one piece of work.
type Samples []time.Duration

// Time does the work once, and adds how long it took.
func (s *Samples) Time(work func()) {
	began := time.Now()
	work()
	*s = append(*s, time.Since(began))
}

// Percentile returns the pth percentile in milliseconds, by the nearest-rank method.
func (s Samples) Percentile(p int) float64 {
	sorted := slices.Sorted(slices.Values(s))
	return sorted[(len(sorted)*p+99)/100-1].Seconds() * 1000
}

// Median is in milliseconds.
func (s Samples) Median() float64 { return s.Percentile(50) }
