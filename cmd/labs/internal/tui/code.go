package tui

import (
	"fmt"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
	"github.com/statelabs/statelabs/content"
	texts "github.com/statelabs/statelabs/internal/text"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

const codeKey = "e"

// snippet is code that belongs in a file rather than on a prompt.
type snippet struct{ title, text string }

// snippets returns the code that the lesson shows now, the solution's first.
func (m *model) snippets() []snippet {
	p := m.scene
	if p.Phase == play.Complete {
		return codeIn("To remember", p.Ending.Remember.Blocks)
	}
	if p.Step == nil {
		return nil
	}
	var all []snippet
	for _, a := range p.Step.Solution {
		if a.Write != "" {
			all = append(all, snippet{"All of " + a.Write + ", from the solution", a.Text})
		}
	}
	if p.At == 0 {
		all = append(all, codeIn("From the scene", p.Text.Blocks)...)
	}
	all = append(all, codeIn("From the step", p.Step.Text.Blocks)...)
	for i, hint := range p.Step.Hints {
		all = append(all, codeIn(fmt.Sprintf("From hint %d", i+1), content.ParseBlocks(hint))...)
	}
	return all
}

// codeIn returns a passage's blocks of code.
func codeIn(title string, blocks content.Blocks) (found []snippet) {
	for _, b := range blocks {
		if b.Kind == content.CodeBlock && b.Language != "console" {
			found = append(found, snippet{title, b.Text})
		}
	}
	return found
}

func (d *document) pointToCode() {
	d.say("", "Ctrl-O "+codeKey+" to widen or copy.", d.faint)
}

// openCode shows the snippets at the screen's width, one at a time.
func (m *model) openCode() {
	all, at := m.snippets(), 0
	pg := &page{title: "Code", key: codeKey, shortcuts: []shortcut{{"Enter", "copy", ""}}}
	if len(all) > 1 {
		pg.shortcuts = append(pg.shortcuts, shortcut{"←→", "other code", ""})
	}
	pg.write = func(d *document) {
		title := all[at].title
		if len(all) > 1 {
			title += fmt.Sprintf(" (%d of %d)", at+1, len(all))
		}
		d.heading(title, d.accent)
		d.gap()
		d.listing(all[at].text)
	}
	pg.press = func(key string) (tea.Cmd, bool) {
		switch key {
		case "left":
			at, pg.scroll = (at+len(all)-1)%len(all), scroll{}
			return nil, true
		case "right", "tab":
			at, pg.scroll = (at+1)%len(all), scroll{}
			return nil, true
		case "enter":
			m.page = nil
			m.setFocus(m.terminal)
			m.copied, m.message = all[at].text, "Copied. Open the file in an editor, and Ctrl-O v pastes it."
			return tea.SetClipboard(m.copied), true
		}
		return nil, false
	}
	m.page = pg
}

// listing adds code with its indentation, and marks where a line had to break.
func (d *document) listing(code string) {
	for line := range strings.Lines(code) {
		line = strings.TrimRight(texts.OneLine(strings.ReplaceAll(line, "\t", "  ")), " ")
		body := strings.TrimLeft(line, " ")
		indent := strings.Repeat(" ", min(len(line)-len(body), d.width/3))
		if ansi.StringWidth(indent+body) <= d.width {
			d.add(indent + d.code.Render(body))
			continue
		}
		lead := indent
		for _, part := range texts.Wrap(body, d.width-len(indent)-2) {
			d.add(lead + d.code.Render(part))
			lead = indent + d.faint.Render("↪ ")
		}
	}
}
