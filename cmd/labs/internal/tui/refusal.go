package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A lock error is taller than a pane of an 80x24 screen, and its heading and ID
// come first. So the pane leaves out its blank rows and its closing advice, and
// then as much as it must of the backend's message and of the last fields. Scrolling back shows it whole.

const (
	refusalHeading = "Error acquiring the state lock"
	// refusalRows is more than a lock error takes in the narrowest pane.
	refusalRows = 60
	// leastRefusalRows holds the heading, "Lock Info:" and an ID that wraps.
	leastRefusalRows = 4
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

// refusalEnd finds the last word of a lock error's advice.
func refusalEnd(rows []row) int { return lastRow(rows, "recommended") }

// cutsRefusal reports whether the rows may have the end of a lock error and not its heading.
func cutsRefusal(rows []row) bool {
	end := refusalEnd(rows)
	return end >= 0 && lastRow(rows, refusalHeading) < 0
}

// foldRefusal fits the last lock error, and all that follows it, into a height.
// It returns nil if there is no such error, or not even its ID would fit.
func foldRefusal(rows []row, height int, l *look) []row {
	start, advice, end := lastRow(rows, refusalHeading), lastRow(rows, " acquires a state"), refusalEnd(rows)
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
	if room < leastRefusalRows {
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
