package main

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/lmtrain"
)

func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func readFromInput(t *testing.T, content string, limit int) (string, error) {
	return readText(t.Context(), &cli.Console{Stdin: strings.NewReader(content)}, "-", limit)
}

func TestTextIsOnlyDecoded(t *testing.T) {
	const mark, text = "\ufeff", "a\u00a0b\r\n\x1b[1m\f\u2028餃😀"
	for _, content := range []string{text, mark + text, inUTF16(mark+text, binary.LittleEndian), inUTF16(mark+text, binary.BigEndian)} {
		path := filepath.Join(t.TempDir(), "text")
		must(t, os.WriteFile(path, []byte(content), 0o600))
		if got, err := readText(t.Context(), nil, path, 100); got != text || err != nil {
			t.Errorf("%q gave %q and %v", content, got, err)
		}
	}
	for content, want := range map[string]string{"tea\ncaf\xe9": "line 2", inUTF16("tea", binary.LittleEndian): "line 1"} {
		if _, err := readFromInput(t, content, 100); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}

func TestChatDecodesAndChecksItsLines(t *testing.T) {
	const turns = "Who?\r\nWhere?\r\n"
	chat := strings.Fields("chat --device cpu --temperature 0 --n 4 --model " + tinyLlamas + "/grouped")
	want, _ := lm(t, turns, 0, chat...)
	if got, _ := lm(t, inUTF16("\ufeff"+turns, binary.LittleEndian), 0, chat...); got != want {
		t.Errorf("UTF-16 gave %q, want %q", got, want)
	}
	if _, stderr := lm(t, "Who?\ncaf\xe9\n", 1, chat...); !strings.Contains(stderr, "line 2 is not text") {
		t.Errorf("Latin-1 gave %q", stderr)
	}
}

func TestTextMayReachItsLimit(t *testing.T) {
	long := strings.Repeat("a", 17<<20)
	if got, err := readFromInput(t, long, lmtrain.MaxTextBytes); got != long {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
	if _, err := readFromInput(t, long, 1<<20); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"a\r\n", "\xff\xfea\x00\x00\xd8", "\xef\xbb\xbf\xe9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if text, _ := readFromInput(t, content, 64); len(text) > 64 || !utf8.ValidString(text) {
			t.Errorf("got %q", text)
		}
	})
}
