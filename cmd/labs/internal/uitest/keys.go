package uitest

import (
	"fmt"
	"strings"
)

// Keys, as a terminal sends them.
const (
	Enter    = "\r"
	CtrlC    = "\x03"
	CtrlO    = "\x0f"
	CtrlU    = "\x15"
	CtrlZ    = "\x1a"
	ShiftTab = "\x1b[Z"
	Up       = "\x1b[A"
	Down     = "\x1b[B"
	// Esc is in the form that cannot be taken for Alt with the next key.
	Esc = "\x1b[27u"
)

// Type sends keys to whatever has the focus.
func (p *Player) Type(keys ...string) {
	p.t.Helper()
	if _, err := p.tty.WriteString(strings.Join(keys, "")); err != nil {
		p.t.Fatalf("typing %q: %v\n%s", keys, err, p.View())
	}
}

// Paste pastes text from outside labs.
func (p *Player) Paste(text string) { p.t.Helper(); p.Type("\x1b[200~", text, "\x1b[201~") }

// Trust agrees to run a lab from a folder.
func (p *Player) Trust() {
	p.t.Helper()
	p.See(Screen, "Run it? [y/N]")
	p.Type("y", Enter)
}

// Menu presses the menu key and a letter.
func (p *Player) Menu(letter string) { p.t.Helper(); p.Type(CtrlO, letter) }

// Focus moves to A, B or the lesson.
func (p *Player) Focus(part Part) {
	p.t.Helper()
	name := string(part)
	if part == Lesson {
		name = "Lesson"
	}
	p.Menu(strings.ToLower(name[:1]))
	p.Until("the focus in "+name, func(v View) bool { return strings.Contains(v.String(), "━ "+name+" ") })
}

// Prompt waits until a terminal's last line is the shell's prompt, followed by
// typed and nothing else.
func (p *Player) Prompt(in Part, typed string) {
	p.t.Helper()
	p.Until(fmt.Sprintf("%s's prompt with %q on it", in, typed), func(v View) bool {
		return strings.HasSuffix(squeeze(v.Text(in)), squeeze("$"+typed))
	})
}

// Begin starts a command in a terminal, and leaves the focus there.
func (p *Player) Begin(in Part, line string) {
	p.t.Helper()
	p.Focus(in)
	p.Prompt(in, "")
	p.Type(line)
	p.Prompt(in, line)
	p.Type(Enter)
}

// Run runs a command in a terminal, and waits for the next prompt.
func (p *Player) Run(in Part, line string) {
	p.t.Helper()
	if line == "" {
		p.t.Fatal("after an empty line, the next prompt cannot be told from the last")
	}
	p.Begin(in, line)
	p.Prompt(in, "")
}

// Reply answers the program that is asking for a value in a terminal.
func (p *Player) Reply(in Part, text string) {
	p.t.Helper()
	p.Focus(in)
	p.See(in, "Enter a value:")
	p.Type(text, Enter)
}

// ask goes to the lesson once it has a question or a prediction open.
func (p *Player) ask(question string) {
	p.t.Helper()
	p.Focus(Lesson)
	p.See(Footer, "Enter answer")
	p.Focus(Lesson)
	p.See(Lesson, question)
}

// Choose answers a question or a prediction with an option, counted from 1.
func (p *Player) Choose(question string, option int) {
	p.t.Helper()
	p.ask(question)
	p.Type(fmt.Sprint(option), Enter)
}

// Answer types the answer to a question.
func (p *Player) Answer(question string, keys ...string) {
	p.t.Helper()
	p.ask(question)
	p.Type(append(keys, Enter)...)
}

// Next waits for the lesson to show some texts and to offer to go on, and does.
func (p *Player) Next(texts ...string) {
	p.t.Helper()
	p.See(Lesson, texts...)
	p.See(Footer, "next")
	p.Menu("n")
}

// Click presses and releases the left button on a cell.
func (p *Player) Click(x, y int) { p.t.Helper(); p.Type(mouse(0, x, y, 'M'), mouse(0, x, y, 'm')) }

// DoubleClick sends both clicks at once, so that no load can part them.
func (p *Player) DoubleClick(x, y int) {
	p.t.Helper()
	p.Type(strings.Repeat(mouse(0, x, y, 'M')+mouse(0, x, y, 'm'), 2))
}

// Drag moves from one cell to another with the left button down.
func (p *Player) Drag(x, y, toX, toY int) {
	p.t.Helper()
	p.Type(mouse(0, x, y, 'M'), mouse(32, toX, toY, 'M'), mouse(0, toX, toY, 'm'))
}

// WheelUp turns the wheel one notch back over a cell.
func (p *Player) WheelUp(x, y int) { p.t.Helper(); p.Type(mouse(64, x, y, 'M')) }

func mouse(button, x, y int, final rune) string {
	return fmt.Sprintf("\x1b[<%d;%d;%d%c", button, x+1, y+1, final)
}
