package text

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const reset = "\x1b[0m"

var colour = regexp.MustCompile(`^\x1b\[[0-9;:]*m`)

// Wrap breaks text, which may have colours, into lines of at most width
// columns. It never breaks at a hyphen, which would split a flag such as
// -lock-timeout. Each line carries its own colours.
func Wrap(s string, width int) []string {
	var lines []string
	for _, line := range Split(strings.ReplaceAll(s, "\t", " ")) {
		lines = append(lines, line.Wrap(width, "")...)
	}
	return lines
}

// Line is one line of coloured text, character by character.
type Line []cell

// cell is one character as the reader sees it.
type cell struct {
	text, style string
	width       int
}

// Split breaks text at its newlines. It keeps colours, and drops tabs and unsafe
// characters, so no other escape sequence has any effect.
func Split(styled string) []Line {
	rows := []Line{nil}
	style := ""
	for styled != "" {
		if styled[0] == ansi.ESC {
			sequence := colour.FindString(styled)
			if sequence == reset || sequence == "\x1b[m" {
				style = ""
			} else {
				style += sequence
			}
			styled = styled[max(len(sequence), 1):]
			continue
		}
		if styled[0] == '\n' {
			rows, styled = append(rows, nil), styled[1:]
			continue
		}
		cluster, width := ansi.FirstGraphemeCluster(styled, ansi.GraphemeWidth)
		styled = styled[len(cluster):]
		if text := DropUnsafe(cluster); strings.Trim(text, "\t\n") != "" {
			rows[len(rows)-1] = append(rows[len(rows)-1], cell{text, style, width})
		}
	}
	return rows
}

// Restyle gives the first n characters a colour's escape sequence, or none for "".
func (l Line) Restyle(n int, style string) {
	for i := range l[:n] {
		l[i].style = style
	}
}

// Wrap breaks a line at spaces, and inside a word only when that word is longer
// than width. Later lines start with hang, unless it takes over half the width.
// Any mark in hang, such as a quotation's bar, has the line's first colour.
func (l Line) Wrap(width int, hang string) []string {
	width = max(width, 1)
	var indent Line
	for _, c := range hang {
		style := ""
		if c != ' ' && len(l) > 0 {
			style = l[0].style
		}
		indent = append(indent, cell{string(c), style, 1})
	}
	if len(indent) > width/2 {
		indent = nil
	}

	var rows []string
	var prefix Line
	for l = l.trimmed(); ; prefix = indent {
		n, space := 0, 0
		for used := len(prefix); n < len(l); n++ {
			if l[n].text == " " && len(prefix)+n > len(indent) {
				space = n
			}
			if used += l[n].width; used > width {
				break
			}
		}
		switch {
		case n == len(l):
			return append(rows, slices.Concat(prefix, l).styled())
		case space > 0:
			n = space
		case n == 0:
			// A wide character does not fit in one column.
			l[0], n = cell{"?", l[0].style, 1}, 1
		}
		rows = append(rows, slices.Concat(prefix, l[:n]).trimmed().styled())
		for l = l[n:]; len(l) > 0 && l[0].text == " "; {
			l = l[1:]
		}
		if len(l) == 0 {
			return rows
		}
	}
}

func (l Line) trimmed() Line {
	for len(l) > 0 && l[len(l)-1].text == " " {
		l = l[:len(l)-1]
	}
	return l
}

// Plain returns the line without its colours.
func (l Line) Plain() string {
	var b strings.Builder
	for _, c := range l {
		b.WriteString(c.text)
	}
	return b.String()
}

func (l Line) styled() string {
	var b strings.Builder
	style := ""
	for _, c := range l {
		if c.style != style {
			if style != "" {
				b.WriteString(reset)
			}
			style = c.style
			b.WriteString(style)
		}
		b.WriteString(c.text)
	}
	if style != "" {
		b.WriteString(reset)
	}
	return b.String()
}
