package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

const (
	outcomeMissing = "missing"

	kindBackend  = "backend"
	kindOptional = "optional"

	// The names of labs and of checks are padded to these widths.
	nameColumn  = 22
	checkColumn = len("kubernetes with terraform")

	detailIndent = "      "
)

// doctorReport is the result of labs doctor. Its JSON form is a public interface.
type doctorReport struct {
	Format int `json:"format"`
	// Ready is set when every one of Labs is.
	Ready  bool          `json:"ready"`
	Checks []doctorCheck `json:"checks"`
	Labs   []doctorLab   `json:"labs"`
}

type doctorCheck struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Backend string `json:"backend,omitempty"`
	Tool    string `json:"tool,omitempty"`
	// Outcome is passed, failed or missing.
	Outcome string `json:"outcome"`
	Detail  string `json:"detail"`
	// Install is the command that fetches what is missing, if there is one.
	Install string `json:"install,omitempty"`
}

type doctorLab struct {
	Lab string `json:"lab"`
	labs.Target
	Ready bool `json:"ready"`
	// LeftOut holds the scenes that a ready lab would do without.
	LeftOut []engine.LeftOut `json:"left_out,omitempty"`
}

func (l doctorLab) name() string {
	if l.Tool == labs.NoTool {
		return l.Lab
	}
	return l.Lab + " with " + l.Tool
}

func (r *doctorReport) add(f engine.Finding, install string) {
	c := doctorCheck{Kind: f.Kind, Name: f.Name, Backend: f.Target.Backend, Tool: f.Target.Tool, Outcome: outcomePassed, Detail: f.Detail}
	switch {
	case f.Err == nil:
	case errors.Is(f.Err, engine.ErrNotInstalled):
		c.Outcome, c.Detail, c.Install = outcomeMissing, f.Err.Error(), install
	case f.Kind == kindOptional:
		c.Outcome, c.Detail = outcomeMissing, f.Err.Error()
	default:
		c.Outcome, c.Detail = outcomeFailed, f.Err.Error()
	}
	r.Checks = append(r.Checks, c)
}

// conclude works out from the checks which labs will run, and which of their scenes will not.
func (r *doctorReport) conclude(selections []selection, hasProviders func(selection) bool, lacking func(selection) []engine.LeftOut) {
	r.Ready = true
	for _, s := range selections {
		ready := hasProviders(s) && slices.ContainsFunc(r.Checks, func(c doctorCheck) bool {
			if s.target.Tool == labs.NoTool {
				return c.Name == "terminals" && c.Outcome == outcomePassed
			}
			return c.Kind == kindBackend && c.Backend == s.target.Backend && c.Tool == s.target.Tool && c.Outcome == outcomePassed
		})
		lab := doctorLab{Lab: s.name, Target: s.target, Ready: ready}
		if ready {
			lab.LeftOut = lacking(s)
		}
		r.Labs = append(r.Labs, lab)
		r.Ready = r.Ready && ready
	}
}

// lastRow returns the text for the newest check, so that each can be printed as soon as it is done.
func (r *doctorReport) lastRow(w io.Writer) string {
	var b strings.Builder
	n := len(r.Checks)
	c := r.Checks[n-1]
	if n == 1 || r.Checks[n-2].Kind != c.Kind {
		title := map[string]string{"machine": "Machine", "tool": "Tools", kindBackend: "Backends", kindOptional: "Optional", "provider": "Providers"}[c.Kind]
		b.WriteString(emphasis(w, title) + "\n")
	}
	mark := map[string]string{outcomePassed: "✓", outcomeMissing: "○", outcomeFailed: "✗"}[c.Outcome]
	writeRow(&b, mark, fmt.Sprintf("%-*s", checkColumn, c.Name), c.Detail, width(w))
	if c.Install != "" {
		// A command is not wrapped, so that it can be copied.
		fmt.Fprintf(&b, "      Run: %s\n", emphasis(w, printable(c.Install)))
	}
	return b.String()
}

// verdict returns the closing table, which has a row for each lab and tool.
func (r *doctorReport) verdict(w io.Writer) string {
	var b strings.Builder
	b.WriteString(emphasis(w, "Labs") + "\n")
	var yes, no, left []string
	column := nameColumn
	for _, l := range r.Labs {
		column = max(column, len(l.name()))
	}
	for i, l := range r.Labs {
		for _, scene := range l.LeftOut {
			if line := "Without the scene " + scene.Scene + ": " + scene.Why; !slices.Contains(left, line) {
				left = append(left, line)
			}
		}
		if l.Ready {
			yes = append(yes, l.Backend)
		} else {
			no = append(no, l.Backend)
		}
		if i+1 < len(r.Labs) && r.Labs[i+1].Lab == l.Lab && r.Labs[i+1].Tool == l.Tool {
			continue
		}
		mark, detail := "✓", "runs on "+strings.Join(yes, ", ")
		switch {
		case yes == nil:
			mark, detail = "✗", "not ready on "+strings.Join(no, ", ")
		case no != nil:
			mark, detail = "◐", detail+"; not ready on "+strings.Join(no, ", ")
		case left != nil:
			mark = "◐"
		}
		writeRow(&b, mark, fmt.Sprintf("%-*s", column, l.name()), detail, width(w))
		for _, line := range left {
			indent(&b, detailIndent, strings.Join(text.Wrap(line, width(w)-len(detailIndent)), "\n"))
		}
		yes, no, left = nil, nil, nil
	}
	return b.String()
}

// writeRow puts a detail beside its name if it fits, and otherwise under it.
func writeRow(b *strings.Builder, mark, name, detail string, width int) {
	head := printable(fmt.Sprintf("  %s %s ", mark, name))
	// A path stays beside its name however long it is, since it cannot be wrapped.
	if !strings.Contains(detail, "\n") && (ansi.StringWidth(head+detail) <= width || mark == "✓" && strings.Contains(detail, "/")) {
		b.WriteString(head + printable(detail) + "\n")
		return
	}
	b.WriteString(strings.TrimRight(head, " ") + "\n")
	if !strings.Contains(detail, "\n") {
		detail = strings.Join(text.Wrap(detail, width-len(detailIndent)), "\n")
	}
	indent(b, detailIndent, detail)
}
