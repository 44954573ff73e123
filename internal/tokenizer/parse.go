package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MaxBytes is the size of the largest tokenizer.json that Parse accepts.
const MaxBytes = 64 << 20

const (
	maxTokens = 1 << 21
	maxSteps  = 64 // of one stage, however its sequences nest
)

type file struct {
	Added         []addedToken `json:"added_tokens"`
	Normalizer    *step        `json:"normalizer"`
	PreTokenizer  *step        `json:"pre_tokenizer"`
	PostProcessor *step        `json:"post_processor"`
	Decoder       *step        `json:"decoder"`
	Model         modelFields  `json:"model"`
}

type modelFields struct {
	Type         string           `json:"type"`
	Vocabulary   map[string]int32 `json:"vocab"`
	Merges       []any            `json:"merges"`
	Unknown      *string          `json:"unk_token"`
	FuseUnknown  bool             `json:"fuse_unk"`
	ByteFallback bool             `json:"byte_fallback"`
	IgnoreMerges bool             `json:"ignore_merges"`
	Dropout      float64          `json:"dropout"`
	Prefix       string           `json:"continuing_subword_prefix"`
	Suffix       string           `json:"end_of_word_suffix"`
}

// Parse reads the content of a tokenizer.json, which [ReadFile] keeps exact and
// textfile.Load does not. Like transformers, it ignores truncation and padding.
func Parse(content string) (*Tokenizer, error) {
	if len(content) > MaxBytes {
		return nil, fmt.Errorf("the tokenizer is larger than %d MiB", MaxBytes>>20)
	}
	var f file
	err := json.Unmarshal([]byte(content), &f)
	// Other models give their fields other types, and their name explains more.
	if kind := f.Model.Type; kind != "" && kind != "BPE" && kind != "WordLevel" {
		return nil, unsupported("model", kind, "BPE", "WordLevel")
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, damaged("%q cannot be a JSON %s", mistyped.Field, mistyped.Value)
	} else if err != nil {
		return nil, damaged("%v", err)
	}
	t := &Tokenizer{vocabulary: f.Model.Vocabulary, added: map[string]int32{}, special: map[int32]bool{}, unknown: none}
	for _, read := range []func(*file) error{t.readVocabulary, t.readModel, t.readNormalizer, t.readAdded, t.readDivider, t.readSurround, t.readDecoder} {
		if err := read(&f); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the tokenizer is damaged: %s; download or export it again", fmt.Sprintf(format, args...))
}

func unsupported(what, name string, supported ...string) error {
	only := ""
	if len(supported) > 0 {
		only = ", only " + strings.Join(supported, ", ")
	}
	return fmt.Errorf("the tokenizer's %s %.80q is not supported%s; use a model that does without it", what, name, only)
}

func (t *Tokenizer) readVocabulary(f *file) error {
	if len(t.vocabulary) == 0 {
		return damaged("it has no vocabulary")
	}
	t.tokens = make([]string, 0, len(t.vocabulary)+len(f.Added))
	for token, id := range t.vocabulary {
		if err := t.place(token, id); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tokenizer) place(token string, id int32) error {
	if id < 0 || id >= maxTokens {
		return damaged("the id of %.40q is %d, outside 0 to %d", token, id, maxTokens-1)
	}
	if missing := int(id) + 1 - len(t.tokens); missing > 0 {
		t.tokens = append(t.tokens, make([]string, missing)...)
	}
	if other := t.tokens[id]; other != "" && other != token {
		return damaged("%.40q and %.40q share the id %d", min(token, other), max(token, other), id)
	}
	t.tokens[id] = token
	return nil
}

func (t *Tokenizer) readModel(f *file) (err error) {
	m := &f.Model
	if m.Unknown != nil {
		if id, ok := t.vocabulary[*m.Unknown]; ok {
			t.unknown = id
		}
	}
	switch {
	case m.Type == "BPE" || m.Type == "" && m.Merges != nil: // early files name no type
		t.model, err = newBPE(m, t.unknown)
	case m.Prefix != "":
		err = unsupported("model", "WordPiece", "BPE", "WordLevel")
	default:
		t.model = t.wholeWord
	}
	return err
}

func (t *Tokenizer) wholeWord(ids []int32, word string) ([]int32, error) {
	if id, ok := t.vocabulary[word]; ok {
		return append(ids, id), nil
	}
	if t.unknown == none {
		return nil, noToken(word)
	}
	return append(ids, t.unknown), nil
}

func noToken(text string) error {
	return fmt.Errorf("the model has no token for %.40q, and none for unknown text; leave it out", text)
}

// readSurround takes the tokens that the post-processor puts around a text.
func (t *Tokenizer) readSurround(f *file) error {
	return f.PostProcessor.each(func(s *step) error {
		if s.Type == "ByteLevel" { // it only moves offsets
			return nil
		}
		if s.Type != "TemplateProcessing" {
			return unsupported("post-processor", s.Type, "ByteLevel", "TemplateProcessing")
		}
		var around [2][]int32
		texts := 0
		for _, part := range s.Single {
			if part.SpecialToken == nil {
				texts++
				continue
			}
			token, ok := s.SpecialTokens[part.SpecialToken.ID]
			if !ok || slices.ContainsFunc(token.IDs, func(id int32) bool { return t.Token(id) == "" }) {
				return damaged("its post-processor adds %.40q, which is not in the vocabulary", part.SpecialToken.ID)
			}
			side := &around[min(texts, 1)]
			if *side = append(*side, token.IDs...); len(*side) > maxSteps {
				return damaged("its post-processor adds more than %d tokens", maxSteps)
			}
		}
		if texts != 1 {
			return damaged("its post-processor has %d places for the text", texts)
		}
		t.before, t.after = append(around[0], t.before...), append(t.after, around[1]...)
		return nil
	})
}

// pairOf reads a merge, which is "a b" or ["a", "b"].
func pairOf(merge any) (left, right string, ok bool) {
	switch m := merge.(type) {
	case string:
		return strings.Cut(m, " ")
	case []any:
		if len(m) == 2 {
			left, isText := m[0].(string)
			right, ok := m[1].(string)
			return left, right, isText && ok
		}
	}
	return "", "", false
}
