package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"unicode"
)

// The verbs of a scenario. The first three are GitHub's events.
const (
	push        = "push"
	pullRequest = "pull_request"
	dispatch    = "workflow_dispatch"
	verbLaptop  = "laptop"
	verbShell   = "shell"
	verbApprove = "approve"
	verbReject  = "reject"
	verbCancel  = "cancel"
	verbKill    = "kill"
	verbWait    = "wait"
)

const maxLines = 100

// event is a line of a scenario.
type event struct {
	name, folder string
	// called replaces the name in what is printed, for a service that has another word for it.
	called string
	line   int
	inputs map[string]string
	// script is for laptop and shell, and run for the verbs that name one.
	script string
	run    int
	// reviewedLater is set on a run that a later line approves or rejects.
	reviewedLater bool
}

func (e event) String() string { return cmp.Or(e.called, e.name) + " " + e.folder }

// parseScenario reads a scenario's lines, and adds the inputs to each manual run.
func parseScenario(path, text string, inputs map[string]string) ([]event, error) {
	var events []event
	// runs has the index of each event that starts one.
	var runs []int
	manual := false
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		verb, rest := cutWord(line)
		folder, more := cutWord(rest)
		e := event{name: verb, folder: folder, line: i + 1}
		var err error
		switch {
		case len(events) == maxLines:
			err = fmt.Errorf("the limit is %d lines; remove some", maxLines)
		case (verb == push || verb == pullRequest) && folder != "" && more == "":
			runs = append(runs, len(events))
		case verb == dispatch && folder != "":
			runs, manual = append(runs, len(events)), true
			if e.inputs, err = parseInputs([]string{more}); err == nil {
				maps.Copy(e.inputs, inputs)
			}
		case verb == verbLaptop && more != "":
			runs, e.script = append(runs, len(events)), more
		case verb == verbShell && rest != "":
			e.folder, e.script = "", rest
		case verb == verbKill || verb == verbCancel || verb == verbApprove || verb == verbReject:
			if e.run, err = strconv.Atoi(rest); err != nil || e.run < 1 || e.run > len(runs) {
				err = fmt.Errorf("give %s the number of an earlier run", verb)
			} else if verb == verbApprove || verb == verbReject {
				events[runs[e.run-1]].reviewedLater = true
			}
		case verb != verbWait || rest != "":
			err = errors.New("write push FOLDER, pull_request FOLDER, workflow_dispatch FOLDER [INPUT=VALUE], laptop FOLDER LINE, shell LINE, " +
				"approve RUN, reject RUN, cancel RUN, kill RUN or wait")
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		events = append(events, e)
	}
	if len(inputs) > 0 && !manual {
		return nil, fmt.Errorf("%s starts no manual run; leave the inputs out", path)
	}
	return events, nil
}

// cutWord splits text at its first run of spaces, of any kind.
func cutWord(text string) (word, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func parseInputs(pairs []string) (map[string]string, error) {
	inputs := map[string]string{}
	for _, pair := range pairs {
		if name, text, ok := strings.Cut(pair, "="); ok && name != "" {
			inputs[strings.ToLower(name)] = text
		} else if pair != "" {
			return nil, fmt.Errorf("%.40q is not INPUT=VALUE", pair)
		}
	}
	return inputs, nil
}
