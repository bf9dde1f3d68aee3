package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/statelabs/statelabs/checks"
	texts "github.com/statelabs/statelabs/internal/text"
	"github.com/statelabs/statelabs/labs"
)

// toolless reports whether the lab is about something other than Terraform.
func (m *model) toolless() bool { return m.view.Lab.Tool == labs.NoTool }

func (m *model) lockLine() string {
	p, l := m.scene, m.look
	switch {
	case m.toolless():
		return ""
	case p.World.LockHidden:
		return l.faint.Render(" Lock hidden: here you find out for yourself.")
	case m.lockOff:
		return l.faint.Render(" Lock hidden. Ctrl-O x shows it.")
	case len(p.World.Locks) == 0:
		return ""
	}
	if len(p.World.Locks) > 1 {
		return describeLocks(l, p.World.Locks, m.width)
	}
	lock := p.World.Locks[0]
	lock.State = ""
	return describeLock(l, lock, m.width)
}

// describeLocks names each state that is locked, in as much detail as fits.
func describeLocks(l *look, all checks.Locks, width int) string {
	shown := slices.DeleteFunc(slices.Clone(all), func(lock checks.Lock) bool { return lock.Status == checks.Free })
	if len(shown) == 0 {
		shown = slices.DeleteFunc(slices.Clone(all), func(lock checks.Lock) bool { return !lock.Leftover && !lock.Expired && !lock.Delayed })
	}
	switch len(shown) {
	case 0:
		var names []string
		for _, lock := range all {
			names = append(names, texts.OneLine(lock.State))
		}
		return fit(badge(l.good, "LOCK FREE")+" "+strings.Join(names, ", "), width)
	case 1:
		return describeLock(l, shown[0], width)
	}
	var full, brief []string
	for _, lock := range shown {
		state, parts := lockParts(l, lock)
		full = append(full, state+" "+strings.Join(parts, l.faint.Render(" · ")))
		brief = append(brief, briefLock(l, lock))
	}
	if line := strings.Join(full, "  "); ansi.StringWidth(line) <= width {
		return line
	}
	line := strings.Join(brief, " ")
	for n := len(brief) - 1; n > 0 && ansi.StringWidth(line) > width; n-- {
		line = strings.Join(brief[:n], " ") + fmt.Sprintf(" +%d more", len(brief)-n)
	}
	return fit(line, width)
}

func briefLock(l *look, lock checks.Lock) string {
	name, holder := " "+l.strong.Render(texts.OneLine(lock.State)), lock.Holder
	switch {
	case lock.Status == checks.Orphan:
		return badge(l.bad, "ORPHANED") + name
	case lock.Delayed:
		return badge(l.good, "FREE") + name + " " + l.warn.Render("lock-delay")
	case lock.Expired:
		return badge(l.good, "FREE") + name + " " + l.warn.Render("expired")
	case lock.Status == checks.Free:
		return badge(l.good, "FREE") + name + " " + l.warn.Render("leftover")
	case holderName(l, holder) == "":
		return badge(l.warn, "HELD") + name
	case holder.Activity == checks.Stopped:
		return badge(l.warn, "HELD") + name + " by " + holderName(l, holder) + ", " + holderState(l, holder.Activity)
	}
	return badge(l.warn, "HELD") + name + " by " + holderName(l, holder)
}

func holderName(l *look, holder checks.Holder) string {
	if in, visible := paneNamed(holder.Terminal); visible {
		return l.panes[in].Render(holder.Terminal)
	}
	if holder.Command == "" {
		return ""
	}
	return texts.OneLine(holder.Terminal)
}

// lockParts returns a lock's badge, with its state's name, and what to say of it.
func lockParts(l *look, lock checks.Lock) (state string, parts []string) {
	holder := lock.Holder
	who := holderName(l, holder)
	pid := fmt.Sprintf("pid %d", holder.PID)
	state = badge(l.good, "LOCK FREE")
	switch {
	case lock.Status == checks.Held && who == "":
		state, parts = badge(l.warn, "LOCK HELD"), []string{"not by Terraform"}
	case lock.Status == checks.Held:
		state, parts = badge(l.warn, "LOCK HELD"), []string{"by " + who, pid, holderState(l, holder.Activity)}
	case lock.Status == checks.Orphan && lock.Expires:
		state, parts = badge(l.bad, "LOCK ORPHANED"), []string{"it will expire"}
	case lock.Status == checks.Orphan:
		state, parts = badge(l.bad, "LOCK ORPHANED"), []string{"nothing will release it"}
	case lock.Delayed && lock.Expired:
		parts = []string{l.warn.Render("expired, in its lock-delay")}
	case lock.Delayed:
		parts = []string{l.warn.Render("in its lock-delay")}
	case lock.Expired:
		parts = []string{l.warn.Render("expired")}
	case lock.Leftover:
		parts = []string{l.warn.Render("leftover Lock Info")}
	}
	if lock.Status == checks.Held && lock.Expires && holder.Activity == checks.Stopped {
		parts = append(parts, "it will expire")
	}
	if lock.Status != checks.Held && parts != nil && who != "" {
		parts = append(parts, "from "+who+", "+pid+", "+holderState(l, holder.Activity))
	}
	if lock.State != "" {
		state += " " + l.strong.Render(texts.OneLine(lock.State)) + ":"
	}
	return state, parts
}

func describeLock(l *look, lock checks.Lock, width int) string {
	state, parts := lockParts(l, lock)
	join := func(parts []string) string { return state + " " + strings.Join(parts, l.faint.Render(" · ")) }
	left := join(parts)
	if lock.Status == checks.Orphan && !lock.Expires && len(parts) > 1 && ansi.StringWidth(left+lock.Mechanism)+2 > width {
		// Drop "nothing will release it", which the badge implies, to make room for
		// the mechanism, which tells the learner how to remove the lock.
		left = join(parts[1:])
	}
	return rule(l.text, " ", left, l.faint.Render(texts.OneLine(lock.Mechanism)), width+1)
}

func holderState(l *look, a checks.Activity) string {
	switch a {
	case checks.Stopped:
		return l.bad.Bold(true).Render("stopped")
	case checks.Ended:
		return l.bad.Bold(true).Render("dead")
	case checks.Running:
		return "running"
	default:
		return "running, " + a.String()
	}
}
