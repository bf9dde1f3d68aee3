package grade

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
)

// Spool keeps a class's results on disk, and only their names in memory. It is
// safe for concurrent use.
type Spool struct {
	file *os.File
	// roster and owners are set once, when grading is over. owners is by file.
	roster *roster.Roster
	owners map[string]Owner

	mu      sync.Mutex
	size    int64
	entries map[string]entry
	summary Summary
	parts   []Summary
	labs    []Lab
}

// entry says where a result is in the file, and holds what is needed without reading it.
type entry struct {
	HandIn
	offset int64
	length int
	millis int64
	work   work
	// learner is the name as plainName gives it.
	learner string
	// person is the key that a class recorded.
	person string
	// partners are plain names too.
	partners []string
}

// NewSpool returns an empty class. A zero shard stands for a whole one.
func NewSpool(minScore float64, shard Shard) (*Spool, error) {
	file, err := os.CreateTemp("", "labs-results-")
	if err != nil {
		return nil, fmt.Errorf("there is nowhere to keep results: %w; set TMPDIR to a folder you can write to", err)
	}
	// Unlink the open file, so that it cannot be left behind or opened by a submission.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Spool{file: file, entries: map[string]entry{}, summary: Summary{MinScore: minScore, Shard: shard}}, nil
}

// Close discards the results.
func (s *Spool) Close() error { return s.file.Close() }

// Add keeps a result. It refuses a second one for the same file.
func (s *Spool) Add(r Result) error { return s.put(r, false) }

func (s *Spool) put(r Result, replace bool) error {
	r.Twins = nil
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	count := s.summary.counter(r.Outcome)
	if count == nil {
		return fmt.Errorf("the result for %.200q has the unknown outcome %.40q", r.File, r.Outcome)
	}
	old, taken := s.entries[r.File]
	if taken && !replace {
		return fmt.Errorf("there are two results for %.200q; give each only once", r.File)
	}
	if _, err := s.file.WriteAt(data, s.size); err != nil {
		return fmt.Errorf("cannot keep a result: %w", err)
	}
	s.entries[r.File] = entry{
		offset: s.size, length: len(data), millis: int64(r.Seconds*1000 + 0.5),
		HandIn: HandIn{r.File, r.Learner, r.Lab, r.Outcome, r.Points, r.Max + r.Excluded},
		work:   work{r.Digest, r.Origin}, learner: plainName(r.Learner), person: r.Person, partners: plainNames(r.Partners),
	}
	s.size += int64(len(data))
	if taken {
		*s.summary.counter(old.Outcome)--
	}
	*count++
	return nil
}

func (s *Summary) counter(o Outcome) *int {
	return map[Outcome]*int{Passed: &s.Passed, Failed: &s.Failed, Outdated: &s.Outdated, Invalid: &s.Invalid, Unchecked: &s.Unchecked}[o]
}

// Len returns the number of results.
func (s *Spool) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.entries)
}

// Summary counts the results so far.
func (s *Spool) Summary() Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	summary, millis := s.summary, int64(0)
	for _, e := range s.entries {
		millis += e.millis
	}
	summary.Submissions, summary.Seconds = len(s.entries), float64(millis)/1000
	return summary
}

// All yields the results in order of File, with their Twins. It can be ranged
// over any number of times, and ends after an error.
func (s *Spool) All() iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		entries := s.index()
		files := slices.Sorted(maps.Keys(entries))
		twins := findTwins(files, entries)
		for _, file := range files {
			r, err := s.read(file, entries[file])
			if err != nil {
				yield(Result{}, err)
				return
			}
			if r.Twins = twins.of(file); !yield(r, nil) {
				return
			}
		}
	}
}

// Result returns one file's result, without its Twins.
func (s *Spool) Result(file string) (Result, error) {
	s.mu.Lock()
	e := s.entries[file]
	s.mu.Unlock()
	return s.read(file, e)
}

// index returns a copy of the entries, by file.
func (s *Spool) index() map[string]entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.entries)
}

func (s *Spool) read(file string, e entry) (Result, error) {
	var r Result
	data := make([]byte, e.length)
	_, err := s.file.ReadAt(data, e.offset)
	if err = cmp.Or(err, json.Unmarshal(data, &r)); err != nil {
		return Result{}, fmt.Errorf("cannot read back the result for %s: %w", file, err)
	}
	r.File = file // JSON has replaced any bytes that are not UTF-8.
	return r, nil
}
