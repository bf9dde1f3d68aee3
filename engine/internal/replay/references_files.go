package replay

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file has the references for the names that commands generate: files with a time or a
// pid in their name, and Git's commits.

var (
	// varying matches the parts of a file's name that may differ from run to run.
	varying = regexp.MustCompile(`^tmp\.\w{10}|\d+`)
	// mayVary matches a name in which they probably do.
	mayVary   = regexp.MustCompile(`\d{4}|tmp\.\w{10}`)
	notInName = regexp.MustCompile(`[^\w.-]`)
	// A whole ID is replaced only in a single line, since Git's own files hold them.
	shortCommit = regexp.MustCompile(`\b[0-9a-f]{6,39}\b`)
	wholeCommit = regexp.MustCompile(`\b[0-9a-f]{40}\b`)
	commitName  = regexp.MustCompile(`^commit\.(\d+)\.(\d+)$`)
)

// noteWritten takes the name of a file that an edit made. A replay gives it the
// same name, so it needs no reference.
func (r *References) noteWritten(name string) {
	if mayVary.MatchString(path.Base(name)) {
		r.written = append(r.written, path.Base(name))
	}
}

// generatedFiles returns the names of the files that have a varying part, by reference. For
// example, file.saved-N.tfplan.2 is the second oldest whose name is "saved-", some digits and
// ".tfplan".
func (r *References) generatedFiles() map[string]string {
	files, count := map[string]string{}, map[string]int{}
	for _, under := range []string{"home", "tmp"} {
		for _, name := range r.world.List(under).OldestFirst() {
			base := path.Base(name)
			if varying.MatchString(base) && !strings.Contains(name, ".git/") && !slices.Contains(r.written, base) {
				shape := notInName.ReplaceAllString(varying.ReplaceAllString(base, "N"), "_")
				count[shape]++
				files["file."+shape+"."+strconv.Itoa(count[shape])] = base
			}
		}
	}
	return files
}

// commits returns the commits that the repositories in the home folder have
// been at, in the order of their logs. Their IDs differ when a state is in them.
func (r *References) commits() []string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(r.world.List("home"))) {
		if !strings.HasSuffix(name, ".git/logs/HEAD") {
			continue
		}
		for line := range strings.Lines(r.world.ReadHome(name)) {
			if fields := strings.Fields(line); len(fields) > 1 && len(fields[1]) == 40 && !slices.Contains(all, fields[1]) {
				all = append(all, fields[1])
			}
		}
	}
	return all
}

// generatedValue returns the value of file.SHAPE.N, or of commit.N.LENGTH.
func (r *References) generatedValue(name string) (string, bool) {
	if hash, ok := r.cacheFolderValue(name); ok {
		return hash, true
	}
	if strings.HasPrefix(name, "file.") {
		value, ok := r.generatedFiles()[name]
		return value, ok
	}
	if m := commitName.FindStringSubmatch(name); m != nil {
		i, _ := strconv.Atoi(m[1])
		length, _ := strconv.Atoi(m[2])
		if all := r.commits(); i >= 1 && i <= len(all) {
			return all[i-1][:min(length, 40)], true
		}
	}
	return "", false
}

// offerGenerated adds the references for the generated names that a text may hold.
func (r *References) offerGenerated(text string, refs map[string]string) {
	if mayVary.MatchString(text) {
		for name, value := range r.generatedFiles() {
			if mayVary.MatchString(value) {
				refs[value] = cmp.Or(refs[value], name)
			}
		}
	}
	r.offerCacheFolders(text, refs)
	ids := shortCommit.FindAllString(text, maxActions)
	if !strings.Contains(text, "\n") {
		ids = append(ids, wholeCommit.FindAllString(text, maxActions)...)
	}
	if len(ids) == 0 {
		return
	}
	for i, commit := range r.commits() {
		for _, id := range ids {
			if strings.HasPrefix(commit, id) {
				refs[id] = "commit." + strconv.Itoa(i+1) + "." + strconv.Itoa(len(id))
			}
		}
	}
}
