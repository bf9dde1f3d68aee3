// Package text prepares text for people to read: it filters control
// characters, wraps words and counts nouns.
package text

import (
	"strings"
	"unicode"
)

// Unsafe reports whether a character can drive a terminal, reorder the text
// around it or make XML invalid. Newline and tab are safe.
func Unsafe(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
}

// DropUnsafe removes unsafe characters, which include the CR of a CRLF.
func DropUnsafe(s string) string {
	return strings.Map(func(r rune) rune {
		if Unsafe(r) {
			return -1
		}
		return r
	}, s)
}

// ShowUnsafe replaces each unsafe character with a visible one, such as ␛, for
// text that is evidence. A CRLF becomes a newline.
func ShowUnsafe(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !Unsafe(r):
			return r
		case r < ' ':
			return '␀' + r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

var toSpace = strings.NewReplacer("\n", " ", "\t", " ")

// OneLine is DropUnsafe with a space for each newline and tab.
func OneLine(s string) string { return toSpace.Replace(DropUnsafe(s)) }
