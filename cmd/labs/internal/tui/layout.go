package tui

import "image"

const (
	minWidth, minHeight = 60, 16
	// errorRows is the height of Terraform's lock error with the prompt under it.
	// approvalRows is that of an approval prompt.
	errorRows, approvalRows = 20, 3
	// The lesson's share of the width is kept between these.
	minLesson, maxLesson = 32, 64
	// The cloud goes under a lesson this large, and otherwise under the terminals.
	roomyWidth, roomyHeight = 48, 36
	// textWidth is the widest that prose gets when it has the whole screen.
	textWidth = 100
)

// layout places the panes. Each has its title on the row above it, and one
// that is hidden by zoom is empty.
type layout struct {
	panes [3]image.Rectangle
	// shell is the size of both shells.
	shell image.Point
	// cloud is empty unless the scene shows it.
	cloud image.Rectangle
}

func (m *model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

func (m *model) layout() layout {
	return newLayout(max(m.width, minWidth), max(m.height, minHeight), m.focus, m.terminal, m.zoomed, m.scene != nil && m.scene.World.ShowCloud)
}

// newLayout leaves the top row to the header, and the last two to the lock
// line and the footer. The cloud's size does not follow what is in it, so that
// an apply never resizes its own shell.
func newLayout(width, height int, focus, active pane, zoomed, cloud bool) layout {
	var l layout
	top, bottom := 2, height-2
	if zoomed {
		l.panes[focus] = image.Rect(0, top, width, bottom)
		l.shell = l.panes[focus].Size()
		return l
	}
	lesson := min(max(width*3/8, minLesson), maxLesson, width*2/5)
	l.panes[paneLesson] = image.Rect(0, top, lesson, bottom)
	switch {
	case !cloud:
	case lesson >= roomyWidth && bottom-top >= roomyHeight:
		l.cloud = image.Rect(0, bottom-(bottom-top)/5, lesson, bottom)
		l.panes[paneLesson].Max.Y = l.cloud.Min.Y - 1
	default:
		l.cloud = image.Rect(lesson+1, bottom-min(max((height-minHeight+1)/3, 1), 6), width, bottom)
		bottom = l.cloud.Min.Y - 1
	}
	rows := bottom - top - 1
	tall := max((rows+1)/2, min(errorRows, rows-approvalRows))
	rowsA := tall
	if active == paneB && rows < 2*errorRows {
		rowsA = rows - tall
	}
	l.panes[paneA] = image.Rect(lesson+1, top, width, top+rowsA)
	l.panes[paneB] = image.Rect(lesson+1, top+rowsA+1, width, bottom)
	l.shell = image.Pt(width-lesson-1, tall)
	if rows >= 2*errorRows {
		l.shell.Y = rows / 2
	}
	return l
}

// paneAt returns the pane that a cell is in, or is the title of.
func (l layout) paneAt(at image.Point) (pane, bool) {
	for i, area := range l.panes {
		if at.In(area) || at.Add(image.Pt(0, 1)).In(area) {
			return pane(i), true
		}
	}
	return 0, false
}

// scroll is a window on some lines. Its sizes are those of the last frame.
type scroll struct{ top, height, total int }

func (s *scroll) overflows() bool { return s.total > s.height }

func (s *scroll) below() int { return max(0, s.total-s.height-s.top) }

func (s *scroll) move(rows int) { s.top = max(0, min(s.top+rows, s.total-s.height)) }

// nextPage goes down a page, and from the last page to the first.
func (s *scroll) nextPage() {
	if s.below() == 0 {
		s.top = 0
	} else {
		s.move(max(1, s.height-2))
	}
}

// show scrolls as little as it can to bring rows into view. If they do not all
// fit, it shows their start.
func (s *scroll) show(rows span) {
	s.top = min(max(s.top, rows.to-s.height), rows.from)
}

func (s *scroll) window(lines []string, height int) []string {
	s.height, s.total = height, len(lines)
	s.move(0)
	return lines[s.top:min(len(lines), s.top+height)]
}
