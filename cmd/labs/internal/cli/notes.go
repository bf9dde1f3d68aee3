package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// saveNotes writes a debrief in the current folder, under a name that is not taken.
func (s selection) saveNotes(markdown string) (string, error) {
	name := s.lab.ID + "-debrief.md"
	for n := 2; ; n++ {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			name = fmt.Sprintf("%s-debrief-%d.md", s.lab.ID, n)
			continue
		}
		if err == nil {
			_, err = file.WriteString(markdown)
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			return "", fmt.Errorf("%w; run the lab again from a folder that you can write to", err)
		}
		return filepath.Abs(name)
	}
}
