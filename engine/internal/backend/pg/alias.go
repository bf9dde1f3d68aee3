package pg

import (
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// withApplicationName puts the command's own application_name, which its tag replaced, back in
// its startup message.
func (r *relay) withApplicationName(message []byte, command string) []byte {
	name := r.site.AliasOf(backend.Caller{Command: command}).Application
	var startup pgproto3.StartupMessage
	if name == "" || startup.Decode(message[4:]) != nil {
		return message
	}
	startup.Parameters["application_name"] = name
	if named, err := startup.Encode(nil); err == nil {
		return named
	}
	return message
}
