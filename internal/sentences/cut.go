// Package sentences hands over a text a sentence at a time, while it is still being written.
package sentences

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syrinx/syrinx/internal/spoken"
)

const (
	// maxContext is the bytes on each side of a stop by which it is judged.
	maxContext = 200
	// maxMarkup is the bytes after which a mark that was never closed stops holding a sentence back.
	maxMarkup = 16 << 10
)

var (
	// A stop is its marks, what closes after them, and for all but Chinese and Japanese a space.
	stop     = regexp.MustCompile("([.!?…‼⁇⁈⁉।॥؟۔։።]+)([\"'”’“‘»«›)\\]*_`~]*)(?:\\s|$)|([。！？｡]+)([\"”’」』）】》*_]*)")
	nextWord = regexp.MustCompile(`^(\s*)[^\pL\pN]*([\pL\pN]+)[^\pL\pN]`)
	// Emphasis opens at the start of a word, unlike a bullet, a product or snake_case.
	openEmphasis = regexp.MustCompile(`(?:^|\s)(?:\*+[^\s*][^*]*|_+[^\s_][^_]*)$`)
	fence        = regexp.MustCompile("(?m)^\\s*(```|~~~)")
	blank        = regexp.MustCompile(`(?s)^.*\n\s*\n`)
)

// A cutter finds where the first sentence of a growing text ends.
type cutter struct {
	options spoken.Options
	passed  int // bytes that hold no end
}

// cut returns the length of the first sentence, without the space after it, or 0 if
// it has yet to end. With idle, the writer has paused, so a space is not awaited.
func (c *cutter) cut(text []byte, idle bool) int {
	for {
		m := stop.FindSubmatchIndex(text[c.passed:])
		if m == nil {
			c.passed = max(c.passed, len(text)-utf8.UTFMax) // a stop may be half there
			return 0
		}
		spaced := m[2] >= 0
		if !spaced {
			copy(m[2:], m[6:])
		}
		start, marksEnd, end := c.passed+m[2], c.passed+m[3], c.passed+m[5]
		c.passed = start
		// What follows may be the rest of "3.5" or "example.com", or a closing quote.
		if before, _ := utf8.DecodeLastRune(text[:start]); !utf8.FullRune(text[end:]) && (!idle || spaced && unicode.IsDigit(before)) {
			return 0
		}
		// A quotation or an ellipsis may well go on.
		plain := len(bytes.Trim(text[marksEnd:end], "*_`~")) == 0 && !bytes.ContainsRune(text[start:end], '…') && !bytes.HasPrefix(text[start:], []byte(".."))
		switch ends, known := c.judge(text[:end], text[end:], plain || idle); {
		case !known:
			return 0
		case ends:
			c.passed = 0
			return end
		}
		c.passed = end
	}
}

// judge asks the reader of whole texts, so that the two agree on abbreviations.
func (c *cutter) judge(before, after []byte, plain bool) (ends, known bool) {
	if inMarkup(before) {
		return false, true
	}
	line := before[max(0, len(before)-maxContext):]
	tail := strings.ToValidUTF8(string(line[bytes.LastIndexByte(line, '\n')+1:]), "")
	sentences := len(spoken.Read(tail, c.options))
	endsBefore := func(next string) bool { return sentences > 0 && len(spoken.Read(tail+next, c.options)) > sentences }
	// An abbreviation leads into one of these, as in "p.m. Tuesday" and "No. 5".
	if plain && endsBefore(" Tuesday") && endsBefore(" 5") {
		return true, true
	}
	if m := nextWord.FindSubmatch(after[:min(len(after), maxContext)]); m != nil {
		return endsBefore(string(m[1]) + string(m[2])), true
	}
	return false, len(after) >= maxContext
}

// inMarkup reports whether text ends inside a tag, a link, a comment, code or emphasis.
func inMarkup(text []byte) bool {
	opened := func(text []byte, opener, closer string) bool {
		return bytes.LastIndex(text, []byte(opener)) > bytes.LastIndex(text, []byte(closer))
	}
	if len(text) > maxMarkup {
		return opened(text[len(text)-maxContext:], "[", "]")
	}
	paragraph := text[len(blank.Find(text)):]
	backticks := bytes.Count(paragraph, []byte("`")) - 3*bytes.Count(paragraph, []byte("```"))
	return opened(text, "<!--", "-->") || len(fence.FindAllIndex(text, -1))%2 == 1 ||
		opened(paragraph, "[", "]") || backticks%2 == 1 || openEmphasis.Match(paragraph)
}
