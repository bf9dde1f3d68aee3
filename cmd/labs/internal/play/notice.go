package play

import "slices"

// maxNotices is how many of the latest notices a View has.
const maxNotices = 20

// Notice is something to tell the learner once.
type Notice struct {
	// Number counts from 1, so that a screen knows which it has shown.
	Number int        `json:"number"`
	Code   NoticeCode `json:"code"`
	Detail string     `json:"detail"`
}

// NoticeCode says what a Notice is about.
type NoticeCode string

// The kinds of notice.
const (
	// ProgressFile says what became of a damaged or restarted file.
	ProgressFile NoticeCode = "progress_file"
	NotSaved     NoticeCode = "not_saved"
	NotRecorded  NoticeCode = "not_recorded"
	OthersUnread NoticeCode = "others_unread"
	ClassRefused NoticeCode = "class_refused"
	HandUnseen   NoticeCode = "hand_unseen"
	DemoFailed   NoticeCode = "demo_failed"
)

// String makes the sentence.
func (n Notice) String() string {
	switch n.Code {
	case NotSaved:
		return "Progress was not saved: " + n.Detail
	case OthersUnread:
		return "Your runs on other backends could not be read: " + n.Detail
	case ClassRefused:
		return "The class's board refused: " + n.Detail + ". The lab goes on, and your work is saved here."
	case HandUnseen:
		return "The board will not show your hand until it is back. Raise a real one too."
	case DemoFailed:
		return "The demo could not do that: " + n.Detail
	default:
		return n.Detail
	}
}

func (p *Play) notify(code NoticeCode, detail string) {
	n := Notice{Number: 1, Code: code, Detail: detail}
	if len(p.notices) > 0 {
		n.Number += p.notices[len(p.notices)-1].Number
	}
	p.notices = append(slices.Clone(p.notices[max(0, len(p.notices)-maxNotices+1):]), n)
}
