package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/google/renameio/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/statelabs/statelabs/cmd/labs/internal/grade"
	"github.com/statelabs/statelabs/cmd/labs/internal/roster"
)

const (
	// A page's last line is its seal: sealStart, then a digest of its name and all
	// that comes before. It lets a later run recognise its own pages with no index
	// file, which would name everyone in a folder that is handed out.
	sealStart = "<!-- labs feedback 1 "
	// maxSlug is in bytes, and keeps a file's name well under the 255 that file systems allow.
	maxSlug = 80
	// maxPage is the size past which a file is not read to look for a seal.
	maxPage = 64 << 20
)

// CheckFeedback returns an error if WriteFeedback would refuse a folder for any class, so
// that this is known before the replays begin.
func CheckFeedback(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w; give feedback= a folder that you can write to", dir, cmp.Or(errors.Unwrap(err), err))
	}
	probe, err := renameio.TempFile(dir, filepath.Join(dir, "page"))
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w; give feedback= a folder that you can write to", dir, cmp.Or(errors.Unwrap(err), err))
	}
	_, err = earlierPages(dir)
	return errors.Join(err, probe.Cleanup())
}

// WriteFeedback gives each person a page in a folder, in place of all the pages
// of an earlier run. It touches no other file, and returns how many it wrote.
func WriteFeedback(dir string, results *grade.Spool) (int, error) {
	pages, err := parsePages()
	if err != nil {
		return 0, err
	}
	earlier, err := earlierPages(dir)
	if err != nil {
		return 0, err
	}
	book := results.Gradebook()
	names := pageNames(book)
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil && !earlier[name] {
			return 0, fmt.Errorf("%s is not a page that labs wrote; move it, or choose another folder", filepath.Join(dir, name))
		}
	}
	// Remove all the old pages first, so that a run that stops half way leaves none among the new.
	for name := range earlier {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return 0, err
		}
	}
	passMark := results.Summary().MinScore
	for i, person := range book.People {
		f, err := feedbackFor(person, book.Labs, results, passMark)
		if err != nil {
			return i, err
		}
		var page bytes.Buffer
		if err := pages.ExecuteTemplate(&page, "feedback.html", f); err != nil {
			return i, err
		}
		page.WriteString(seal(names[i], page.Bytes()))
		if err := renameio.WriteFile(filepath.Join(dir, names[i]), page.Bytes(), 0o666, renameio.WithTempDir(dir)); err != nil {
			return i, err
		}
	}
	return len(names), nil
}

func seal(name string, page []byte) string {
	digest := sha256.New()
	fmt.Fprintf(digest, "%s\x00%s", norm.NFC.String(name), page)
	return fmt.Sprintf("%s%x -->\n", sealStart, digest.Sum(nil))
}

// earlierPages returns the names of the pages that are still as they were written.
// Any other page is an error: it holds someone's changes, and may hold old marks.
func earlierPages(dir string) (map[string]bool, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, entry := range entries {
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) || err == nil && (!info.Mode().IsRegular() || info.Size() > maxPage) || filepath.Ext(entry.Name()) != ".html" {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		at := bytes.LastIndex(data, []byte(sealStart))
		if at < 0 {
			continue
		}
		if string(data[at:]) != seal(entry.Name(), data[:at]) {
			return nil, fmt.Errorf("%s is a feedback page that has been edited or renamed, and its marks may be out of date; move it, or choose another folder", path)
		}
		names[norm.NFC.String(entry.Name())] = true
	}
	return names, nil
}

// pageNames returns a file name for each person. No name depends on a place in
// a list, so none passes to someone else when people join or leave the class.
func pageNames(book *grade.Gradebook) []string {
	names, taken, numbered := make([]string, len(book.People)), map[string]int{}, map[string]int{}
	for i, p := range book.People {
		names[i] = cmp.Or(strings.Trim(slug(p.Name)+"-"+slug(cmp.Or(p.Email, p.ID)), "-"), "learner")
		taken[roster.Fold(names[i])]++
		numbered[p.ID]++
	}
	for i, p := range book.People {
		if book.Roster != nil && book.Roster.IsWorksheet() && p.ID != "" && slug(p.ID) == p.ID && numbered[p.ID] == 1 {
			// Moodle's upload of feedback files goes by the number in a name of this form.
			names[i] = cmp.Or(slug(p.Name), "participant") + "_" + p.ID + "_assignsubmission_file_feedback.html"
			continue
		}
		if taken[roster.Fold(names[i])] > 1 {
			names[i] += fmt.Sprintf("--%.6x", sha256.Sum256([]byte(p.Key)))
		}
		// The ending keeps a name such as Con from being one of Windows' devices.
		names[i] += "-feedback.html"
	}
	return names
}

// slug keeps letters and digits, in lower case, with a hyphen for whatever is between them.
func slug(text string) string {
	words := strings.FieldsFunc(norm.NFC.String(strings.ToLower(text)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn, unicode.Mc)
	})
	joined := strings.Join(words, "-")
	return strings.Trim(strings.ToValidUTF8(joined[:min(len(joined), maxSlug)], ""), "-")
}
