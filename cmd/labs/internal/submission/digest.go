package submission

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/statelabs/statelabs/labs"
)

// longWork is the number of actions, apart from answers, from which two people
// are not expected to do exactly the same by chance.
const longWork = 20

// Digest identifies the actions, whoever claims them and whatever else they
// claim. It is empty if there are none.
func (s Submission) Digest() string {
	work := map[string][]labs.Action{}
	for _, a := range s.Scenes {
		if !Attempted(a) {
			continue
		}
		actions := slices.Clone(a.Actions)
		for i := range actions {
			actions[i].Exit, actions[i].Option = nil, 0
		}
		work[a.Scene] = actions
	}
	if len(work) == 0 {
		return ""
	}
	return hash([]any{s.Lab, s.Target, work})
}

// Origin tells apart submissions that have the same Digest by chance. It is made
// from the attempts' random IDs, so a copy has the same one. It is empty for
// work that is too long to match by chance, and for older files with no IDs.
func (s Submission) Origin() string {
	ids, length := map[string]string{}, 0
	for _, a := range s.Scenes {
		if a.ID != "" && Attempted(a) {
			ids[a.Scene] = a.ID
		}
		for _, action := range a.Actions {
			if !action.OnlyWaits() && action.Answer == "" {
				length++
			}
		}
	}
	if len(ids) == 0 || length >= longWork {
		return ""
	}
	return hash(ids)
}

func hash(value any) string {
	sum := sha256.Sum256([]byte(line(value)))
	return hex.EncodeToString(sum[:12])
}
