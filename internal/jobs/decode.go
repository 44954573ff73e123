package jobs

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/syrinx/syrinx/internal/textfile"
)

// softBreaks may stand bare in a JSON string or a cell, where they do not end the item.
var softBreaks = strings.NewReplacer("\v", " ", "\u0085", " ", "\u2028", " ", "\u2029", " ")

func (r *reader) decode(source io.Reader, name string, itemPerLine bool) (string, error) {
	data, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read %s: %w", name, textfile.WithoutPath(err))
	case len(data) > MaxBytes:
		return "", fmt.Errorf("%s is larger than the limit of %d MiB; split it", name, MaxBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")):
		return "", fmt.Errorf("%s is a workbook or a document; save it as CSV or plain text", name)
	}
	if itemPerLine && utf8.Valid(data) && !bytes.Contains(data, []byte{0}) {
		data = []byte(softBreaks.Replace(string(data)))
	}
	content, err := textfile.Read(bytes.NewReader(data), MaxBytes)
	if err != nil && looksWestern(data) {
		if data, err = charmap.Windows1252.NewDecoder().Bytes(data); err == nil {
			content, err = textfile.Read(bytes.NewReader(data), MaxBytes)
		}
		r.warn("%s is not UTF-8, and is read as Windows-1252; if its accents are wrong, save it as UTF-8", name)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	}
	return content, nil
}

// looksWestern tells what Excel saves in western Europe and the Americas from damaged UTF-8, which has some whole
// characters, and from the code pages of other scripts, whose words are runs of high bytes.
func looksWestern(data []byte) bool {
	const longestRun, unassigned = 3, "\x00\x81\x8D\x8F\x90\x9D"
	run, found := 0, false
	for i, b := range data {
		if run++; b < utf8.RuneSelf {
			run = 0
		}
		if _, size := utf8.DecodeRune(data[i:]); size > 1 || run > longestRun || strings.IndexByte(unassigned, b) >= 0 {
			return false
		}
		found = found || run > 0
	}
	return found
}
