package world

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
)

func FuzzHookRecords(f *testing.F) {
	f.Add("line 1   12  terraform plan\x00prompt 2 0\x00")
	f.Add("\x00\x00" + strings.Repeat("x", 40))
	f.Fuzz(func(t *testing.T, stream string) {
		in := bufio.NewReaderSize(strings.NewReader(stream), 16)
		records := strings.Split(stream, "\x00")
		for i, want := range records {
			if got, err := readRecord(in); got != want || errors.Is(err, io.EOF) != (i == len(records)-1) {
				t.Fatalf("record %d is %q, %v", i, got, err)
			}
		}
	})
}

func TestAHugeRecordIsCutAndSpoilsNoOther(t *testing.T) {
	in := bufio.NewReader(strings.NewReader(strings.Repeat("x", 2*maxHook) + "\x00next\x00"))
	first, _ := readRecord(in)
	if next, err := readRecord(in); len(first) != maxHook || next != "next" || err != nil {
		t.Errorf("got %d bytes, then %.20q, %v", len(first), next, err)
	}
}

// FuzzKeyboard sends its keys to the model alone, and to no terminal.
func FuzzKeyboard(f *testing.F) {
	f.Add([]byte("yex\x7fs\r日本\x7f\x17a b\x15\x03q\x04\x1a\n"))
	f.Add([]byte(strings.Repeat("x", maxLine+9) + "\r"))
	f.Fuzz(func(t *testing.T, keys []byte) {
		for _, to := range []reader{readsLines, secret} {
			var k, replay keyboard
			for _, b := range keys {
				key, line := k.press(b, to)
				for _, e := range lineEvents(key, line, to) {
					a := e.Action
					if key == "" {
						break
					}
					_, named := Key(a.Press)
					switch text := a.Type + a.Keys; {
					case named == (text != ""):
						t.Fatalf("%+v has no one verb", a)
					case text != "" && to == secret:
						t.Fatalf("%q was kept", text)
					case strings.ContainsAny(text, "\r\n\x03\x04\x1a\x1c"):
						t.Fatalf("%q holds a named key", text)
					case a.Type != "":
						for _, b := range []byte(a.Type) {
							replay.press(b, to)
						}
						if _, again := replay.press('\r', to); again != a.Type {
							t.Fatalf("%q is replayed as %v", a.Type, again)
						}
					}
				}
				if len(k.line) > maxLine || len(k.recent) > maxLine {
					t.Fatalf("it holds %d and %d bytes", len(k.line), len(k.recent))
				}
			}
		}
	})
}
