package terminal

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/internal/text"
)

// Plain turns terminal output into text: no escape sequences, no control
// characters but newline and tab, and only the last draft of a redrawn line.
func Plain(output []byte) string {
	lines := strings.Split(ansi.Strip(strings.ToValidUTF8(string(output), "\uFFFD")), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		line = line[strings.LastIndexByte(line, '\r')+1:]
		lines[i] = text.DropUnsafe(line)
	}
	return strings.Join(lines, "\n")
}

// Flatten turns a diagnostic into one line, without the box round it.
func Flatten(output string) string {
	words := strings.FieldsFunc(Plain([]byte(output)), func(r rune) bool {
		return unicode.IsSpace(r) || r == '│' || r == '╷' || r == '╵'
	})
	return strings.Join(words, " ")
}
