package course

import (
	"io/fs"
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/statelabs/statelabs/internal/saved"
)

const (
	// maxText limits the lab.yaml, lesson and shared rules of all a course's labs together.
	maxText = 8 << 20
	// maxTextFile is the most that is read of one such file. The lab itself refuses a larger one.
	maxTextFile = 1 << 20
)

// checkSize reports whether the labs are within maxText. It runs before any is
// loaded, since checking a lab takes far longer than measuring it.
func (o *outline) checkSize(folder fs.FS) bool {
	total := 0
	for _, e := range o.entries {
		if total += textSize(folder, e.name); total > maxText {
			o.problem(e.line, "with %.60s, the course passes the limit of %d MB for all its lab.yaml files, lessons and shared rules, with aliases followed; split the course, or make its labs smaller",
				e.name, maxText>>20)
			return false
		}
	}
	return true
}

// textSize measures one lab. A file that cannot be read counts for nothing, and loading the lab reports it.
func textSize(folder fs.FS, lab string) int {
	lesson, _ := readSmall(folder, path.Join(lab, lessonFile), maxTextFile)
	root, size := measureYAML(folder, path.Join(lab, labFile))
	if rules := items(root, "rules"); len(rules) > 0 {
		_, more := measureYAML(folder, path.Join(lab, rules[0].Value))
		size += more
	}
	return size + len(lesson)
}

// measureYAML returns a file's top-level mapping, which is empty if it has none, and
// the larger of its size on disk and its size with aliases followed.
func measureYAML(folder fs.FS, name string) (*yaml.Node, int) {
	data, _ := readSmall(folder, name, maxTextFile)
	var doc yaml.Node
	if yaml.Unmarshal(saved.Text(data), &doc) != nil || len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		return &yaml.Node{}, len(data)
	}
	return doc.Content[0], max(len(data), expandedSize(&doc, map[*yaml.Node]int{}))
}

// expandedSize counts each value's text and one separator, and stops counting
// just past maxText. anchors holds the size of each anchored value met so far.
func expandedSize(n *yaml.Node, anchors map[*yaml.Node]int) int {
	if n.Kind == yaml.AliasNode {
		return anchors[n.Alias]
	}
	size := len(n.Value) + 1
	for _, child := range n.Content {
		size = min(size+expandedSize(child, anchors), maxText+1)
	}
	if n.Anchor != "" {
		anchors[n] = size
	}
	return size
}
