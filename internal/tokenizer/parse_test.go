package tokenizer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func withStage(stage string) string {
	return `{"model": {"type": "WordLevel", "vocab": {"a": 0}}, ` + stage + `}`
}

func withModel(fields string) string {
	return `{"model": {"type": "BPE", "vocab": {"a": 0, "b": 1}, ` + fields + `}}`
}

var faults = map[string]string{
	``:                                       "damaged",
	`{"model": {"vocab": {"a"`:               "damaged",
	`[]`:                                     "cannot be a JSON array",
	`{}`:                                     "no vocabulary",
	`{"model": {"vocab": {"a": "one"}}}`:     `"model.vocab" cannot be a JSON string`,
	`{"model": {"vocab": {"a": -1}}}`:        `the id of "a" is -1`,
	`{"model": {"vocab": {"a": 9999999}}}`:   "outside 0 to",
	`{"model": {"vocab": {"a": 0, "b": 0}}}`: `"a" and "b" share the id 0`,
	`{"model": {"vocab": [["a", 0.5]], "type": "Unigram"}}`: `model "Unigram" is not supported`,
	`{"model": {"type": "WordPiece"}}`:                      `"WordPiece"`,

	withModel(`"merges": ["a b"]`):            `merge 1 needs "ab"`,
	withModel(`"merges": [["a"]]`):            "merge 1 is not a pair",
	withModel(`"dropout": 0.1`):               `"dropout"`,
	withModel(`"end_of_word_suffix": "</w>"`): `"end_of_word_suffix"`,

	withStage(`"added_tokens": [{"id": 0, "content": "b\n"}]`):                                                 "share the id",
	withStage(`"normalizer": {"type": "Sequence", "normalizers": [{"type": "Precompiled"}]}`):                  `normaliser "Precompiled"`,
	withStage(`"normalizer": {"type": "StripAccents"}`):                                                        `normaliser "StripAccents" is not supported, only NFC, `,
	withStage(`"pre_tokenizer": {"type": "BertPreTokenizer"}`):                                                 `pre-tokeniser "BertPreTokenizer" is not supported, only ByteLevel, `,
	withStage(`"pre_tokenizer": {"type": "CharDelimiterSplit", "delimiter": " "}`):                             `pre-tokeniser "CharDelimiterSplit" is not supported, only ByteLevel, `,
	withStage(`"normalizer": {"type": "Replace"}`):                                                             "no pattern",
	withStage(`"pre_tokenizer": {"type": "UnicodeScripts"}`):                                                   `"UnicodeScripts"`,
	withStage(`"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "("}}`):                                 `pattern "("`,
	withStage(`"pre_tokenizer": {"type": "Punctuation", "behavior": "Odd"}`):                                   `"Odd"`,
	withStage(`"pre_tokenizer": {"type": "Metaspace"}`):                                                        "no replacement",
	withStage(`"post_processor": {"type": "BertProcessing"}`):                                                  `"BertProcessing"`,
	withStage(`"post_processor": {"type": "TemplateProcessing"}`):                                              "0 places",
	withStage(`"post_processor": {"type": "TemplateProcessing", "single": [{"SpecialToken": {"id": "<s>"}}]}`): `adds "<s>"`,
	withStage(`"decoder": {"type": "CTC"}`):                                                                    `decoder "CTC"`,
}

func TestFaultsAreNamed(t *testing.T) {
	for content, want := range faults {
		_, err := Parse(content)
		wantError(t, err, want)
	}
	_, err := Parse(strings.Repeat(" ", MaxBytes+1))
	wantError(t, err, "larger than 64 MiB")
	_, err = parse(t, withStage(`"decoder": null`)).Encode("b")
	wantError(t, err, `no token for "b"`)
}

func TestLoadKeepsEveryCharacter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokenizer.json")
	content := "\ufeff{\"model\": {\"vocab\": {\" \": 0,\r\n\"\u00a0\": 1, \"\u2028\": 2, \"\ufeff\": 3, \"\u0085\": 5}, \"merges\": []}}"
	must(t, os.WriteFile(path, []byte(content), 0o666))
	tokenizer, err := Load(path)
	must(t, err)
	if ids := plain(t, tokenizer, " \u00a0\u2028\ufeff\u0085"); !slices.Equal(ids, []int32{0, 1, 2, 3, 5}) || tokenizer.Size() != 6 {
		t.Errorf("got %v of %d", ids, tokenizer.Size())
	}
	_, err = ReadFile(path, 10)
	wantError(t, err, "larger than the limit")
}

func FuzzParse(f *testing.F) {
	for content := range faults {
		f.Add(content)
	}
	f.Add(withStage(`"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "\\w*"}, "behavior": "MergedWithNext"}`))
	f.Add(withStage(`"normalizer": {"type": "Strip", "strip_left": true}, "pre_tokenizer": {"type": "ByteLevel"}`))
	f.Add(readFile(f, "testdata/kinds/llama2.json"))
	f.Fuzz(func(t *testing.T, content string) {
		tokenizer, err := Parse(content)
		if err != nil {
			wantError(t, err, "tokenizer")
			return
		}
		for _, text := range []string{" ", "a b<s> é\xff"} {
			ids, _ := tokenizer.EncodeQuoted(text + tokenizer.Quote(text))
			if slices.ContainsFunc(ids, func(id int32) bool { return id < 0 || int(id) >= tokenizer.Size() }) {
				t.Errorf("%v are not all below %d", ids, tokenizer.Size())
			}
			stream(t, tokenizer, nil, ids)
		}
	})
}
