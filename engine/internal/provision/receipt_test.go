package provision

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/statelabs/statelabs/internal/saved/savedtest"
)

const (
	samplePrefix  = "prefix-abcdefghij"
	sampleProgram = "ten bytes."
)

// The samples stand for installs that are already in a cache, and are never changed.
const (
	unversionedReceipt = "testdata/installed.json"
	firstReceipt       = "testdata/installed-format-1.json"
)

// cacheWith puts a Terraform with that receipt in an empty cache.
func cacheWith(t *testing.T, receipt []byte) (_ slot, program string) {
	t.Helper()
	freshMachine(t)
	s, err := slotFor(products()[0])
	must(t, err)
	program = filepath.Join(s.dir, samplePrefix, s.program)
	must(t, os.MkdirAll(filepath.Dir(program), 0o755))
	must(t, os.WriteFile(program, []byte(sampleProgram), 0o755))
	must(t, os.WriteFile(filepath.Join(s.dir, receiptName), receipt, 0o644))
	return s, program
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func TestAStoredReceiptStillOpens(t *testing.T) {
	savedtest.Samples[receipt](t, unversionedReceipt, firstReceipt)
	for _, sample := range []string{unversionedReceipt, firstReceipt} {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			s, program := cacheWith(t, readFile(t, sample))
			if tool, said, err := findTerraform(t, ""); err != nil || tool.Path != program || said != "" {
				t.Errorf("got %v after %q, with error %v", tool, said, err)
			}
			must(t, s.publish(filepath.Join(s.dir, samplePrefix)))
			if got, want := readFile(t, filepath.Join(s.dir, receiptName)), readFile(t, firstReceipt); string(got) != string(want) {
				t.Errorf("wrote the receipt %s, want %s", got, want)
			}
		})
	}
}

func TestANewerLabsInstallIsLeftAlone(t *testing.T) {
	const newer = `{"prefix":["prefix-abcdefghij"],"format":2}`
	s, program := cacheWith(t, []byte(newer))
	_, _, err := findTerraform(t, "")
	wantText(t, err, s.dir, "a newer labs", "format 2", "update labs")
	if string(readFile(t, program)) != sampleProgram || string(readFile(t, filepath.Join(s.dir, receiptName))) != newer {
		t.Error("the install was changed")
	}
}
