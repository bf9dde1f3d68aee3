package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A lock error is taller than a pane of an 80x24 screen, and its heading and ID
// would scroll out of view. So the pane shortens it. Blank rows and the closing
// advice go first, then the backend's message, then the last fields of the Lock
// Info. Scrolling back shows the whole error.

const (
	lockErrorHeading = "Error acquiring the state lock"
	// lockErrorRows is more than a lock error takes in the narrowest pane.
	lockErrorRows = 60
	// minLockErrorRows holds the heading, "Lock Info:" and an ID that wraps.
	minLockErrorRows = 4
)

// row is a row of a terminal.
type row struct {
	number int
	styled string
}

func rowsOf(lines []string, first int) []row {
	rows := make([]row, len(lines))
	for i, line := range lines {
		rows[i] = row{first + i, line}
	}
	return rows
}

// words returns the row's text, without the border of an error.
func (r row) words() string { return strings.Trim(ansi.Strip(r.styled), " │╷╵") }

// lastRow returns the index of the last row that has some text, or -1.
func lastRow(rows []row, text string) int {
	for i, r := range slices.Backward(rows) {
		if strings.Contains(r.styled, text) {
			return i
		}
	}
	return -1
}

// lockErrorEnd finds the last word of a lock error's advice.
func lockErrorEnd(rows []row) int { return lastRow(rows, "recommended") }

// cutsLockError reports whether the rows may have the end of a lock error and not its heading.
func cutsLockError(rows []row) bool {
	end := lockErrorEnd(rows)
	return end >= 0 && lastRow(rows, lockErrorHeading) < 0
}

// shortenLockError fits the last lock error, and all that follows it, into a height.
// It returns nil if there is no such error, or not even its ID would fit.
func shortenLockError(rows []row, height int, l *look) []row {
	start, advice, end := lastRow(rows, lockErrorHeading), lastRow(rows, " acquires a state"), lockErrorEnd(rows)
	if start < 0 || advice < start || end < advice {
		return nil
	}
	body := slices.DeleteFunc(slices.Clone(rows[start:advice]), func(r row) bool { return r.words() == "" })
	after := rows[end+1:]
	if len(after) > 1 && after[0].words() == "" {
		after = after[1:]
	}
	info := lastRow(body, "Lock Info:")
	if info < 0 {
		info = len(body)
	}
	room := height - 1 - len(after)
	if room < minLockErrorRows {
		return nil
	}
	if extra := min(len(body)-room, info-1); extra > 0 {
		body = slices.Delete(body, info-extra, info)
	}
	body = body[:min(len(body), room)]
	folded := slices.Concat(body, []row{{rows[advice].number, l.faint.Render("⋯ shortened: ^O u shows it all")}}, after)
	// Rows that are left over show what came before, such as the command.
	before := rows[max(0, start-height+len(folded)):start]
	return slices.Concat(before, folded)
}
