package course

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/statelabs/statelabs/labs"
)

func TestACourseHasALimitAcrossItsLabs(t *testing.T) {
	large := strings.Repeat("x", 1_000_000)
	for name, files := range map[string]map[string]string{
		"definitions":  {labFile: "#" + large},
		"lessons":      {labFile: "#" + large[:750_000], lessonFile: large[:250_000]},
		"shared rules": {labFile: "rules: ../rules.yaml", "../rules.yaml": "#" + large},
		"aliases":      {labFile: "after: [&a " + large[:1000] + strings.Repeat(", *a", 999) + "]"},
	} {
		dir, outline := t.TempDir(), "format: 1\ntitle: T\nlabs:\n"
		for i := range 9 {
			outline += fmt.Sprintf("- lab%d\n", i+1)
			for file, text := range files {
				write(t, filepath.Join(dir, fmt.Sprint("lab", i+1), file), text)
			}
		}
		write(t, filepath.Join(dir, outlineFile), outline)
		// No lab is valid, so a single problem shows that none was loaded.
		var problems labs.Problems
		if _, err := Open(dir); !errors.As(err, &problems) || len(problems) != 1 || !strings.Contains(err.Error(), ":12: with lab9, the course passes the limit of 8 MB") {
			t.Errorf("large %s gave %.300v", name, err)
		}
	}
}

func FuzzTextSize(f *testing.F) {
	f.Add([]byte("rules: lab.yaml\nafter: &a [*a, &b x, *b]\n"))
	f.Add([]byte("- rules"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if size := textSize(fstest.MapFS{"a/" + labFile: {Data: data}}, "a"); size < len(data) && len(data) <= maxTextFile {
			t.Errorf("%d bytes count as %d", len(data), size)
		}
	})
}
