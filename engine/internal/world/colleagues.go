package world

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/engine/internal/helper"
)

const (
	maxColleagues = 16
	maxAnswer     = 1000
	defineFlag    = "--define"
	defineUsage   = "usage: ask " + defineFlag + " NAME says=TEXT [in=TERMINAL running|prompt|stopped|done|failed=TEXT...]"
)

// colleague is someone whom the learner can ask.
type colleague struct {
	// terminal is where their Terraform commands run, if they have any.
	terminal string
	// says is their answer, unless the state of their newest command has its own.
	says, running, prompt, stopped, done, failed string
}

// parseColleague reads the KEY=TEXT arguments of `ask --define`.
func parseColleague(args []string) (colleague, error) {
	var c colleague
	fields := map[string]*string{
		"in": &c.terminal, "says": &c.says,
		"running": &c.running, "prompt": &c.prompt, "stopped": &c.stopped, "done": &c.done, "failed": &c.failed,
	}
	for _, arg := range args {
		key, text, ok := strings.Cut(arg, "=")
		switch {
		case !ok || fields[key] == nil:
			return c, fmt.Errorf("%.40q is not one of its settings\n%s", arg, defineUsage)
		case utf8.RuneCountInString(text) > maxAnswer:
			return c, fmt.Errorf("%s is over the limit of %d characters; shorten it", key, maxAnswer)
		}
		*fields[key] = strings.Join(strings.Fields(text), " ")
	}
	switch {
	case c.says == "":
		return c, errors.New("a colleague needs says=TEXT, for when no other answer applies")
	case c.terminal == "" && c.running+c.prompt+c.stopped+c.done+c.failed != "":
		return c, errors.New("an answer about a run needs in=TERMINAL, to say whose run it is")
	}
	return c, nil
}

// answer returns what they say, given all the world's commands.
func (c colleague) answer(commands []checks.Command) string {
	for _, run := range slices.Backward(commands) {
		switch {
		case run.Terminal != c.terminal:
		case run.Activity == checks.AtPrompt:
			return cmp.Or(c.prompt, c.says)
		case run.Activity == checks.Stopped:
			return cmp.Or(c.stopped, c.says)
		case run.Activity != checks.Ended:
			return cmp.Or(c.running, c.says)
		case run.Exit == 0:
			return cmp.Or(c.done, c.says)
		default:
			return cmp.Or(c.failed, c.says)
		}
	}
	return c.says
}

// serveAsk serves the ask command. Words after the name are allowed, and not read.
func (w *World) serveAsk(conn net.Conn, pid int, terminal string, args []string) error {
	var output string
	var err error
	switch {
	case len(args) > 0 && args[0] == defineFlag:
		output, err = w.defineColleague(terminal, args[1:])
	case len(args) == 0 || args[0] == "help" || strings.HasPrefix(args[0], "-"):
		output = "usage: ask NAME\n" + w.whoIsThere()
	default:
		w.offerHelper(pid, helper.Ask, args[0])
		output, err = w.askColleague(terminal, strings.ToLower(strings.Trim(args[0], "@,:")))
	}
	if err != nil {
		return err
	}
	return helper.Send(conn, helper.ReplyOK, output)
}

func (w *World) defineColleague(terminal string, args []string) (string, error) {
	if err := hiddenOnly(terminal, defineFlag); err != nil {
		return "", err
	}
	if len(args) == 0 || !shortName.MatchString(args[0]) {
		return "", errors.New("give a name of up to 20 lower-case letters, digits and dashes\n" + defineUsage)
	}
	c, err := parseColleague(args[1:])
	if err != nil {
		return "", err
	}
	if c.terminal != "" && w.shellNamed(c.terminal) == nil {
		return "", fmt.Errorf("there is no terminal %.40q yet; start the colleague's run first", c.terminal)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.colleagues[args[0]]; !known && len(w.colleagues) >= maxColleagues {
		return "", fmt.Errorf("a scene can have %d colleagues; reuse one", maxColleagues)
	}
	w.colleagues[args[0]] = c
	return "Defined " + args[0] + ".", nil
}

func (w *World) askColleague(terminal, name string) (string, error) {
	w.mu.Lock()
	c, known := w.colleagues[name]
	if !known {
		w.mu.Unlock()
		return "", fmt.Errorf("nobody here is called %.40q. %s", name, w.whoIsThere())
	}
	defer w.mu.Unlock()
	answer := c.answer(w.look(Event{}).Facts.Commands)
	w.inquired(terminal, helper.Ask+" "+name, "answered")
	return strings.ToUpper(name[:1]) + name[1:] + ": " + answer, nil
}

func (w *World) whoIsThere() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.colleagues) == 0 {
		return "This scene has nobody to ask."
	}
	return "You can ask: " + strings.Join(slices.Sorted(maps.Keys(w.colleagues)), ", ")
}
