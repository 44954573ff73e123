// Package spelling turns words into what a cloning model reads, alike for speaking and for training.
package spelling

import (
	"slices"
	"unicode"

	"github.com/syrinx/syrinx/internal/script"
	"github.com/syrinx/syrinx/internal/spoken"
	"github.com/syrinx/syrinx/internal/text"
)

// AsSaid returns a transcript as it was said, with numbers in words.
func AsSaid(transcript string) string {
	return script.Spoken(script.Read(transcript, spoken.Options{English: spoken.LooksEnglish(transcript)}))
}

// Tokens replaces each character that the vocabulary lacks by the nearest that it has, if there is one.
func Tokens(vocabulary *text.Vocab, words string) []string {
	folded, _ := spoken.Fold(words, func(r rune) bool {
		// Han characters, and the brackets of inline pinyin, reach the model as other tokens.
		return unicode.Is(unicode.Han, r) || r == '[' || r == ']' || len(vocabulary.Unknown([]string{string(r)})) == 0
	})
	return text.TokensWithPinyin(folded)
}

// AnyReadable reports whether the vocabulary has one of the tokens that make a sound.
func AnyReadable(vocabulary *text.Vocab, tokens []string) bool {
	return slices.ContainsFunc(tokens, func(token string) bool { return text.Speakable(token) && len(vocabulary.Unknown([]string{token})) == 0 })
}
