package pg

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

// session is one connection, followed message by message.
type session struct {
	relay  *relay
	caller backend.Caller
	pid    uint32
	over   chan struct{}

	mu sync.Mutex
	// summary is the latest query's line in the timeline, if it deserves one.
	summary string
	// answers holds the true and false columns of its result.
	answers []string
	// locked is set once it has had a lock.
	locked bool
	// sessionEnded is closed when any session ends after that query was sent.
	sessionEnded <-chan struct{}
}

var lockCall = regexp.MustCompile(`pg_(\w*advisory\w*|terminate_backend)\([^()]{0,40}\)`)

// summarise returns a query's line in the timeline. Of Terraform's queries, only those about
// the lock and the state have one. Anyone else's are quoted.
func summarise(query string, terraform bool) string {
	switch calls := lockCall.FindAllString(query, 3); {
	case calls != nil:
		return "SELECT " + strings.Join(calls, ", ")
	case !terraform:
		query, _, _ = strings.Cut(query, "\x00")
		return fmt.Sprintf("%.200s", strings.Join(strings.Fields(query), " "))
	case !strings.Contains(query, "states"):
	case strings.HasPrefix(query, "INSERT"):
		return "INSERT INTO states"
	case strings.HasPrefix(query, "DELETE"):
		return "DELETE FROM states"
	case strings.HasPrefix(query, "SELECT data"):
		return "SELECT data FROM states"
	}
	return ""
}

// sent is given each message from the client, and notes the queries: Query (Q) and Parse (P).
func (s *session) sent(kind byte, body []byte) {
	if kind == 'P' { // Parse has a name before the query
		_, body, _ = bytes.Cut(body, []byte{0})
	} else if kind != 'Q' {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summary, s.answers, s.sessionEnded = summarise(string(body), s.caller.Command != ""), nil, s.relay.nextEnd()
}

// received is given each message from the server. It runs before the client gets the message,
// so that the watch never knows less than a client does.
func (s *session) received(kind byte, body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch kind {
	case 'K': // BackendKeyData, which has the pid
		if len(body) >= 4 {
			s.relay.mu.Lock()
			s.pid = binary.BigEndian.Uint32(body)
			s.relay.sessions[s.pid] = s
			s.relay.mu.Unlock()
		}
	case 'D': // DataRow
		var row pgproto3.DataRow
		if len(s.answers) < 3 && lockCall.MatchString(s.summary) && row.Decode(body) == nil {
			for _, value := range row.Values {
				if word, ok := map[string]string{"t": "true", "f": "false"}[string(value)]; ok {
					s.answers = append(s.answers, word)
				}
			}
		}
	case 'E': // ErrorResponse
		var failure pgproto3.ErrorResponse
		if failure.Decode(body) == nil && (s.summary != "" || failure.Severity == "FATAL") {
			s.relay.site.Report(backend.Event{Kind: backend.Refused, Caller: s.caller, Request: s.summary, Outcome: failure.Message})
		}
		s.summary = ""
	case 'C': // CommandComplete
		s.completed()
	case 'Z': // ReadyForQuery
		// The end of a transaction, when others can first see its writes.
		s.relay.watch.Forget()
	}
}

func (s *session) completed() {
	summary, outcome := s.summary, strings.Join(s.answers, ", ")
	if s.summary = ""; summary == "" {
		return
	}
	e := backend.Event{Kind: backend.Served, Caller: s.caller, Request: summary, Outcome: outcome}
	if strings.HasPrefix(outcome, "false") {
		e.Kind = backend.Refused
	}
	s.relay.site.Report(e)
	if strings.Contains(summary, "advisory_lock") && e.Kind == backend.Served && !s.locked {
		// A learner may type the pid of a lock's holder, to end it.
		s.locked = true
		s.relay.site.Mint(strconv.Itoa(int(s.pid)))
	}
	if strings.Contains(summary, "terminate") && strings.Contains(outcome, "true") {
		// The call only sends a signal, and returns before the lock has gone.
		select {
		case <-s.sessionEnded:
		case <-time.After(readLimit):
		}
	}
	if strings.Contains(summary, "advisory") {
		s.relay.watch.Change(s.caller, func() {})
	}
}
