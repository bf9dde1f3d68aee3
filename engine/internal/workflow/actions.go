package workflow

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"
)

//go:embed wrapper.sh
var wrapperScript []byte

// action stands in for one of the actions that a step can use.
type action struct {
	// inputs lists those that it takes. With nil, it takes any.
	inputs []string
	do     func(j *jobRun, with map[string]string) error
}

func actions() map[string]action {
	signIn := action{do: onlySay("nothing to do: the job has the terminal's credentials")}
	return map[string]action{
		"actions/checkout":                      {[]string{"fetch-depth", "persist-credentials", "token"}, onlySay("the commit is checked out")},
		"actions/upload-artifact":               {[]string{"name", "path", "retention-days"}, upload},
		"actions/download-artifact":             {[]string{"name", "path"}, download},
		"hashicorp/setup-terraform":             {do: setUp("terraform_wrapper")},
		"opentofu/setup-opentofu":               {do: setUp("tofu_wrapper")},
		"aws-actions/configure-aws-credentials": signIn,
		"azure/login":                           signIn,
		"google-github-actions/auth":            signIn,
	}
}

func actionName(use *actionlint.ExecAction) string {
	name, _, _ := strings.Cut(use.Uses.Value, "@")
	return strings.ToLower(name)
}

// inputs returns a step's with, and reports an action or an input that is not modelled.
func (s scope) inputs(use *actionlint.ExecAction) map[string]string {
	a, known := actions()[actionName(use)]
	if !known {
		s.problems.add(use.Uses.Pos.Line, "the action %q is not modelled here; remove the step, or use one of %s",
			use.Uses.Value, strings.Join(slices.Sorted(maps.Keys(actions())), ", "))
		return nil
	}
	with := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(use.Inputs)) {
		in := use.Inputs[name]
		if a.inputs != nil && !slices.Contains(a.inputs, name) {
			s.problems.add(in.Name.Pos.Line, "the input %q of %s is not modelled here; use only %s", name, actionName(use), strings.Join(a.inputs, ", "))
		}
		with[name] = s.expand(in.Value)
	}
	return with
}

func onlySay(why string) func(*jobRun, map[string]string) error {
	return func(j *jobRun, _ map[string]string) error {
		j.say(why)
		return nil
	}
}

// setUp installs the wrapper, unless the input with this name turns it off.
func setUp(wrapperInput string) func(*jobRun, map[string]string) error {
	return func(j *jobRun, with map[string]string) error {
		if strings.EqualFold(with[wrapperInput], "false") {
			j.say("the lab's own " + j.runner.tool + " is used")
			j.wrapper = ""
			return nil
		}
		j.say("the lab's own " + j.runner.tool + " is used, behind a wrapper that passes no signal on")
		j.wrapper = filepath.Join(j.temp, "wrapper.sh")
		return os.WriteFile(j.wrapper, wrapperScript, 0o600)
	}
}

// artifact returns the folder that holds a run's artifact.
func (j *jobRun) artifact(name string) (string, error) {
	if !filepath.IsLocal(name) || strings.Contains(name, "/") {
		return "", fmt.Errorf("%q cannot name an artifact; give a name with no slash", name)
	}
	return filepath.Join(j.store, name), nil
}

// inWorkspace returns a path relative to the workspace, which it must be in.
func (j *jobRun) inWorkspace(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path+"/", j.workspace+"/"); ok {
		path = "./" + rest
	}
	if path = filepath.Clean(path); !filepath.IsLocal(path) {
		return "", fmt.Errorf("%s is outside the workspace, which is not modelled here; use a path inside it", path)
	}
	return path, nil
}

// upload keeps what each line of path names, relative to the folder that holds them all.
func upload(j *jobRun, with map[string]string) error {
	name := cmp.Or(with["name"], "artifact")
	store, err := j.artifact(name)
	if err != nil {
		return err
	}
	if _, err := os.Stat(store); err == nil {
		return fmt.Errorf("this run already has an artifact %q; choose another name", name)
	}
	files, root, err := j.find(with["path"])
	if err != nil {
		return err
	}
	for _, file := range files {
		rest, _ := filepath.Rel(root, file)
		err = errors.Join(err, copyFile(filepath.Join(j.workspace, file), filepath.Join(store, rest)))
	}
	j.say(fmt.Sprintf("files kept as %s: %d", name, len(files)))
	return err
}

// find returns the files that patterns name, one a line, and the folder that holds them all.
func (j *jobRun) find(patterns string) (files []string, root string, err error) {
	workspace := os.DirFS(j.workspace)
	for line := range strings.Lines(strings.TrimSpace(patterns)) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		pattern, err := j.inWorkspace(line)
		if err != nil {
			return nil, "", err
		}
		matches, err := fs.Glob(workspace, pattern)
		if err != nil || line[0] == '!' || strings.Contains(line, "**") {
			return nil, "", fmt.Errorf("the pattern %q is not modelled here; name files and folders, or use *", line)
		}
		for _, match := range matches {
			found, err := filesIn(workspace, match)
			if err != nil {
				return nil, "", err
			}
			if files = append(files, found...); slices.Contains(found, match) {
				match = filepath.Dir(match)
			}
			for root = cmp.Or(root, match); root != "." && !strings.HasPrefix(match+"/", root+"/"); {
				root = filepath.Dir(root)
			}
		}
	}
	return files, root, nil
}

func filesIn(folder fs.FS, path string) (files []string, err error) {
	err = fs.WalkDir(folder, path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, path)
		}
		return err
	})
	return files, err
}

func download(j *jobRun, with map[string]string) error {
	store, errName := j.artifact(with["name"])
	into, errPath := j.inWorkspace(with["path"])
	if err := errors.Join(errName, errPath); err != nil {
		return err
	}
	files, err := filesIn(os.DirFS(store), ".")
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("this run has no artifact %q; upload it in a job that this one needs", with["name"])
	}
	for _, file := range files {
		err = errors.Join(err, copyFile(filepath.Join(store, file), filepath.Join(j.workspace, into, file)))
	}
	return err
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}
