package terminal

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// Display follows the modes that programs ask of a terminal's screen.
type Display struct {
	alternate, keypad, paste bool
	// tail is the last of the output, in case a request is split between writes.
	tail []byte
}

var modeRequest = regexp.MustCompile(`\x1b\[\?(1|47|1047|1049|2004)([hl])`)

// Take reads more of the terminal's output.
func (d *Display) Take(output []byte) {
	const longest = len("\x1b[?1049h")
	for _, part := range [][]byte{append(d.tail, output[:min(len(output), longest)]...), output} {
		for _, request := range modeRequest.FindAllSubmatch(part, -1) {
			switch on := request[2][0] == 'h'; string(request[1]) {
			case "1":
				d.keypad = on
			case "2004":
				d.paste = on
			default:
				d.alternate = on
			}
		}
	}
	d.tail = append(d.tail, output[max(0, len(output)-longest):]...)
	d.tail = d.tail[max(0, len(d.tail)-longest):]
}

// FullScreen reports whether a program has taken over the screen. Some, such
// as top, stay off the alternate screen, and ask only for the keypad. A line
// editor that asks for the keypad also asks for bracketed paste.
func (d *Display) FullScreen() bool { return d.alternate || d.keypad && !d.paste }

// EditedLine returns the line that a line editor shows after its prompt. before
// is the output up to the line's first key, and since is the output from then on.
func EditedLine(before, since []byte, cols int) (line string, found bool) {
	const rows = 100
	// The emulator panics on some sequences that no line editor sends.
	defer func() { _ = recover() }()
	screen := vt.NewEmulator(cols, rows)
	// Nobody reads its replies to queries, and it would wait for that.
	if replies, ok := screen.InputPipe().(io.Closer); ok {
		_ = replies.Close()
	}
	text := func() []string {
		all := strings.Split(screen.String(), "\n")
		for i, row := range all {
			all[i] = row + strings.Repeat(" ", max(0, cols-ansi.StringWidth(row)))
		}
		return all
	}
	_, _ = screen.Write(before[bytes.LastIndexByte(before, '\n')+1:])
	cursor := screen.CursorPosition()
	prompt := ansi.Truncate(text()[cursor.Y], cursor.X, "")
	_, _ = screen.Write(since)
	shown := text()
	for y, row := range slices.Backward(shown[:screen.CursorPosition().Y+1]) {
		if strings.HasPrefix(row, prompt) {
			return strings.TrimRight(strings.Join(shown[y:], "")[len(prompt):], " "), true
		}
	}
	return "", false
}
