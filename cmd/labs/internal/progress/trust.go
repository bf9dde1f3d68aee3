package progress

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/statelabs/statelabs/cmd/labs/internal/statefile"
)

const trustFormat = 1

// trustDocument is the content of a trust file. Earlier releases wrote only the
// folder's path, as plain text.
type trustDocument struct {
	Format int `json:"format"`
	// Folder helps a user find the file to delete, to take their trust back.
	Folder string `json:"folder"`
}

// trustFile names the file whose presence says that a folder is trusted.
func trustFile(folder string) (string, error) {
	root, err := Folder()
	return filepath.Join(root, "trusted", fmt.Sprintf("%x", sha256.Sum256([]byte(folder)))), err
}

// Trusted reports whether the user has agreed to run the lab or course in a
// folder. Its only error is ErrNewer, since a newer format may record a refusal.
func Trusted(folder string) (bool, error) {
	path, err := trustFile(folder)
	var data []byte
	if err == nil {
		data, err = os.ReadFile(path)
	}
	var doc trustDocument
	_ = json.Unmarshal(data, &doc) // An earlier release's file is not JSON, and still counts.
	if doc.Format > trustFormat {
		return false, fmt.Errorf("your answer on trusting %s was %w (format %d; this one reads %d); upgrade labs, or delete %s to be asked again",
			folder, ErrNewer, doc.Format, trustFormat, path)
	}
	return err == nil, nil
}

// Trust remembers that the user has agreed to run the lab or course in a folder.
func Trust(folder string) error {
	path, err := trustFile(folder)
	if err != nil {
		return err
	}
	return statefile.WriteJSON(path, trustDocument{trustFormat, folder})
}
