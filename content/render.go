package content

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	glamour "github.com/charmbracelet/glamour/ansi"
	"github.com/muesli/termenv"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	segments "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/statelabs/statelabs/internal/text"
)

// commandLanguage marks a code block whose lines start with a terminal's name.
const commandLanguage = "console"

// maxDepth is past any emphasis that can be seen: in a quote, in a list four deep.
const maxDepth = 12

const bold = "\x1b[1m"

var (
	prompt = regexp.MustCompile(`^[AB]\$ `)
	// marker is what a line may start with: a quotation's bar, indentation, and
	// a list's bullet or a prompt.
	marker = regexp.MustCompile(`^[ │]*(?:• |\d+\. |[AB]\$ )?`)
)

// Render lays Markdown out in lines of at most width columns, with no margin,
// padding or final newline. Each line carries its own colours.
//
// Glamour styles the text, but its wrapping is not used outside tables: it
// breaks at hyphens, which would split -lock-timeout, and does not indent a
// list item's later lines.
func Render(markdown string, width int, theme Theme) (string, error) {
	if width < 1 {
		return "", fmt.Errorf("cannot lay text out in %d columns", width)
	}
	source := []byte(strings.ReplaceAll(text.DropUnsafe(markdown), "\t", "    "))
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(segments.NewReader(source))
	flatten(document, maxDepth)
	joinLines(document, source)

	var blocks []string
	for document.HasChildren() {
		lines, err := renderBlock(document.FirstChild(), source, width, theme)
		if err != nil {
			return "", fmt.Errorf("rendering Markdown: %w", err)
		}
		if block := strings.Trim(strings.Join(lines, "\n"), "\n"); block != "" {
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, "\n\n"), nil
}

// renderBlock moves a top-level block out of its document and lays it out.
func renderBlock(block ast.Node, source []byte, width int, theme Theme) ([]string, error) {
	alone := ast.NewDocument()
	alone.AppendChild(alone, block)

	options := glamour.Options{Styles: theme.styles(), ColorProfile: termenv.ANSI256, InlineTableLinks: true}
	code, isCode := block.(*ast.FencedCodeBlock)
	switch {
	case block.Kind() == tables.KindTable:
		options.WordWrap = width
	case isCode:
		options.Styles.CodeBlock.Theme = theme.highlighter(string(code.Language(source)))
	}
	var styled bytes.Buffer
	r := renderer.NewRenderer(renderer.WithNodeRenderers(util.Prioritized(glamour.NewRenderer(options), 0)))
	if err := r.Render(&styled, source, alone); err != nil {
		return nil, err
	}

	var lines []string
	// Split filters again, since a reference such as &#27; has been decoded by now.
	for _, line := range text.Split(styled.String()) {
		switch {
		case theme == Plain:
			line.Restyle(len(line), "")
		case isCode && prompt.MatchString(line.Plain()):
			line.Restyle(len("A$"), bold)
		}
		hang := ""
		if block.Kind() != ast.KindParagraph {
			hang = hangingIndent(line.Plain())
		}
		lines = append(lines, line.Wrap(width, hang)...)
	}
	return lines, nil
}

// hangingIndent returns what starts the later lines of a wrapped line: blanks
// under its marker, and any quotation's bar.
func hangingIndent(line string) string {
	return strings.Map(func(r rune) rune {
		if r == '│' {
			return r
		}
		return ' '
	}, marker.FindString(line))
}

// flatten puts its content in place of each quote or emphasis that is deeper
// than room, since glamour takes time by the square of the depth.
func flatten(node ast.Node, room int) {
	for child := node.FirstChild(); child != nil; {
		if room > 0 || child.Kind() != ast.KindEmphasis && child.Kind() != ast.KindBlockquote {
			flatten(child, room-1)
			child = child.NextSibling()
			continue
		}
		for child.HasChildren() {
			node.InsertAfter(node, child, child.LastChild())
		}
		emptied := child
		child = child.NextSibling()
		node.RemoveChild(node, emptied)
	}
}

// joinLines turns the line ends inside each paragraph into spaces, which
// glamour does only while wrapping.
func joinLines(node ast.Node, source []byte) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		joinLines(child, source)
	}
	t, ok := node.(*ast.Text)
	if !ok {
		return
	}
	if t.SoftLineBreak() && !t.HardLineBreak() && t.Segment.Stop < len(source) {
		t.SetSoftLineBreak(false)
		source[t.Segment.Stop] = ' '
		t.Segment.Stop++
	}
	if last := t.Segment.Stop - 1; last >= t.Segment.Start && source[last] == '\n' {
		source[last] = ' '
	}
}
