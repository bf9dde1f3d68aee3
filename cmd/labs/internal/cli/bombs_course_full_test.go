//go:build full && linux && !race

package cli

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/labs"
)

const (
	courseHead = "format: 1\ntitle: x\nlabs: "
	oneStep    = "steps: {id: s, checks: {label: x, shell: 'test -e x'}, solution: {in: A, run: touch x}}"
	oneLesson  = "# X\n## A {#a}\n### S {#s}\nGo.\n"
)

// packOf returns a pack that has the same text under a number of names. A # in the name stands for the number.
func packOf(t *testing.T, count int, name, text string) string {
	var data bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&data, gzip.BestSpeed)
	must(t, err)
	archive := tar.NewWriter(zipper)
	add := func(name, text string) {
		must(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))}))
		_, _ = io.WriteString(archive, text) // A buffer takes every write.
	}
	add("pack.json", `{"format": 1}`)
	add("course.yaml", courseHead+"locking")
	for i := range count {
		add(strings.ReplaceAll(name, "#", fmt.Sprint(i)), text)
	}
	must(t, archive.Close())
	must(t, zipper.Close())
	return data.String()
}

func TestCoursesUnderACap(t *testing.T) {
	outline := func(name, text, says string) bomb {
		return bomb{name, "labs validate .", map[string]string{"course.yaml": text}, 1, says}
	}
	pack := func(name, data string, code int, says string) bomb {
		return bomb{name, "labs validate x.labs", map[string]string{"x.labs": data}, code, says}
	}
	const tooLarge = "a pack can hold 64 MB in 10000 files"
	zeros := packOf(t, 1, "x", strings.Repeat("\x00", 60<<20))
	try(t, capSeconds,
		bomb{"a huge course.yaml", "truncate -s 9G course.yaml; labs validate .", nil, 1, "limit of 64 KB"},
		bomb{"an endless course.yaml", "ln -s /dev/zero course.yaml; labs validate .", nil, 1, "not a regular file"},
		outline("laughs", courseHead+laughs(), "each item of labs"),
		outline("deep brackets", courseHead+strings.Repeat("[", 65_000), "not valid YAML"),
		outline("many labs", courseHead+"["+numbered(9000, "a#,")+"]", "from 1 to 100 labs"),
		outline("unknown keys", numbered(7000, "k#: x\n"), "100 problems"),
		outline("a mistake on the last line", courseHead+"\n"+strings.Repeat("- a\n", 16_000)+"@", "not valid YAML"),
		outline("a long title", "format: 1\nlabs: locking\ntitle: "+strings.Repeat("x", 60_000), "1 to 200 characters"),
		bomb{"many large labs", "for i in {0..99}; do cp -r large a$i; done; labs validate .", map[string]string{
			"course.yaml":    courseHead + "[" + numbered(100, "a#,") + "]",
			"large/lab.yaml": "after: [" + strings.Repeat("{run: x},", 100_000) + "]",
		}, 1, "limit of 8 MB"},
		bomb{"a huge pack", "truncate -s 9G x.labs; labs validate x.labs", nil, 2, "not a pack"},
		pack("a large file", packOf(t, 1, "x", strings.Repeat("x", 65<<20)), 2, tooLarge),
		pack("large files", packOf(t, 10, "#", strings.Repeat("x", 10<<20)), 2, tooLarge),
		pack("many files", packOf(t, 10_000, "#", ""), 2, tooLarge),
		pack("zeros after the end", strings.Repeat(zeros, 150), 2, tooLarge),
		pack("a deep path", packOf(t, 1, strings.Repeat("a/", 400_000)+"a", ""), 2, "20 folders deep"),
		pack("a long name", packOf(t, 1, strings.Repeat("a", 800_000), ""), 2, "cannot hold the path"),
		pack("the largest file", zeros, 0, "ok"),
		pack("the most files", packOf(t, 9990, "#", strings.Repeat("x", 6000)), 0, "ok"),
	)
}

// A long course has ten labs.
func TestTenTimesACourseUnderACap(t *testing.T) {
	lab, err := labs.Open("locking")
	must(t, err)
	const copies = `root=$TESTDATA/../../../../..; cp "$root/labs/rules.yaml" .
for i in {0..99}; do cp -r "$root/labs/locking" a$i; cp "$root/content/locking/lesson.md" a$i; sed -i "s/^id: .*/id: a$i/" a$i/lab.yaml; done; `
	files := map[string]string{"course.yaml": courseHead + "[" + numbered(100, "a#,") + "]"}
	try(t, 12*capSeconds, bomb{"packed and opened", copies + "labs pack . -o x.labs; labs show x.labs/a99 | head -3", files, 0, lab.Title})
}

