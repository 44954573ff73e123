package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A byte-level vocabulary writes each byte as a visible character: its own in
// Latin-1 if it has one, and otherwise the next from U+0100.
var letterOfByte, byteOfLetter = func() (letters [256]rune, bytes map[rune]byte) {
	bytes = map[rune]byte{}
	spare := rune(256)
	for b := range rune(256) {
		letters[b] = b
		if b == ' ' || !unicode.IsPrint(b) {
			letters[b] = spare
			spare++
		}
		bytes[letters[b]] = byte(b)
	}
	return letters, bytes
}()

func toLetters(bytes string) string {
	var b strings.Builder
	b.Grow(len(bytes) + 1)
	for i := range len(bytes) {
		b.WriteRune(letterOfByte[bytes[i]])
	}
	return b.String()
}

// toBytes leaves alone a token that is not in the alphabet, as added ones may be.
func toBytes(token string) string {
	bytes := make([]byte, 0, len(token))
	for _, r := range token {
		b, ok := byteOfLetter[r]
		if !ok {
			return token
		}
		bytes = append(bytes, b)
	}
	return string(bytes)
}

func (s *step) byteLevel(words []piece, p piece) ([]piece, error) {
	if err := checkGrowth(2 * len(p.text)); err != nil {
		return nil, err
	}
	if unlessOff(s.AddPrefixSpace) && p.text[0] != ' ' {
		p.text = " " + p.text
	}
	for p.text != "" {
		n := len(p.text)
		if unlessOff(s.UseRegex) {
			n = wordLength(p.text)
		}
		words = append(words, piece{toLetters(p.text[:n]), p.first})
		p = p.slice(n, len(p.text))
	}
	return words, nil
}

var (
	contractions = []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}
	wordClasses  = []func(rune) bool{
		unicode.IsLetter,
		unicode.IsNumber,
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsSpace(r) },
	}
)

// wordLength measures the first word of a text as GPT-2's pattern does: a
// contraction, a run of one class with the space before it, or white space
// short of the last character, which the next word may want.
func wordLength(text string) int {
	for _, c := range contractions {
		if strings.HasPrefix(text, c) {
			return len(c)
		}
	}
	rest := strings.TrimPrefix(text, " ")
	for _, class := range wordClasses {
		if n := runLength(rest, class); n > 0 {
			return len(text) - len(rest) + n
		}
	}
	n := runLength(text, unicode.IsSpace)
	if _, last := utf8.DecodeLastRuneInString(text[:n]); n < len(text) && last < n {
		return n - last
	}
	return n
}
