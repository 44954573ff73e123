// Package tokenizer turns text into a language model's tokens and back, as a
// Hugging Face tokenizer.json describes.
package tokenizer

import (
	"slices"
	"strings"
)

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	vocabulary map[string]int32 // the model's, without added tokens
	added      map[string]int32
	tokens     []string
	special    map[int32]bool
	respelled  map[int32]string // added tokens decode as they are once normalised

	// Added tokens are found in the text as typed, or after it is normalised.
	typed, normalized *addedSet
	normalize         normalizer
	divide            divider
	model             model
	unknown           int32
	before, after     []int32
	spelling          spelling
}

// none stands for a token that the vocabulary lacks.
const none = -1

// A model appends the tokens of one word.
type model func(ids []int32, word string) ([]int32, error)

// A piece is a stretch of text on its way to the model.
type piece struct {
	text  string
	first bool // nothing came before it
}

func (p piece) slice(start, end int) piece { return piece{p.text[start:end], p.first && start == 0} }

// Size is one more than the highest id.
func (t *Tokenizer) Size() int { return len(t.tokens) }

// Token returns an id's entry in the vocabulary, or "" if it has none.
func (t *Tokenizer) Token(id int32) string {
	if id < 0 || int(id) >= len(t.tokens) {
		return ""
	}
	return t.tokens[id]
}

// ID is the inverse of Token.
func (t *Tokenizer) ID(token string) (int32, bool) {
	if id, ok := t.added[token]; ok {
		return id, true
	}
	id, ok := t.vocabulary[token]
	return id, ok
}

// Special reports whether a token is a marker, which decoding leaves out.
func (t *Tokenizer) Special(id int32) bool { return t.special[id] }

// Unknown reports whether a token stands for any text that the vocabulary lacks.
func (t *Tokenizer) Unknown(id int32) bool { return id == t.unknown }

// Encode returns the tokens of a text, with those that the model expects around
// it, such as a start token. Invalid UTF-8 is read as U+FFFD.
func (t *Tokenizer) Encode(text string) ([]int32, error) {
	ids, err := t.EncodePlain(text)
	if err != nil {
		return nil, err
	}
	return slices.Concat(t.before, ids, t.after), nil
}

// EncodePlain is Encode with nothing put around the text.
func (t *Tokenizer) EncodePlain(text string) ([]int32, error) {
	return t.encode(text, t.encodeWords(t.model))
}

// encode finds the added tokens, and gives the normalised text between them to rest.
func (t *Tokenizer) encode(text string, rest encoder) ([]int32, error) {
	whole := piece{strings.ToValidUTF8(text, replacement), true}
	return t.typed.encode(nil, whole, func(ids []int32, p piece) ([]int32, error) {
		p, err := t.normalize(p)
		if err != nil {
			return nil, err
		}
		return t.normalized.encode(ids, p, rest)
	})
}

// An encoder appends the tokens of a piece.
type encoder func(ids []int32, p piece) ([]int32, error)

func (t *Tokenizer) encodeWords(m model) encoder {
	return func(ids []int32, p piece) ([]int32, error) {
		words, err := t.divide(nil, p)
		for i := 0; i < len(words) && err == nil; i++ {
			ids, err = m(ids, words[i].text)
		}
		return ids, err
	}
}
