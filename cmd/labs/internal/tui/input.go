package tui

import (
	"slices"
	"strings"

	texts "github.com/statelabs/statelabs/internal/text"

	tea "charm.land/bubbletea/v2"
)

// maxAnswer is the longest typed answer, in characters.
const maxAnswer = 500

// input is the one-line box for a typed answer.
type input struct {
	text   []rune
	cursor int
}

// insert adds text at the cursor, and reports whether it fitted.
func (in *input) insert(text string) bool {
	if len(text) > 4*maxAnswer {
		return false
	}
	runes := []rune(texts.OneLine(text))
	if len(in.text)+len(runes) > maxAnswer {
		return false
	}
	in.text = slices.Insert(in.text, in.cursor, runes...)
	in.cursor += len(runes)
	return true
}

// edit applies the shell's usual editing keys.
func (in *input) edit(key tea.KeyPressMsg) {
	switch key.Keystroke() {
	case "left", "ctrl+b":
		in.cursor = max(0, in.cursor-1)
	case "right", "ctrl+f":
		in.cursor = min(len(in.text), in.cursor+1)
	case "home", "ctrl+a":
		in.cursor = 0
	case "end", "ctrl+e":
		in.cursor = len(in.text)
	case "backspace", "shift+backspace", "ctrl+h":
		in.cut(in.cursor-1, in.cursor)
	case "delete", "ctrl+d":
		in.cut(in.cursor, in.cursor+1)
	case "ctrl+u":
		in.cut(0, in.cursor)
	case "ctrl+k":
		in.cut(in.cursor, len(in.text))
	case "ctrl+w":
		before := strings.TrimRight(string(in.text[:in.cursor]), " ")
		in.cut(len([]rune(before[:strings.LastIndex(before, " ")+1])), in.cursor)
	}
}

func (in *input) cut(from, to int) {
	from, to = max(from, 0), min(to, len(in.text))
	in.text, in.cursor = slices.Delete(in.text, from, to), from
}
