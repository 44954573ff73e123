package tokenizer

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

const replacement = string(utf8.RuneError)

// Decode returns the text of some tokens, less the special ones and any that
// the vocabulary lacks. Bytes that make no character become U+FFFD.
func (t *Tokenizer) Decode(ids []int32) string {
	d := t.NewDecoder(nil)
	d.wholeRuns = t.spelling.byteFallback
	var text strings.Builder
	for _, id := range ids {
		text.WriteString(d.Add(id))
	}
	return text.String() + d.Flush()
}

// Decoder gives the text of tokens as they arrive.
type Decoder struct {
	t       *Tokenizer
	started bool
	strips  int
	pending []byte
	// tokenizers replaces every byte in a run of fallback bytes if any is wrong.
	// A stream does not wait for the run to end, and replaces only the wrong ones.
	wholeRuns bool
}

// NewDecoder returns a Decoder for what follows a prompt, which may be empty.
// The space between the two, if there is one, comes with the continuation.
func (t *Tokenizer) NewDecoder(prompt []int32) *Decoder {
	d := &Decoder{t: t, strips: t.spelling.strips}
	for _, id := range prompt {
		d.Add(id)
	}
	return d
}

// Add returns the characters that a token completes, as valid UTF-8.
func (d *Decoder) Add(id int32) string {
	sp, token := &d.t.spelling, cmp.Or(d.t.respelled[id], d.t.Token(id))
	if token == "" || d.t.special[id] {
		return ""
	}
	for _, rewrite := range sp.rewrites {
		token = rewrite(token, !d.started)
	}
	if d.started {
		token = sp.separator + token
	}
	d.started = true
	if b, ok := sp.fallbackByte(token); ok {
		if d.pending = append(d.pending, b); d.wholeRuns {
			return ""
		}
	} else if sp.byteFallback {
		return d.Flush() + d.stripped(token)
	} else {
		d.pending = append(d.pending, token...)
	}
	return d.stripped(d.takeCharacters())
}

// Flush returns what stands for a character that the last tokens left unfinished.
func (d *Decoder) Flush() string {
	rest := string(d.pending)
	d.pending = d.pending[:0]
	switch {
	case utf8.ValidString(rest):
		return d.stripped(rest)
	case d.t.spelling.byteFallback:
		return d.stripped(strings.Repeat(replacement, len(rest)))
	}
	return d.stripped(replacement)
}

// takeCharacters leaves pending only the start of a character.
func (d *Decoder) takeCharacters() string {
	var text strings.Builder
	rest := d.pending
	for utf8.FullRune(rest) {
		r, n := utf8.DecodeRune(rest)
		// One U+FFFD stands for all of a start that was cut short.
		for r == utf8.RuneError && !d.t.spelling.byteFallback && n < len(rest) && !utf8.FullRune(rest[:n+1]) {
			n++
		}
		text.WriteRune(r)
		rest = rest[n:]
	}
	d.pending = append(d.pending[:0], rest...)
	return text.String()
}

func (d *Decoder) stripped(text string) string {
	for d.strips > 0 && text != "" {
		rest, found := strings.CutPrefix(text, d.t.spelling.strip)
		if d.strips--; !found || rest == text {
			d.strips = 0
		}
		text = rest
	}
	return text
}
