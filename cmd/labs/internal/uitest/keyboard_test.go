package uitest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/statelabs/statelabs/cmd/labs/internal/uitest"
)

// slowly sends parts as a slow link would: further apart than the 50 ms that
// Bubble Tea waits for the rest of an escape sequence.
func slowly(p *uitest.Player, parts ...string) {
	for _, part := range parts {
		p.Type(part)
		time.Sleep(120 * time.Millisecond)
	}
}

func TestASplitPasteArrivesWhole(t *testing.T) {
	newLearner(t)
	p := run(t, 100, 30)
	hold(t, p)
	p.Focus(b)
	slowly(p, "\x1b[200~terrafo", "rm plan\x1b[2", "01~")
	p.Prompt(b, "terraform plan")
	p.Type(enter)
	p.See(header, " 2/25")
	p.Prompt(b, "")

	// Every byte comes alone. Had the newline been a key, the echo would run.
	slowly(p, strings.Split("\x1b[200~echo ", "")...)
	slowly(p, "\xc3", "\xa9", "\r", "x")
	slowly(p, strings.Split("\x1b[201~", "")...)
	p.Prompt(b, "echo é x")
}

func TestAPasteThatNeverEndsLeavesTheKeyboardWorking(t *testing.T) {
	newLearner(t)
	p := run(t, 100, 30)
	scene(t, p, "Contention")
	p.Prompt(a, "")
	p.Type("\x1b[200~echo lost$((1+1))\x1b[20")
	p.Prompt(a, "echo lost$((1+1))")
	p.Type(enter)
	p.See(a, "lost2")
	p.Prompt(a, "")

	slowly(p, "\x1b[200~echo cut", uitest.CtrlO, "b")
	p.See(screen, "━ B ")
	p.Prompt(a, "echo cut")

	// This is how a mouse report starts, and it would take three bytes of the marker.
	p.Paste("echo \x1b[M")
	p.Type("x")
	p.Prompt(b, "echo [Mx")
}

func TestALoneEscIsStillAKey(t *testing.T) {
	newLearner(t)
	p := run(t, 100, 30)
	scene(t, p, "Contention")
	p.Begin(a, "echo go$((1+1)); od -An -tx1")
	p.See(a, "go2")
	p.Type("\x1b")
	p.See(a, "^[")
	slowly(p, "\x1b", "j")
	p.Type(enter, "\x04")
	p.See(a, "1b 1b 6a 0a")
}

// The keys are as the kitty keyboard protocol gives them: the character, its
// shifted form, the US key in that place, and 5 for Ctrl.
func TestCtrlKeysFollowTheLayout(t *testing.T) {
	for _, layout := range []struct{ name, ctrlO, ctrlC, keys, bytes string }{
		{"Russian", "1097::111;5", "1089::99;5", "1092::97;5 1093::91;5", "01 1b"},
		{"Greek with NumLock", "959::111;133", "968::99;133", "945::97;133", "01"},
		{"Dvorak", "111::115;5", "99::105;5", "120::98;5 97;5 101::100;5", "18 01 05"},
		{"AZERTY", "111;5", "99;5", "97::113;5 97:65:113;6", "01 01"},
	} {
		t.Run(layout.name, func(t *testing.T) {
			newLearner(t)
			p := run(t, 100, 30)
			press := func(keys string) {
				for key := range strings.FieldsSeq(keys) {
					p.Type("\x1b[" + key + "u")
				}
			}
			hold(t, p)
			press(layout.ctrlC)
			p.See(lockLine, "LOCK FREE")

			press(layout.ctrlO)
			p.Type("b")
			p.See(screen, "━ B ")
			p.Begin(b, "echo go$((1+1)); od -An -tx1")
			p.See(b, "go2")
			press(layout.keys)
			p.Type(enter, "\x04")
			p.See(b, layout.bytes+" 0a")
		})
	}
}
