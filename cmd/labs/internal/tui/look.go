package tui

import (
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/statelabs/statelabs/content"
	texts "github.com/statelabs/statelabs/internal/text"
)

// look holds the styles of one theme. Colour never carries meaning alone: each
// state also has its own mark or word.
type look struct {
	theme content.Theme

	text, strong, faint, line     lipgloss.Style
	accent, good, warn, bad, code lipgloss.Style
	// panes has each pane's own colour, for its title and its name elsewhere.
	panes [3]lipgloss.Style

	rendered map[passage][]string
}

type passage struct {
	markdown string
	width    int
}

// guessTheme is the theme until the terminal says what its background is.
func guessTheme(getenv func(string) string) content.Theme {
	colours := getenv("COLORFGBG")
	switch {
	case getenv("NO_COLOR") != "":
		return content.Plain
	case strings.HasSuffix(colours, ";15") || strings.HasSuffix(colours, ";7"):
		return content.Light
	default:
		return content.Dark
	}
}

func newLook(theme content.Theme) *look {
	colour := func(light, dark string) lipgloss.Style {
		switch theme {
		case content.Plain:
			return lipgloss.NewStyle()
		case content.Light:
			return lipgloss.NewStyle().Foreground(lipgloss.Color(light))
		default:
			return lipgloss.NewStyle().Foreground(lipgloss.Color(dark))
		}
	}
	accent := colour("55", "141").Bold(true)
	return &look{
		theme:  theme,
		strong: lipgloss.NewStyle().Bold(true),
		faint:  colour("241", "246"),
		line:   colour("249", "240"),
		accent: accent,
		good:   colour("28", "78"),
		warn:   colour("130", "214"),
		bad:    colour("160", "203"),
		code:   colour("24", "117"),
		panes:  [3]lipgloss.Style{colour("25", "75").Bold(true), colour("126", "212").Bold(true), accent},

		rendered: map[passage][]string{},
	}
}

// forBackground returns the look for a dark or a light background.
func (l *look) forBackground(dark bool) *look {
	switch {
	case l.theme == content.Plain:
		return l
	case dark:
		return newLook(content.Dark)
	default:
		return newLook(content.Light)
	}
}

// markdown renders a passage once for each width, and keeps it for later frames.
func (l *look) markdown(text string, width int) []string {
	const maxPassages = 256
	if strings.TrimSpace(text) == "" {
		return nil
	}
	key := passage{text, width}
	if lines, ok := l.rendered[key]; ok {
		return lines
	}
	lines := texts.Wrap(texts.OneLine(text), width)
	if out, err := content.Render(text, width, l.theme); err == nil {
		lines = strings.Split(strings.Trim(out, "\n"), "\n")
	}
	if len(l.rendered) >= maxPassages {
		clear(l.rendered)
	}
	l.rendered[key] = lines
	return lines
}

// inline styles a line of an author's text. Backticks set off code.
func (l *look) inline(text string, style lipgloss.Style) string {
	text = texts.OneLine(text)
	if l.theme == content.Plain || strings.Count(text, "`")%2 == 1 {
		return style.Render(text)
	}
	var styled strings.Builder
	for i, part := range strings.Split(text, "`") {
		if i%2 == 1 {
			styled.WriteString(l.code.Render(part))
		} else {
			styled.WriteString(style.Render(part))
		}
	}
	return styled.String()
}

// moreAbove returns the sign that text has scrolled off the top, or "".
func (l *look) moreAbove(s scroll) string {
	if s.top == 0 {
		return ""
	}
	return l.faint.Render("↑ more")
}

// moreBelow returns the sign that there is text to scroll down to, or "".
func (l *look) moreBelow(s scroll) string {
	if s.below() == 0 {
		return ""
	}
	return l.accent.Render("↓ more")
}

// badge draws a word in reverse, which reads the same without colour.
func badge(style lipgloss.Style, word string) string {
	return style.Bold(true).Reverse(true).Render(" " + word + " ")
}

// rule draws a line with a label at each end. If both do not fit, it drops the right one.
func rule(style lipgloss.Style, stroke, left, right string, width int) string {
	if right != "" {
		right = " " + right + " " + style.Render(stroke)
	}
	gap := width - lipgloss.Width(left) - lipgloss.Width(right)
	if gap < 0 {
		right, gap = "", width-lipgloss.Width(left)
	}
	return fit(left+style.Render(strings.Repeat(stroke, max(0, gap)))+right, width)
}
