package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/internal/saved"
	"github.com/statelabs/statelabs/internal/text"
)

const (
	jsonFormat = 1
	// These bound one result's JSON. A real one has under 1 MB.
	maxResult = 64 << 20
	maxValues = 500_000
	maxLabs   = 1000
)

// writeJSON keeps text as it was, so that a merge loses nothing.
func writeJSON(w *bufio.Writer, c *class) error {
	fmt.Fprintf(w, "{\n  \"format\": %d,\n  \"notice\": %q,\n  \"summary\": ", jsonFormat, notice)
	if err := encode(w, "  ", c.Summary); err != nil {
		return err
	}
	if labs := c.spool.Labs(); len(labs) > 0 {
		fmt.Fprint(w, ",\n  \"labs\": ")
		if err := encode(w, "  ", labs); err != nil {
			return err
		}
	}
	fmt.Fprint(w, ",\n  \"results\": [")
	separator := ""
	for r, err := range c.spool.All() {
		if err != nil {
			return err
		}
		fmt.Fprint(w, separator, "\n    ")
		if err := encode(w, "    ", r); err != nil {
			return err
		}
		separator = ","
	}
	fmt.Fprint(w, "\n  ]\n}\n")
	return nil
}

// encode also escapes the unsafe characters that JSON allows raw.
func encode(w *bufio.Writer, indent string, value any) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range string(bytes.TrimSpace(data.Bytes())) {
		if text.Unsafe(r) {
			fmt.Fprintf(w, "\\u%04x", r)
		} else {
			_, _ = w.WriteRune(r)
		}
	}
	return nil
}

// ReadJSON adds the results in a JSON report to a class, one at a time. After
// an error the class may hold some of them.
func ReadJSON(r io.Reader, into *grade.Spool) error {
	limit := &io.LimitedReader{R: saved.Reader(r)}
	in := reader{json.NewDecoder(limit), limit}
	if err := in.expect('{'); err != nil {
		return err
	}
	var (
		version int
		summary *grade.Summary
	)
	count := -1
	for in.decoder.More() {
		key, err := in.decoder.Token()
		switch {
		case err != nil:
			return in.explain(err)
		case key == "format":
			if err = in.decode(&version); version > jsonFormat {
				return fmt.Errorf("it is a report of format %d, and this labs reads format %d; merge with the labs that graded", version, jsonFormat)
			}
		case key == "summary":
			err = in.decode(&summary)
		case key == "labs":
			var labs []grade.Lab
			if err = in.decode(&labs); len(labs) > maxLabs {
				err = notReport(fmt.Errorf("it lists over %d labs", maxLabs))
			} else {
				into.AddLabs(labs)
			}
		case key == "results":
			count, err = in.results(into)
		default:
			err = in.decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if err := in.expect('}'); err != nil {
		return err
	}
	if _, err := in.decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the report's end; give each report as a file of its own")
	}
	if version != jsonFormat || summary == nil || count < 0 {
		return notReport(errors.New("it lacks a format, a summary or results"))
	}
	if count != summary.Submissions {
		return fmt.Errorf("it holds %s and its summary says %d; grade it again", text.Plural(count, "result"), summary.Submissions)
	}
	return into.AddPart(*summary)
}

// reader decodes a report one value at a time, with a limit on the size of each.
type reader struct {
	decoder *json.Decoder
	limit   *io.LimitedReader
}

func (in reader) results(into *grade.Spool) (count int, err error) {
	if err := in.expect('['); err != nil {
		return 0, err
	}
	for ; in.decoder.More(); count++ {
		var r grade.Result
		if err := in.decode(&r); err != nil {
			return 0, err
		}
		if err := into.Add(r); err != nil {
			return 0, err
		}
	}
	return count, in.expect(']')
}

func (in reader) decode(value any) error {
	in.limit.N = maxResult
	var raw json.RawMessage
	if err := in.decoder.Decode(&raw); err != nil {
		return in.explain(err)
	}
	if saved.JSONValues(raw) > maxValues {
		return notReport(fmt.Errorf("it has an entry of over %d values", maxValues))
	}
	return in.explain(json.Unmarshal(raw, value))
}

func (in reader) expect(want json.Delim) error {
	in.limit.N = maxResult
	token, err := in.decoder.Token()
	if err == nil && token != want {
		err = fmt.Errorf("%s was expected at byte %d", want, in.decoder.InputOffset())
	}
	return in.explain(err)
}

func (in reader) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case in.limit.N <= 0:
		return notReport(fmt.Errorf("it has an entry of over %d MB", maxResult>>20))
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the report is empty or cut off; copy it again, or grade it again")
	}
	return notReport(err)
}

func notReport(cause error) error {
	return fmt.Errorf("it is not a report: %w; give what labs grade --format json wrote", cause)
}
