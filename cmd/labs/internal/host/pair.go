package host

import (
	"errors"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
)

// A pair play in the world of the one who invited, who has terminal A. The
// functions in this file need h.mu.

var errPaired = errors.New("you are already in a pair; leave it first")

// invite makes the code that lets one other learner come to this one's desk.
func (l *learner) invite() error {
	switch d := l.at(); {
	case d == nil || d.ending:
		return errors.New("your lab is not running; join your partner's instead")
	case d.guest != nil:
		return errPaired
	case d.invitation == "":
		d.invitation = class.NewCode()
	}
	return nil
}

// accept moves a learner to the desk that has an invitation, and frees their own.
func (h *Host) accept(l *learner, text string) error {
	if d := l.at(); d != nil && d.guest != nil {
		return errPaired
	}
	code, ok := class.ParseCode(text)
	for d := range h.desks {
		switch {
		case !ok || d.invitation != code:
			continue
		case d.owner == l:
			return errors.New("that is your own code; give it to your partner")
		case l.desk != nil:
			l.desk.end()
		}
		h.pairs++
		d.guest, d.pair, d.invitation, l.guestAt, l.parked = l, h.pairs, "", d, ""
		h.note(l, d.owner)
		h.note(d.owner, l)
		return nil
	}
	return errors.New("nobody has that code; check it with your partner")
}

// part ends the desk's pair or invitation, if it has one.
func (d *desk) part() {
	if d.guest != nil {
		d.guest.guestAt = nil
	}
	d.guest, d.pair, d.invitation = nil, 0, ""
}
