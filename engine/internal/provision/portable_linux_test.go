package provision

import (
	"bytes"
	"os/exec"
	"testing"
)

func TestAProgramThatNeedsItsSurroundingsIsNotPortable(t *testing.T) {
	read := func(name string) []byte {
		path, err := exec.LookPath(name)
		must(t, err)
		return contents(t, path)
	}
	check := func(program []byte) error { return checkPortableOnLinux(bytes.NewReader(program), thisPlatform) }

	// env needs only glibc, and jq has a library of its own.
	plain := read("env")
	must(t, check(plain))
	wantText(t, check(read("jq")), `it needs "libjq.so`)
	wantText(t, check(bytes.Replace(plain, []byte("/lib"), []byte("/nix"), 1)), `it needs "/nix`)
}