func TestHandedOutCoursesUnderACap(t *testing.T) {
	routes := http.NewServeMux()
	board := httptest.NewServer(routes)
	defer board.Close()
	endless := func(start string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", class.PackType)
			more := strings.Repeat("x", 1<<16)
			for _, err := io.WriteString(w, start); err == nil; {
				_, err = io.WriteString(w, more)
			}
		}
	}
	offering := func(count int, pack string) http.HandlerFunc {
		offer := class.Offer{Course: class.Course{Lab: "x"}, Pack: class.Digest([]byte(pack))}
		return func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(class.Reply{Kind: class.ReplyKind, Labs: slices.Repeat([]class.Offer{offer}, count)})
		}
	}
	join := func(name string, offers, pack http.HandlerFunc, code int, says string) bomb {
		path := "/" + strings.ReplaceAll(name, " ", "-") + "/"
		routes.Handle(path+class.LabsPath, offers)
		routes.Handle(path+class.PackPath, pack)
		return bomb{name, "labs run --web --no-open --join " + board.URL + path + "k7m2-x9qp", nil, code, says}
	}
	large := packOf(t, 10, "#", strings.Repeat("x", 10<<20))
	try(t, capSeconds,
		join("an endless list", endless(`{"kind": "`), http.NotFound, 3, "other than a board"),
		join("many labs", offering(501, ""), http.NotFound, 2, "from 1 to 500"),
		join("an endless pack", offering(1, "x"), endless(""), 3, "limit of 64 MiB"),
		join("a pack that unpacks to too much", offering(1, large), func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", class.PackType)
			_, _ = io.WriteString(w, large)
		}, 3, "a pack can hold 64 MB"),
	)
}

// oneScene returns the files of a lab with some keys of its own, and some of its scene's.
func oneScene(labKeys, sceneKeys string) map[string]string {
	return map[string]string{"lab.yaml": "format: 1\nid: x\ntitle: x\n" + labKeys + "\nscenes: {id: a, " + sceneKeys + "}", "lesson.md": oneLesson}
}

func TestProvidersUnderACap(t *testing.T) {
	const at = "mirror/registry.terraform.io/a/b/"
	var claims bytes.Buffer
	archive := zip.NewWriter(&claims)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "terraform-provider-b", Method: zip.Deflate, UncompressedSize64: 9 << 30})
	must(t, err)
	must(t, archive.Close())
	install := func(name, first, says string) bomb {
		files := oneScene("providers: {a/b: 1.0.0}", oneStep)
		files[at+"1.0.0.json"] = fmt.Sprintf(`{"archives": {"linux_%s": {"url": "b.zip"}}}`, runtime.GOARCH)
		files[at+"b.zip"] = claims.String()
		return bomb{name, first + "LABS_PROVIDER_MIRROR=$PWD/mirror labs install . --tool terraform", files, 3, says}
	}
	try(t, capSeconds,
		bomb{"many providers", "labs validate .", oneScene("providers: {"+numbered(999, "a/b#: 1.0.0,")+"}", oneStep), 1, "16 providers"},
		bomb{"a long source", "labs validate .", oneScene("providers: {a/b: "+strings.Repeat("1.", 400_000)+"}", oneStep), 1, "version"},
		install("an endless listing", "ln -sf /dev/zero "+at+"1.0.0.json; ", "too large"),
		install("an endless zip", "ln -sf /dev/zero "+at+"b.zip; ", "too large"),
		install("a zip that unpacks to too much", "", "limit of 2 GB"),
	)
}

func TestServicesUnderACap(t *testing.T) {
	lab := func(name, command, keys string, code int, says string) bomb {
		return bomb{name, "labs " + command + " .", oneScene("tools: none", keys+", "+oneStep), code, says}
	}
	try(t, capSeconds,
		lab("many services", "validate", "services: ["+numbered(999, "{id: s#, run: x},")+"]", 1, "8 services"),
		lab("a long command", "validate", "services: {id: s, run: "+strings.Repeat("x", 900_000)+"}", 1, "16 KB"),
		lab("large variables", "validate", "env: {"+numbered(999, "V#: "+strings.Repeat("x", 900)+",")+"}", 1, "64 KB"),
		lab("the most services and variables", "test", "env: {"+numbered(900, "V#: "+strings.Repeat("x", 64)+",")+"}, services: ["+
			numbered(8, "{id: s#, run: exec sleep infinity, ready: 'true'},")+"]", 0, "ok"),
		lab("a service that floods", "test", "services: {id: s, run: 'head -c 100M /dev/zero | tr -c x x; exit 7'}", 1, "exit status 7"),
	)
}

func TestPoliciesUnderACap(t *testing.T) {
	policy := func(name, text, line string, code int, says string) bomb {
		files := oneScene("backends: s3", "steps: {id: s, checks: {label: x, policy: {principal: ci, allows: read "+strings.Repeat("a", 1000)+"}}, solution: {in: A, run: '"+line+"'}}")
		files["files/iam/ci.json"], files["files/next"] = "{}", text
		return bomb{name, "labs test .", files, code, says}
	}
	const use = "mv next iam/ci.json"
	document := func(statements string) string {
		return `{"Version": "2012-10-17", "Statement": [` + statements + `{"Effect": "Allow", "Action": "*", "Resource": "*"}]}`
	}
	deny := func(key string) string {
		return `{"Effect":"Deny","Action":"*","Resource":"arn:aws:s3:::tfstate/` + key + `"},`
	}
	try(t, capSeconds,
		policy("a huge policy", "", "truncate -s 9G iam/ci.json", 1, "over 64 KB"),
		policy("many statements", document(strings.Repeat(deny("x"), 900)), use, 1, "6144 characters"),
		policy("deep brackets", strings.Repeat("\n", 58_000)+strings.Repeat("[", 3000)+strings.Repeat("]", 3000), use, 1, "a policy is an object"),
		policy("a dear pattern", document(deny(strings.Repeat("*a", 2900)+"b")), use, 0, "ok"),
		policy("ten times the usual", document(numbered(80, deny("#"))), use, 0, "ok"),
	)
}
