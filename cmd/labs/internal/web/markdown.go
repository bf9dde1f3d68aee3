package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/statelabs/statelabs/content"
)

// node is part of a lesson. The page builds elements from these and never parses
// markup, so nothing in a lesson can run.
type node struct {
	// Tag is an HTML element's, or "token" for code with a Class, "listing" for a
	// block of code, or "command". Without one, the node is only Text.
	Tag      string `json:"tag,omitempty"`
	Text     string `json:"text,omitempty"`
	Class    string `json:"class,omitempty"`
	Href     string `json:"href,omitempty"`
	Start    int    `json:"start,omitempty"`
	Terminal string `json:"terminal,omitempty"`
	Children []node `json:"children,omitempty"`
}

// placeholder is the language of a fence that stands for the block with some index.
const placeholder = "labs-block-"

// layOut parses the blocks as one document, since a list may go on round a fence.
func layOut(blocks content.Blocks) []node {
	outline := slices.Clone(blocks)
	for i, b := range outline {
		if b.Kind != content.ProseBlock {
			outline[i] = content.Block{Kind: content.CodeBlock, Language: placeholder + strconv.Itoa(i), Gap: b.Gap, Indent: b.Indent}
		}
	}
	d := document{blocks, []byte(outline.String())}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
	return d.children(parser.Parse(text.NewReader(d.source)))
}

type document struct {
	blocks content.Blocks
	source []byte
}

func (d document) children(parent ast.Node) (all []node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		all = append(all, d.convert(n)...)
	}
	return all
}

func (d document) convert(n ast.Node) []node {
	element := node{Tag: tagOf(n)}
	switch n := n.(type) {
	case *ast.Text:
		return d.words(n)
	case *ast.RawHTML:
		return []node{{Text: string(n.Segments.Value(d.source))}}
	case *ast.AutoLink:
		return []node{link(string(n.URL(d.source)), []node{{Text: string(n.Label(d.source))}})}
	case *ast.Link:
		return []node{link(string(n.Destination), d.children(n))}
	case *ast.FencedCodeBlock:
		language := string(n.Language(d.source))
		index, found := strings.CutPrefix(language, placeholder)
		if i, err := strconv.Atoi(index); found && err == nil && i >= 0 && i < len(d.blocks) {
			return fenced(d.blocks[i])
		}
		return []node{codeListing(language, string(n.Lines().Value(d.source)))}
	case *ast.CodeBlock, *ast.HTMLBlock:
		return []node{codeListing("", string(n.Lines().Value(d.source)))}
	case *ast.List:
		element.Start = n.Start
	}
	if element.Children = d.children(n); element.Tag == "" {
		return element.Children
	}
	return []node{element}
}

func (d document) words(n *ast.Text) []node {
	value := n.Value(d.source)
	if !n.IsRaw() {
		value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
	}
	switch {
	case n.HardLineBreak():
		return []node{{Text: string(value)}, {Tag: "br"}}
	case n.SoftLineBreak():
		return []node{{Text: string(value) + " "}}
	}
	return []node{{Text: string(value)}}
}

func tagOf(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Emphasis:
		return []string{"em", "strong"}[n.Level-1]
	case *ast.List:
		if n.IsOrdered() {
			return "ol"
		}
		return "ul"
	case *east.TableCell:
		if n.Parent().Kind() == east.KindTableHeader {
			return "th"
		}
		return "td"
	}
	return map[ast.NodeKind]string{
		ast.KindParagraph: "p", ast.KindHeading: "h3", ast.KindBlockquote: "blockquote", ast.KindListItem: "li",
		ast.KindCodeSpan: "code", ast.KindThematicBreak: "hr", east.KindStrikethrough: "del",
		east.KindTable: "table", east.KindTableHeader: "tr", east.KindTableRow: "tr",
	}[n.Kind()]
}

// link keeps only the words of one that leads anywhere but to a web page.
func link(target string, words []node) node {
	if u, err := url.Parse(target); err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return node{Tag: "span", Children: words}
	}
	return node{Tag: "a", Href: target, Children: words}
}

func fenced(b content.Block) (all []node) {
	if b.Kind == content.CodeBlock {
		return []node{codeListing(b.Language, b.Text)}
	}
	for _, line := range b.Lines {
		if line.Joined != "" {
			all = append(all, node{Tag: "command", Terminal: b.Terminal, Text: line.Joined, Children: highlight("bash", strings.Join(line.Written, "\n"))})
		}
	}
	return all
}

func codeListing(language, code string) node {
	return node{Tag: "listing", Text: code, Children: highlight(language, strings.TrimRight(code, "\n"))}
}

func highlight(language, code string) []node {
	if language == "hcl" {
		// This lexer knows Terraform's own words.
		language = "terraform"
	}
	lexer := lexers.Get(language)
	if language == "" || lexer == nil {
		return []node{{Text: code}}
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, code)
	if err != nil {
		return []node{{Text: code}}
	}
	var all []node
	for _, token := range tokens {
		all = append(all, node{Tag: "token", Class: tokenClass(token.Type), Text: token.Value})
	}
	return all
}

func tokenClass(t chroma.TokenType) string {
	switch {
	case t.InCategory(chroma.Comment):
		return "comment"
	case t.InCategory(chroma.Keyword):
		return "keyword"
	case t.InSubCategory(chroma.LiteralString):
		return "string"
	case t.InSubCategory(chroma.LiteralNumber):
		return "number"
	case t == chroma.NameAttribute || t == chroma.NameTag || t == chroma.NameVariable:
		return "name"
	}
	return ""
}
