// Package report writes a class's results for people and for other programs.
// It holds one result in memory at a time, and trusts none of a result's text.
package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
)

// A format need not check its writes: a bufio.Writer keeps the first error.
type format struct {
	name  string
	write func(*bufio.Writer, *class) error
}

func formats() []format {
	return []format{
		{"text", writeText}, {"json", writeJSON}, {"junit", writeJUnit}, {"csv", writeCSV},
		{"gradescope", writeGradescope}, {"markdown", writeMarkdown}, {"html", writeHTML},
	}
}

// Formats returns the names that Write accepts. The first is the default.
func Formats() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// Write reports on a class in one of Formats.
func Write(w io.Writer, format string, results *grade.Spool) error {
	for _, f := range formats() {
		if f.name != format {
			continue
		}
		out, c := bufio.NewWriter(w), summarize(results)
		if err := f.write(out, c); err != nil {
			return err
		}
		if c.err != nil {
			return c.err
		}
		return out.Flush()
	}
	return fmt.Errorf("there is no format %q; choose from %s", format, strings.Join(Formats(), ", "))
}
