package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// output is where a result goes: standard output, or the file named by -o.
type output struct {
	io.Writer
	// keep puts the file in place. Until then, an earlier one is untouched.
	keep func() error
	// discard drops what was not kept.
	discard func()
}

// openOutput is called before the work, so that a bad path costs no time.
func openOutput(path string, stdout io.Writer) (output, error) {
	if path == "" || path == "-" {
		return output{stdout, func() error { return nil }, func() {}}, nil
	}
	refuse := func(err error) (output, error) {
		return output{}, badInput{fmt.Errorf("cannot write %s: %w; give -o a file in a folder that you can write to", path, cmp.Or(errors.Unwrap(err), err))}
	}
	// Renaming would replace a link, a pipe or /dev/null with an ordinary file.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
		if err != nil {
			return refuse(err)
		}
		return namedOutput(path, file, file.Close, func() { _ = file.Close() }), nil
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return refuse(err)
	}
	return namedOutput(path, file, file.CloseAtomicallyReplace, func() { _ = file.Cleanup() }), nil
}

// namedOutput makes errors name the path that the user gave, and not its draft.
func namedOutput(path string, file io.Writer, keep func() error, discard func()) output {
	w := namedWriter{file, path}
	return output{w, func() error { return w.explain(keep()) }, discard}
}

type namedWriter struct {
	file io.Writer
	path string
}

func (w namedWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, w.explain(err)
}

func (w namedWriter) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w; free some space, or write it to another disk", w.path, cmp.Or(errors.Unwrap(err), err))
}

func writeJSON(w io.Writer, result any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
