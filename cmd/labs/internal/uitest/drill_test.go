package uitest_test

import (
	"os"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/uitest"
)

func runDrill(t *testing.T, flags ...string) *uitest.Player {
	t.Helper()
	newLearner(t)
	p := uitest.Start(t, uitest.Options{
		Binary: os.Getenv(binaryVariable), Args: append([]string{"run", "testdata/drill"}, flags...), Cols: 80, Rows: 24,
	})
	p.Trust()
	return p
}

func diagnose(t *testing.T, p *uitest.Player, option int) {
	t.Helper()
	p.See(lesson, "Answer, then repair ^O l", "You get one answer")
	// A drill shuffles its options.
	shown := p.Read(lesson, `(\d)\. `+[]string{"A live run", "A dead run"}[option-1])
	p.Choose("What holds it?", int(shown[0]-'0'))
	p.See(screen, "Is this your one answer?")
	p.Type("y")
}

// blindRepair diagnoses, and returns the screen, having tried every way to peek.
func blindRepair(t *testing.T, p *uitest.Player, option int) string {
	t.Helper()
	diagnose(t, p, option)
	p.See(lesson, "Diagnose: marked at the end", "The ticket is closed", "Nobody can deploy")
	for key, name := range map[string]string{"t": "Timeline", "w": "Cloud and state", "i": "Paste the lock ID", "x": "Hide the lock line"} {
		p.Menu(key)
		p.See(footer, name+"” is not available")
	}
	p.See(header, "0/3 points")
	never(t, p, "LOCK", "─ Cloud", "✓", "✗", "exist", "Look for", "CI was busy")
	return p.View().Text(lesson)
}

func TestABlindSceneTellsAllOnlyWhenItIsOver(t *testing.T) {
	p := runDrill(t, "--scene", "blind")
	wrong := blindRepair(t, p, 2)
	p.Run(a, "touch closed")
	p.See(lesson, "2 of 3 points", "✗ Diagnose: 0/1", "✗ You said: A dead run", "Its pid exists", "Right answer: A live run", "Look for the process")
	p.See(lockLine, "LOCK HELD by ci")

	p = runDrill(t, "--scene", "blind")
	if right := blindRepair(t, p, 1); right != wrong {
		t.Errorf("a right answer shows:\n%s\nand a wrong one:\n%s", right, wrong)
	}
	p.Run(a, "curl -sX DELETE $STATE_URL.tflock")
	p.See(lesson, "You unlocked a live run", "1 of 3 points", "✓ You said: A live run")
	p.See(header, "1/3 points")
	p.Resize(160, 60)
	p.See(lesson, "○ Repair: 0/2", "CI was busy", "Before you came", "-var slow=true", "What happened then", "curl -sX DELETE")
	p.Menu("t")
	p.See(screen, "the scene begins")
}

func TestAQuestionWithOneAnswer(t *testing.T) {
	p := runDrill(t, "--scene", "sighted")
	diagnose(t, p, 2)
	p.See(lesson, "Step missed")
	never(t, p, "Try again")
	p.Next("Right answer: A live run")
	p.See(lesson, "✗ Diagnose: missed")

	p = runDrill(t, "--seed", "2")
	p.See(header, "Ticket 2")
	p.Run(a, "touch closed")
	p.Next("Not answered in time")
	p.Next("Scene complete", "2 of 3 points")
	p.See(screen, "1 step missed", "Drawn with seed 2")
}
