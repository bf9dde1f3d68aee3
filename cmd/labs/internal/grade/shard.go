package grade

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxShards is above the largest matrix that a CI system runs.
const maxShards = 1000

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	var s Shard
	s.Index, _ = strconv.Atoi(index)
	s.Count, _ = strconv.Atoi(count)
	if !s.valid() {
		return Shard{}, fmt.Errorf("%.40q is not a shard; give I/N, such as 2/4, with I from 1 to N and N at most %d", text, maxShards)
	}
	return s, nil
}

func (s Shard) valid() bool { return s.Index >= 1 && s.Index <= s.Count && s.Count <= maxShards }

// Pick returns this shard's files: every Count-th one, in sorted order.
func (s Shard) Pick(files []string) []string {
	if s.Count == 0 {
		return files
	}
	var mine []string
	for i, file := range slices.Sorted(slices.Values(files)) {
		if i%s.Count == s.Index-1 {
			mine = append(mine, file)
		}
	}
	return mine
}

// AddPart takes the Summary of a report whose results are being added, so that
// a merge knows its shards and its pass mark. A reader of reports calls it once
// for each. It refuses a report that does not belong with those before it.
func (s *Spool) AddPart(part Summary) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	shard := part.Shard
	if shard != (Shard{}) && !shard.valid() {
		return fmt.Errorf("there can be no shard %d/%d", shard.Index, shard.Count)
	}
	for _, other := range s.parts {
		switch {
		case other.MinScore != part.MinScore:
			return fmt.Errorf("its pass mark is %g%% and an earlier report's is %g%%; grade them with the same --min-score", part.MinScore, other.MinScore)
		case other.Shard.Count != shard.Count || other.Shard.ClassSize != shard.ClassSize:
			return fmt.Errorf("it is %s and an earlier report is %s; merge the shards of one run", shard.describe(), other.Shard.describe())
		case shard.Count > 0 && other.Shard.Index == shard.Index:
			return fmt.Errorf("shard %d/%d is given twice; give each once", shard.Index, shard.Count)
		}
	}
	s.parts, s.summary.MinScore = append(s.parts, part), part.MinScore
	return nil
}

func (s Shard) describe() string {
	if s.Count == 0 {
		return "a whole class"
	}
	return fmt.Sprintf("shard %d/%d of a class of %d", s.Index, s.Count, s.ClassSize)
}

// CheckWhole returns an error if the parts leave out a shard or a result.
func (s *Spool) CheckWhole() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.parts) == 0 {
		return nil
	}
	first, want := s.parts[0].Shard, 0
	var missing []string
	for i := 1; i <= first.Count; i++ {
		if !slices.ContainsFunc(s.parts, func(p Summary) bool { return p.Shard.Index == i }) {
			missing = append(missing, fmt.Sprintf("%d/%d", i, first.Count))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("there is no report for shard %s; merge all of them at once", strings.Join(missing, ", "))
	}
	for _, part := range s.parts {
		want += part.Submissions
	}
	if want = max(want, first.ClassSize); want != len(s.entries) {
		return fmt.Errorf("the reports hold %d results for a class of %d; grade it again", len(s.entries), want)
	}
	return nil
}
