package front

import (
	"net/http"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/fault"
)

// applyFaults changes a call and its request as the scene's faults say. It waits
// while the request is delayed, and reports false if the sender gave up meanwhile.
func (f *Front) applyFaults(call *Call, r *http.Request) bool {
	effect := f.site.Faults.Meet(fault.Request{Summary: call.Summary, Recorded: call.Caller != backend.Caller{}, LacksID: call.LacksID})
	for _, gate := range effect.Gates {
		if !f.site.Delay(call.Caller, gate, r.Context().Done()) {
			f.report(*call, backend.Refused, "delayed, and never arrived")
			return false
		}
	}
	for _, header := range effect.Ignored {
		r.Header.Del(header)
	}
	if effect.Status != 0 {
		call.ReadOnly = true
		call.Serve = call.Refuse(effect.Status, strings.ReplaceAll(http.StatusText(effect.Status), " ", ""), effect.Message)
	}
	call.lost = effect.Lost
	return true
}

// hangUp ends the handler, and has net/http close the connection with no answer.
func hangUp() { panic(http.ErrAbortHandler) }
