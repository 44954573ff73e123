package tokenizer

import (
	"encoding/json"
	"strings"
)

// The tokenizers that this package writes give each byte its own value as an
// id, then EndToken, then the merges.
const (
	EndToken = "<|endoftext|>"
	EndID    = 256
	// MinSize is the size of the tokenizer that has no merges.
	MinSize = EndID + 1
)

func baseTokens() []string {
	tokens := make([]string, 0, MinSize)
	for _, letter := range letterOfByte {
		tokens = append(tokens, string(letter))
	}
	return append(tokens, EndToken)
}

func write(tokens []string, merges []pair) string {
	type object = map[string]any
	vocabulary := make(map[string]int, len(tokens))
	for id, token := range tokens {
		vocabulary[token] = id
	}
	// Every version of tokenizers reads merges as strings.
	lines := make([]string, len(merges))
	for i, m := range merges {
		lines[i] = tokens[m[0]] + " " + tokens[m[1]]
	}
	byteLevel := object{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true}
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	// Strings, numbers and booleans always encode.
	_ = e.Encode(object{
		"version":       "1.0",
		"added_tokens":  []addedToken{{ID: EndID, Content: EndToken, Special: true}},
		"pre_tokenizer": byteLevel,
		"decoder":       byteLevel,
		"model":         object{"type": "BPE", "vocab": vocabulary, "merges": lines},
	})
	return b.String()
}
