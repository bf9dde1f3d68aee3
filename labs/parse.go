package labs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/statelabs/statelabs/internal/saved"
)

// maxSearched bounds the search for a mistake's line, which parses the file many times.
const maxSearched = 256 << 10

var syntaxPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// parse returns the root of a YAML file, or nil after a problem. It is given the
// remedies for a file that is empty, and for one that has several documents.
func (d *decoder) parse(folder fs.FS, name, ifEmpty, ifSeveral string) *yaml.Node {
	data, err := readLimited(folder, name, maxFileSize)
	if err != nil {
		d.problem(0, "%v", err)
		return nil
	}
	data = saved.Text(data)
	switch docs, err := documents(data); {
	case err != nil:
		d.syntax(data, err)
	case len(docs) == 0:
		d.problem(0, "the file is empty; %s", ifEmpty)
	case len(docs) > 1 && docs[1].Content[0].Tag != "!!null":
		d.problem(docs[1].Line, "a second YAML document starts here; %s", ifSeveral)
	default:
		return docs[0].Content[0]
	}
	return nil
}

// documents reads at most two, which is enough to tell that there are several.
func documents(data []byte) (docs []yaml.Node, _ error) {
	stream := yaml.NewDecoder(bytes.NewReader(data))
	for range 2 {
		var doc yaml.Node
		if err := stream.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

func (d *decoder) syntax(data []byte, err error) {
	message := syntaxPrefix.ReplaceAllString(err.Error(), "")
	remedy := "check the indentation, and put quotes round a text that has a colon, a ? or {{, or starts with a symbol"
	switch {
	case !utf8.Valid(data):
		d.problem(0, "not valid YAML: %s; save the file as UTF-8", message)
		return
	case len(data) > maxSearched:
		d.problem(0, "not valid YAML: %s; look from that line on, and %s", strings.TrimPrefix(err.Error(), "yaml: "), remedy)
		return
	case strings.HasPrefix(message, "unknown anchor"):
		remedy = "define it with & further up, or put quotes round a text that starts with *"
	}
	// The library names the line before the enclosing block, which may be far
	// above. The mistake is on the first line by which it has the same complaint.
	lines := slices.Collect(bytes.Lines(data))
	line := 1 + sort.Search(len(lines), func(i int) bool {
		_, sofar := documents(bytes.Join(lines[:i+1], nil))
		return sofar != nil && sofar.Error() == err.Error()
	})
	if at, cause := saved.YAMLFault(data, line-1, line); at > 0 {
		line, remedy = at, cause
	}
	d.problem(line, "not valid YAML: %s; %s", message, remedy)
}
