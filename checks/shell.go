package checks

import (
	"strconv"
	"strings"
)

// ShellSays describes the outcome of a command, for what no other kind covers.
// In YAML it may be just its command.
type ShellSays struct {
	Run    string   `yaml:"run" required:"true" short:"true" doc:"A bash command, run in the workspace whenever the scene comes to rest. It must only look."`
	Exit   int      `yaml:"exit" doc:"Its exit code. The default is 0."`
	Prints []string `yaml:"prints" doc:"Texts that are all in its output."`
	Omits  []string `yaml:"omits" doc:"Texts that are not in its output."`
}

// ShellResult is how the command of a shell condition last ended.
type ShellResult struct {
	Exit int
	// Output holds standard output and error, trimmed.
	Output string
	// Failure says why it gave no exit code, if it gave none.
	Failure string
}

const (
	shellNotRun    Code = "shell.not_run"
	shellFailed    Code = "shell.failed"
	shellLacksText Code = "shell.lacks_text"
	shellHasText   Code = "shell.has_text"
	shellSays      Code = "shell.says"
	shellExit      Code = "shell.exit"
)

func (w *ShellSays) test(f Facts, _ int) Verdict {
	got, ran := f.Shell[w.Run]
	switch {
	case !ran:
		return fail(shellNotRun, Values{})
	case got.Failure != "":
		return fail(shellFailed, Values{Got: got.Failure})
	case got.Exit == w.Exit:
		return judgeText(got.Output, w.Prints, w.Omits, shellLacksText, shellHasText, Values{})
	case got.Output != "":
		// The script's author knows best what is missing, so show its last line.
		return fail(shellSays, Values{Got: got.Output[strings.LastIndexByte(got.Output, '\n')+1:]})
	}
	return fail(shellExit, Values{Subject: w.Run, Want: strconv.Itoa(w.Exit), Exit: got.Exit})
}
