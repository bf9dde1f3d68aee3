package replay

import (
	"encoding/json"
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
// still passes. A word that appears in the lab itself is not hidden, since a
// check may ask for it.
type secrets struct {
	labText func() string
	known   []secret
}

type secret struct {
	value, substitute string
	// applies, if set, says whether the value has turned out to be a secret.
	applies func() bool
}

// anyTyped reports whether a secret has been typed at a password prompt.
func (s *secrets) anyTyped() bool {
	return slices.ContainsFunc(s.known, func(k secret) bool { return k.applies == nil })
}

// learn remembers a value that may be a secret, and returns what to record for it. applies is
// nil if it certainly is one.
func (s *secrets) learn(value string, applies func() bool) string {
	if s.isLabWord(value) {
		return value
	}
	// The substitute is long enough to be accepted as a passphrase.
	substitute := fmt.Sprintf("hidden-value-number-%03d", len(s.known)+1)
	if i := slices.IndexFunc(s.known, func(k secret) bool { return k.value == value }); i >= 0 {
		substitute = s.known[i].substitute
	}
	s.known = append(s.known, secret{value, substitute, applies})
	// The longest is replaced first, in case one is part of another.
	slices.SortStableFunc(s.known, func(a, b secret) int { return len(b.value) - len(a.value) })
	return substitute
}

var longWord = regexp.MustCompile(fmt.Sprintf(`[\pL\pN]{%d,}`, minHidden))

// hide puts substitutes in place of the secrets in a text.
func (s *secrets) hide(text string) string {
	for _, k := range s.known {
		if text == "" || len(k.value) < minHidden || k.applies != nil && !k.applies() {
			continue
		}
		inJSON, _ := json.Marshal(k.value)
		text = strings.NewReplacer(k.value, k.substitute, string(inJSON[1:len(inJSON)-1]), k.substitute).Replace(text)
		// The secret may be quoted or escaped in some other way, so its long words are replaced too.
		for _, word := range longWord.FindAllString(k.value, -1) {
			if strings.Contains(text, word) && !strings.Contains(s.labText()+k.substitute, word) {
				text = strings.ReplaceAll(text, word, k.substitute)
			}
		}
	}
	return text
}

func (s *secrets) isLabWord(value string) bool {
	word, err := regexp.Compile(`(^|[^\w-])` + regexp.QuoteMeta(value) + `($|[^\w-])`)
	return err == nil && word.MatchString(s.labText())
}

// LabText returns a lab's definition and a scene's starting files.
func LabText(lab *labs.Lab, scene labs.Scene) string {
	text, _ := fs.ReadFile(lab.Folder, "lab.yaml")
	files, _ := lab.Files(scene)
	for _, data := range files {
		text = append(append(text, '\n'), data...)
	}
	return string(text)
}
