package course

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/statelabs/statelabs/labs"
)

func TestAPackHoldsOnlyWhatItsLabsRead(t *testing.T) {
	dir := sample(t)
	clean := packed(t, dir, Options{})
	for _, name := range []string{".git/config", "notes.md", "first/answers.json", "first/lab.yaml~", "first/files/.terraform/big"} {
		write(t, filepath.Join(dir, name), "private")
	}
	must(t, os.Chtimes(filepath.Join(dir, "first", labFile), time.Time{}, time.Unix(1, 0)))
	var strays []string
	pack := packed(t, dir, Options{LeftOut: func(path string) { strays = append(strays, path) }})
	if !bytes.Equal(pack, clean) || !slices.Equal(strays, []string{filepath.Join(dir, "first/files/.terraform")}) {
		t.Errorf("the pack changed, or its strays were %q", strays)
	}
	c, err := decode(bytes.NewReader(pack))
	must(t, err)
	want := "pack.json course.yaml first first/files first/files/greet first/files/note.txt first/lab.yaml first/lesson.md rules.yaml second second/lab.yaml second/lesson.md"
	if got := strings.Join(c.names(), " "); got != want {
		t.Errorf("the pack holds %s", got)
	}
}

func TestASingleLabKeepsItsRulesAndExecutableBits(t *testing.T) {
	t.Chdir(filepath.Join(sample(t), "first"))
	c, err := Receive(bytes.NewReader(packed(t, ".", Options{})))
	must(t, err)
	if got := summary(c); got != "First: acme-first=acme-first" || c.Labs[0].Scenes[0].Never[0].Why == "" {
		t.Errorf("got %s, with the rules %+v", got, c.Labs[0].Scenes[0].Never)
	}
	for name, want := range map[string]bool{"greet": true, "note.txt": false} {
		info, err := os.Stat(filepath.Join(c.Labs[0].Dir, "files", name))
		must(t, err)
		if got := info.Mode()&0o100 != 0; got != want {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
}

// testdata/format-1.labs is as that format was first written. Never write it again.
func TestFormat1StillOpens(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	c, err := Open("testdata/format-1.labs")
	must(t, err)
	if summary(c) != sampleSummary || !c.NoSolutions() || c.Labs[1].Path != "testdata/format-1.labs/second" {
		t.Errorf("got %+v", c)
	}
	// Trust and hosted classes remember a pack by this name.
	if got := filepath.Base(c.Dir); got != "1e982cd744cbb8af0a78dbc900a35a47" {
		t.Errorf("its digest is %s", got)
	}
}

func TestWithoutSolutionsNothingElseChanges(t *testing.T) {
	all, err := labs.Builtin()
	must(t, err)
	own, err := Open(sample(t))
	must(t, err)
	rules, err := os.ReadFile("testdata/acme/rules.yaml")
	must(t, err)
	for _, full := range append(all, own.Labs[0].Lab, own.Labs[1].Lab) {
		data, err := fs.ReadFile(full.Folder, labFile)
		must(t, err)
		data, err = withoutSolutions(data)
		must(t, err)
		if !full.Builtin() && bytes.Contains(data, []byte("SECRET")) {
			t.Errorf("%s gives itself away:\n%s", full.ID, data)
		}
		dir := filepath.Join(t.TempDir(), "lab")
		must(t, os.CopyFS(dir, full.Folder))
		write(t, filepath.Join(dir, labFile), string(data))
		if write(t, filepath.Join(dir, "../rules.yaml"), string(rules)); full.Builtin() {
			write(t, filepath.Join(dir, "../rules.yaml"), string(labs.BuiltinRules()))
		}
		bare, err := labs.Open(dir)
		must(t, err)
		for _, scene := range full.Scenes {
			if bare.Edition(scene.ID) != full.Edition(scene.ID) || bare.Version(scene.ID) != full.Version(scene.ID) {
				t.Errorf("%s: the edition of %s changed", full.ID, scene.ID)
			}
		}
		for _, scene := range full.Scenes {
			for i := range scene.Steps {
				scene.Steps[i].Solution, scene.Steps[i].Also, scene.Steps[i].Traps = nil, nil, nil
			}
		}
		if !reflect.DeepEqual(full.Scenes, bare.Scenes) {
			t.Errorf("%s differs:\n%s", full.ID, cmp.Diff(full.Scenes, bare.Scenes, cmp.Exporter(func(reflect.Type) bool { return true })))
		}
	}
}

// archive returns a pack with these entries after its manifest. Each has no content.
func archive(t testing.TB, about string, headers ...tar.Header) []byte {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	must(t, w.WriteHeader(&tar.Header{Name: manifestFile, Size: int64(len(about))}))
	_, err := w.Write([]byte(about))
	must(t, err)
	for _, h := range headers {
		must(t, w.WriteHeader(&h))
	}
	_ = w.Close() // It fails after a header that claims a size.
	must(t, zipped.Close())
	return out.Bytes()
}

func TestABadPackWritesNothing(t *testing.T) {
	good := packed(t, sample(t), Options{})
	flipped := slices.Clone(good)
	flipped[len(flipped)-6]++
	with := func(headers ...tar.Header) []byte { return archive(t, `{"format":1}`, headers...) }
	var many []tar.Header
	for i := range maxEntries / 2 {
		many = append(many, tar.Header{Name: fmt.Sprintf("%d/file", i)})
	}
	for name, c := range map[string]struct {
		pack []byte
		want string
	}{
		"empty":          {nil, "not a pack"},
		"text":           {[]byte("<html>Sign in</html>"), "not a pack"},
		"other manifest": {archive(t, "[]"), "not a pack"},
		"newer":          {archive(t, `{"format":2,"no_solutions":3}`, tar.Header{Name: "../x"}), "format 2 and this release reads format 1; upgrade"},
		"cut short":      {good[:len(good)/2], "cut short"},
		"checksum":       {flipped, "damaged"},
		"above":          {with(tar.Header{Name: "a/../../x"}), "must stay inside"},
		"absolute":       {with(tar.Header{Name: filepath.Join(t.TempDir(), "x")}), "must stay inside"},
		"escape code":    {with(tar.Header{Name: "a\x1b[2J"}), "control character"},
		"symbolic link":  {with(tar.Header{Name: "x", Typeflag: tar.TypeSymlink, Linkname: ".."}), "link or a device"},
		"hard link":      {with(tar.Header{Name: "x", Typeflag: tar.TypeLink, Linkname: manifestFile}), "link or a device"},
		"pipe":           {with(tar.Header{Name: "x", Typeflag: tar.TypeFifo}), "link or a device"},
		"twice":          {with(tar.Header{Name: manifestFile}), "two things"},
		"under a file":   {with(tar.Header{Name: "x"}, tar.Header{Name: "x/y"}), "two things"},
		"deep":           {with(tar.Header{Name: strings.Repeat("a/", maxDepth) + "x"}), "20 folders deep"},
		"large":          {with(tar.Header{Name: "x", Size: MaxSize}), "can hold 64 MB"},
		"many":           {with(many...), "10000 files"},
	} {
		if _, err := Receive(bytes.NewReader(c.pack)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	if written, _ := os.ReadDir(os.Getenv("XDG_CACHE_HOME")); len(written) > 0 {
		t.Errorf("the cache holds %v", written)
	}
}

func TestUnpackingAtOnceAndAfterDamage(t *testing.T) {
	pack := packed(t, sample(t), Options{})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if c, err := Receive(bytes.NewReader(pack)); err != nil || summary(c) != sampleSummary {
				t.Errorf("got %+v, %v", c, err)
			}
		})
	}
	group.Wait()
	c, err := Receive(bytes.NewReader(pack))
	must(t, err)
	note := filepath.Join(c.Labs[0].Dir, "files", "note.txt")
	must(t, os.Remove(note))
	_, err = Receive(bytes.NewReader(pack))
	must(t, err)
	_, err = os.Stat(note)
	must(t, err)
}

func TestAPackIsUnpackedInARelativeCacheFolder(t *testing.T) {
	pack, dir := packed(t, sample(t), Options{}), t.TempDir()
	t.Chdir(dir)
	t.Setenv("XDG_CACHE_HOME", "cache")
	c, err := Receive(bytes.NewReader(pack))
	must(t, err)
	if filepath.Dir(c.Dir) != filepath.Join(dir, "cache", "labs", "courses") {
		t.Errorf("it is in %s", c.Dir)
	}
}

func TestTheDocsHaveTheRealLimits(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/making-a-course.md")
	must(t, err)
	for _, row := range []string{
		fmt.Sprintf("%d KB, %d labs, and a title of %d characters", maxOutlineSize>>10, maxLabs, maxTitle),
		fmt.Sprintf("aliases followed | %d MB", maxText>>20),
		fmt.Sprintf("%d MB, in %d files and folders, %d deep", MaxSize>>20, maxEntries, maxDepth),
	} {
		if !bytes.Contains(page, []byte(row)) {
			t.Errorf("the page does not say %q", row)
		}
	}
}

// FuzzPack takes the archive before it is compressed, since few changes survive gzip's checksum.
func FuzzPack(f *testing.F) {
	zipped, err := gzip.NewReader(bytes.NewReader(packed(f, sample(f), Options{})))
	must(f, err)
	seed, err := io.ReadAll(zipped)
	must(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var pack, again bytes.Buffer
		w, _ := gzip.NewWriterLevel(&pack, gzip.NoCompression)
		_, _ = w.Write(data)
		must(t, w.Close())
		c, err := decode(&pack)
		if err != nil {
			if bytes.Equal(data, seed) {
				t.Errorf("a sound pack was refused: %v", err)
			}
			return
		}
		for name := range c.files {
			if !filepath.IsLocal(name) {
				t.Errorf("accepted the path %q", name)
			}
		}
		must(t, c.encode(&again))
		if same, err := decode(&again); err != nil || same.digest() != c.digest() {
			t.Errorf("writing it again changed it: %v", err)
		}
	})
}
