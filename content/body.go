package content

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/statelabs/statelabs/internal/prose"
	"github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

var (
	fenceStart = regexp.MustCompile("^([ \t]*)(```+|~~~+)([^`]*)$")
	inlineCode = regexp.MustCompile("`[^`]+`")
)

// ParseBlocks reads Markdown that is not part of a lesson, such as a hint. It
// takes any text. A fence that never closes runs to the end, and one that names
// no known terminal holds code.
func ParseBlocks(markdown string) Blocks {
	var b body
	for line := range strings.Lines(text.DropUnsafe(markdown)) {
		b.add(strings.TrimSuffix(line, "\n"))
	}
	return b.finish()
}

// body turns the lines of one passage into blocks, with its code rewritten for
// the target's tool.
type body struct {
	target labs.Target
	blocks Blocks
	// blanks counts the blank lines since the last block, until the next starts.
	blanks int
	// prose holds the lines since the last fence, from the first that is not blank.
	prose []string
	// fence is the fenced block that is open, if any.
	fence *fence
}

// fence is a fenced block that is being read.
type fence struct {
	Block
	marks string
	code  strings.Builder
	// written and joined are the command so far, and continued is set when its
	// last line ended in a backslash.
	written   []string
	joined    []byte
	continued bool
}

func isBlank(line string) bool { return strings.Trim(line, " \t") == "" }

// namesTerminal reports whether the words after a fence are a language and a terminal.
func namesTerminal(info []string) bool {
	return len(info) == 2 && (info[1] == "A" || info[1] == "B")
}

func rewriteInline(t labs.Target, markdown string) string {
	return prose.ForTool(t.Tool, inlineCode.ReplaceAllStringFunc(markdown, t.Rewrite))
}

func (b *body) add(line string) {
	switch f := b.fence; {
	case f != nil && f.closedBy(line):
		b.closeFence()
	case f != nil && f.Kind == CommandsBlock:
		f.addCommandLine(b.target.Rewrite(strings.TrimPrefix(line, f.Indent)))
	case f != nil:
		f.code.WriteString(b.target.Rewrite(strings.TrimPrefix(line, f.Indent)) + "\n")
	case fenceStart.MatchString(line):
		b.closeProse()
		b.openFence(line)
	case len(b.prose) == 0 && isBlank(line):
		b.blanks++
	default:
		b.prose = append(b.prose, line)
	}
}

func (b *body) finish() Blocks {
	if b.fence != nil {
		b.closeFence()
	}
	b.closeProse()
	return b.blocks
}

func (b *body) emit(block Block) {
	if len(b.blocks) > 0 {
		block.Gap = b.blanks
	}
	b.blocks, b.blanks = append(b.blocks, block), 0
}

// closeProse rewrites the lines together, since inline code may span two of them.
func (b *body) closeProse() {
	if len(b.prose) == 0 {
		return
	}
	end := len(b.prose)
	for isBlank(b.prose[end-1]) {
		end--
	}
	b.emit(Block{Kind: ProseBlock, Text: rewriteInline(b.target, strings.Join(b.prose[:end], "\n"))})
	b.blanks, b.prose = len(b.prose)-end, nil
}

func (b *body) openFence(line string) {
	m := fenceStart.FindStringSubmatch(line)
	f := &fence{Block: Block{Kind: CodeBlock, Indent: m[1]}, marks: m[2]}
	if f.marks != usualFence {
		f.Fence = f.marks
	}
	info := strings.Fields(m[3])
	if len(info) > 0 {
		f.Language = info[0]
	}
	if namesTerminal(info) {
		f.Kind, f.Terminal = CommandsBlock, info[1]
	}
	b.fence = f
}

func (b *body) closeFence() {
	b.fence.endCommand()
	b.fence.Text = b.fence.code.String()
	b.emit(b.fence.Block)
	b.fence = nil
}

func (f *fence) closedBy(line string) bool {
	bare := strings.TrimSpace(line)
	return strings.HasPrefix(bare, f.marks) && strings.Trim(bare, f.marks[:1]) == ""
}

func (f *fence) addCommandLine(line string) {
	bare := strings.TrimSpace(line)
	if f.continued {
		f.joined = bytes.TrimSuffix(f.joined, []byte(`\`))
		// As in the shell, a word continues on the next line unless that is indented.
		if !bytes.HasSuffix(f.joined, []byte(" ")) && !strings.HasPrefix(line, bare) {
			f.joined = append(f.joined, ' ')
		}
	} else {
		f.endCommand()
		line = bare
	}
	f.written, f.joined = append(f.written, line), append(f.joined, bare...)
	backslashes := len(bare) - len(strings.TrimRight(bare, `\`))
	f.continued = backslashes%2 == 1
}

func (f *fence) endCommand() {
	if len(f.written) > 0 {
		f.Lines = append(f.Lines, CommandLine{Written: f.written, Joined: string(bytes.TrimSpace(f.joined))})
	}
	f.written, f.joined = nil, nil
}
