package tokenizer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// quoteMark is a noncharacter: Unicode keeps it for a program's own use.
const quoteMark = "\ufdd0"

// Quote marks whatever in a text would be read as a special token, so that
// EncodeQuoted reads it as characters, even inside a longer text. It returns
// other text unchanged.
func (t *Tokenizer) Quote(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, replacement), quoteMark, replacement)
	text = markAfter(text, t.typed.startsSpecial)
	// Normalising can make a special token of text that did not look like one.
	// Nothing says which characters did that, so all are marked.
	if p, err := t.normalize(piece{text: text}); err == nil && t.normalized.holdsSpecial(p.text) {
		text = markAfter(text, func(rest string) bool { return runLength(rest[:1], unicode.IsSpace) == 0 })
	}
	return text
}

// markAfter marks each character that starts a wanted rest of the text.
func markAfter(text string, wanted func(rest string) bool) string {
	var b strings.Builder
	for i, r := range text {
		b.WriteRune(r)
		if wanted(text[i:]) {
			b.WriteString(quoteMark)
		}
	}
	return b.String()
}

func (s *addedSet) startsSpecial(text string) bool {
	return slices.ContainsFunc(s.lengths[text[0]], func(n int) bool {
		token := s.byText[text[:min(n, len(text))]]
		return token != nil && token.Special
	})
}

func (s *addedSet) holdsSpecial(text string) bool {
	for i := range text {
		if s.startsSpecial(text[i:]) {
			return true
		}
	}
	return false
}

// EncodeQuoted is EncodePlain for a text, parts of which came from Quote.
func (t *Tokenizer) EncodeQuoted(text string) ([]int32, error) {
	words := t.encodeWords(t.withoutSpecial)
	return t.encode(text, func(ids []int32, p piece) ([]int32, error) {
		if p.text = strings.ReplaceAll(p.text, quoteMark, ""); p.text == "" {
			return ids, nil
		}
		return words(ids, p)
	})
}

// withoutSpecial is the model, whose own vocabulary may hold the special
// tokens, made to spell out a word in which it finds one.
func (t *Tokenizer) withoutSpecial(ids []int32, word string) ([]int32, error) {
	forbidden := func(id int32) bool { return t.special[id] && id != t.unknown }
	start := len(ids)
	ids, err := t.model(ids, word)
	if err != nil || !slices.ContainsFunc(ids[start:], forbidden) {
		return ids, err
	}
	ids = ids[:start]
	for i, r := range word {
		if ids, err = t.model(ids, word[i:i+utf8.RuneLen(r)]); err != nil {
			return nil, err
		}
	}
	return ids[:start+len(slices.DeleteFunc(ids[start:], forbidden))], nil
}
