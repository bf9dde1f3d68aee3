package labs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/statelabs/statelabs/internal/saved"
)

const (
	fileName = "lab.yaml"
	// maxFileSize is some thirty times the largest built-in lab.
	maxFileSize = 1 << 20
	maxScenes   = 100
)

// Load reads lab.yaml from folder, which messages call name. Its error is
// always Problems. It cannot see the folder above, so use Open for a lab whose
// shared rules are there.
func Load(folder fs.FS, name string) (*Lab, error) {
	return whole(draft(place{name: name, folder: folder}))
}

// whole returns the lab only if it has no problems.
func whole(lab *Lab, problems Problems) (*Lab, error) {
	if len(problems) > 0 {
		return nil, problems
	}
	return lab, nil
}

func draft(at place) (*Lab, Problems) {
	folder, d := at.folder, newDecoder(filepath.Join(at.name, fileName))
	if _, err := fs.Stat(folder, fileName); errors.Is(err, fs.ErrNotExist) {
		if found := saved.Misnamed(folder, fileName); found != "" {
			return nil, Problems{{File: d.file, Message: fmt.Sprintf("no such file; rename %q to %s", found, fileName)}}
		}
		return nil, Problems{{File: d.file, Message: "no such file; a lab is a folder that holds lab.yaml and lesson.md"}}
	}
	lab := &Lab{Folder: folder}
	root := d.parse(folder, fileName, fmt.Sprintf("a lab starts with the line format: %d", Format), "a file holds one lab")
	if root != nil && d.knownFormat(root) {
		d.decode(root, reflect.ValueOf(lab).Elem(), key{name: "the lab"})
	}
	if len(lab.Scenes) > maxScenes {
		d.problem(d.lines[&lab.Scenes[maxScenes]], "a lab can have %d scenes; split it", maxScenes)
	}
	d.useRules(lab, at)
	if d.exhausted() || len(lab.Scenes) > maxScenes {
		lab.Scenes = nil
	}
	lab.Backends, lab.Tools = d.trusted(lab.Backends), d.trusted(lab.Tools)
	lab.fillDefaults()
	if found := saved.Misnamed(folder, "files"); found != "" && slices.ContainsFunc(lab.Scenes, func(s Scene) bool { return s.Files == nil }) {
		d.problem(0, "the starting files would be left out; rename %q to files, or give each scene a files key", found)
	}
	if !d.exhausted() {
		d.validate(lab)
	}
	d.forgetUncertain(lab)
	slices.SortStableFunc(d.problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return lab, d.problems
}

// trusted drops the words that were refused, and repeats.
func (d *decoder) trusted(words []string) (kept []string) {
	for i, word := range words {
		if !d.doubted[&words[i]] && !slices.Contains(kept, word) {
			kept = append(kept, word)
		}
	}
	return kept
}

// forgetUncertain clears the ID of each scene and step whose when cannot be trusted,
// so that the lesson is not checked against it.
func (d *decoder) forgetUncertain(l *Lab) {
	unknown := func(w *When) bool {
		return d.doubted[w] || len(w.Backend)+len(w.Lock) > 0 && d.doubted[&l.Backends] || len(w.Tool) > 0 && d.doubted[&l.Tools]
	}
	for i := range l.Scenes {
		scene := &l.Scenes[i]
		if unknown(&scene.When) {
			scene.ID, scene.When = "", When{}
		}
		for j := range scene.Steps {
			if step := &scene.Steps[j]; unknown(&step.When) {
				step.ID, step.When = "", When{}
			}
		}
	}
}

// knownFormat keeps a newer lab from being reported as a list of unknown keys.
func (d *decoder) knownFormat(root *yaml.Node) bool {
	if root.Kind != yaml.MappingNode {
		return true
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if version, err := strconv.Atoi(pair[1].Value); pair[0].Value == "format" && err == nil && version != Format {
			remedy := "upgrade labs"
			if version < Format {
				remedy = fmt.Sprintf("write format: %d", Format)
			}
			d.problem(pair[1].Line, "the lab is in format %d and this release reads format %d; %s", version, Format, remedy)
			return false
		}
	}
	return true
}

func readLimited(folder fs.FS, name string, limit int) ([]byte, error) {
	// Stat comes first because opening a named pipe would block.
	info, err := fs.Stat(folder, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file; replace it with one")
	}
	if info.Size() > int64(limit) {
		return nil, fmt.Errorf("larger than the limit of %d MB; make it smaller", limit>>20)
	}
	return fs.ReadFile(folder, name)
}

func (l *Lab) fillDefaults() {
	if len(l.Backends) == 0 {
		l.Backends = []string{"local"}
	}
	if len(l.Tools) == 0 {
		l.Tools = []string{"terraform", "tofu"}
	}
	l.State = cmp.Or(l.State, "terraform.tfstate")
	_, err := fs.Stat(l.Folder, "files")
	for i := range l.Scenes {
		scene := &l.Scenes[i]
		if scene.Files == nil && err == nil {
			scene.Files = []string{"files"}
		}
		for j := range scene.Steps {
			step := &scene.Steps[j]
			step.Points = cmp.Or(step.Points, 1)
			for k := range step.Checks {
				step.Checks[k].ID = cmp.Or(step.Checks[k].ID, step.Checks[k].Kind())
			}
		}
	}
}
