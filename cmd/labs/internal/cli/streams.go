package cli

import (
	"io"
	"os"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/internal/text"
)

const (
	defaultWidth = 80
	// maxTextWidth keeps prose readable in a very wide window.
	maxTextWidth = 100
)

// Streams are a command's standard streams. Results go to Out, and progress
// and errors to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// terminal returns the stream's file if it is a terminal that can move its cursor.
func terminal(stream any) (*os.File, bool) {
	file, ok := stream.(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (s Streams) interactive() bool {
	_, in := terminal(s.In)
	_, out := terminal(s.Out)
	return in && out
}

// canAsk reports whether a question on Err can be seen and answered.
func (s Streams) canAsk() bool {
	_, in := terminal(s.In)
	_, out := terminal(s.Err)
	return in && out
}

func width(w io.Writer) int {
	if file, ok := terminal(w); ok {
		if cols, _, err := term.GetSize(int(file.Fd())); err == nil && cols > 0 {
			return min(cols, maxTextWidth)
		}
	}
	return defaultWidth
}

func coloured(w io.Writer) bool {
	_, ok := terminal(w)
	return ok && os.Getenv("NO_COLOR") == ""
}

// emphasis makes text bold, which reads on any background.
func emphasis(w io.Writer, text string) string {
	if !coloured(w) {
		return text
	}
	return ansi.Style{}.Bold().Styled(text)
}

// theme may ask the terminal for its background colour.
func (s Streams) theme() content.Theme {
	if !coloured(s.Out) {
		return content.Plain
	}
	out, _ := terminal(s.Out)
	if in, ok := terminal(s.In); ok && !lipgloss.HasDarkBackground(in, out) {
		return content.Light
	}
	return content.Dark
}

// printable removes escape sequences and control characters, so that text from a lab cannot control the terminal.
func printable(s string) string { return text.DropUnsafe(ansi.Strip(s)) }
