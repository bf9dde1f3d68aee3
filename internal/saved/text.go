// Package saved reads files as editors and shells really save them, and names
// the faults in them that cannot be seen.
package saved

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader drops a byte-order mark, and undoes the UTF-16 that PowerShell and
// Notepad may save. Anything else passes unchanged.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// UTF8 is Reader for a file that is in memory.
func UTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // What is not UTF-16 becomes U+FFFD.
	return text
}

// Text is UTF8 with LF for each CRLF and CR.
func Text(data []byte) []byte {
	return bytes.ReplaceAll(withoutCRLF(UTF8(data)), []byte("\r"), []byte("\n"))
}

// TextOrBinary returns text as UTF-8 with LF for each CRLF, and anything else as it is.
func TextOrBinary(data []byte) []byte {
	text := UTF8(data)
	if !utf8.Valid(data) && (bytes.ContainsRune(text, utf8.RuneError) || bytes.ContainsRune(text, 0)) {
		return data
	}
	return withoutCRLF(text)
}

func withoutCRLF(text []byte) []byte {
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}
