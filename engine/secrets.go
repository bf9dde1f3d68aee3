package engine

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/labs"
)

// minHidden is the length below which a secret is replaced only where it was
// typed as one. Anywhere else, it could be there by coincidence.
const minHidden = 6

// secrets keeps what is typed at a password prompt out of the record. Each gets
// a substitute, which the replay types instead, so work that takes any password
// still passes. A word of the lab's own is no secret, and checks may ask for it.
type secrets struct {
	labText func() string
	// typed holds the secrets in the order of their substitutes' numbers.
	typed []string
	// unseen holds the values that were replaced because nobody saw them typed.
	unseen []string
}

func (s *secrets) any() bool { return len(s.typed) > 0 }

func substituteFor(kind string, list *[]string, value string) string {
	if !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
	// It is long enough for a passphrase.
	return fmt.Sprintf("%s-value-number-%03d", kind, slices.Index(*list, value)+1)
}

// learn takes a line from a password prompt, and returns what to record for it.
func (s *secrets) learn(line string) string {
	if s.isLabWord(line) {
		return line
	}
	return substituteFor("hidden", &s.typed, line)
}

// hide puts substitutes in place of the secrets in a text.
func (s *secrets) hide(text string) string {
	// The longest goes first, in case one is part of another.
	for _, secret := range slices.SortedFunc(slices.Values(s.typed), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) >= minHidden {
			text = strings.ReplaceAll(text, secret, substituteFor("hidden", &s.typed, secret))
		}
	}
	return text
}

// hideValue replaces the value in NAME=value. It is for one that came from
// somewhere that was not recorded, which may have been a file of credentials.
func (s *secrets) hideValue(entry, value string) string {
	name, found := strings.CutSuffix(entry, "="+value)
	if !found || len(value) < minHidden || slices.Contains(s.typed, value) || s.isLabWord(value) {
		return entry
	}
	return name + "=" + substituteFor("unseen", &s.unseen, value)
}

func (s *secrets) isLabWord(value string) bool {
	word, err := regexp.Compile(`(^|[^\w-])` + regexp.QuoteMeta(value) + `($|[^\w-])`)
	return err == nil && word.MatchString(s.labText())
}

// labText returns a lab's definition and a scene's starting files.
func labText(lab *labs.Lab, scene labs.Scene) string {
	text, _ := fs.ReadFile(lab.Folder, "lab.yaml")
	files, _ := lab.Files(scene)
	for _, data := range files {
		text = append(append(text, '\n'), data...)
	}
	return string(text)
}
