package tokenizer

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func stream(t *testing.T, tokenizer *Tokenizer, prompt, ids []int32) string {
	t.Helper()
	d, text := tokenizer.NewDecoder(prompt), ""
	for _, id := range ids {
		if text += d.Add(id); !utf8.ValidString(text) {
			t.Fatalf("%v gives %q", ids, text)
		}
	}
	return text + d.Flush()
}

func TestStreamContinuesAnyPrompt(t *testing.T) {
	eachIn(t, "testdata", func(t *testing.T, tokenizer *Tokenizer, _ string) {
		for i, text := range textsIn(t, "testdata")[:200] {
			ids := plain(t, tokenizer, text)
			cut := i % (len(ids) + 1)
			d, got := tokenizer.NewDecoder(nil), ""
			for _, id := range ids[:cut] {
				got += d.Add(id)
			}
			if got += stream(t, tokenizer, ids[:cut], ids[cut:]); got != tokenizer.Decode(ids) {
				t.Fatalf("cut at %d, %q streams as %q", cut, tokenizer.Decode(ids), got)
			}
			slices.Reverse(ids)
			stream(t, tokenizer, nil, ids)
		}
	})
}

func TestContinuationBringsItsSpace(t *testing.T) {
	for _, name := range []string{"words", "metaspace", "llama2", "mistral", "llama3"} {
		tokenizer := kind(t, name)
		prompt, whole := plain(t, tokenizer, "the"), plain(t, tokenizer, "the quiet")
		if !slices.Equal(whole[:len(prompt)], prompt) {
			prompt, whole = plain(t, tokenizer, "😀"), plain(t, tokenizer, "😀 quiet")
		}
		if got := stream(t, tokenizer, prompt, whole[len(prompt):]); got != " quiet" {
			t.Errorf("%s continues with %q", name, got)
		}
		start, _ := tokenizer.ID("<s>")
		if got := stream(t, tokenizer, []int32{start}, plain(t, tokenizer, "quiet")); got != "quiet" {
			t.Errorf("%s starts with %q", name, got)
		}
	}
}

func TestCharacterComesWithItsLastByte(t *testing.T) {
	for _, tokenizer := range []*Tokenizer{parse(t, write(baseTokens(), nil)), kind(t, "llama2")} {
		ids := plain(t, tokenizer, "🦉")
		d := tokenizer.NewDecoder(ids[:len(ids)-4])
		var got []string
		for _, id := range slices.Concat(ids[len(ids)-4:], []int32{-1, 1 << 30, ids[len(ids)-4]}) {
			got = append(got, d.Add(id))
		}
		if got = append(got, d.Flush(), d.Flush()); !slices.Equal(got, []string{"", "", "", "🦉", "", "", "", "\ufffd", ""}) {
			t.Errorf("got %q", got)
		}
	}
}

// Quadratic work on these would outlast any test timeout.
func TestMegabyteWords(t *testing.T) {
	for name, unit := range map[string]string{"gpt2": "a", "llama3": " ", "llama2": "th"} {
		tokenizer, text := kind(t, name), strings.Repeat(unit, 1<<20/len(unit))
		ids := plain(t, tokenizer, text)
		if got := tokenizer.Decode(ids); len(ids) >= len(text) || got != text && got != " "+text {
			t.Errorf("%s makes %d tokens and %d bytes", name, len(ids), len(got))
		}
	}
}

func TestQuotedTextMakesNoSpecialTokens(t *testing.T) {
	eachIn(t, "testdata", func(t *testing.T, tokenizer *Tokenizer, _ string) {
		marker := func(id int32) bool { return tokenizer.Special(id) && id != tokenizer.unknown }
		for _, text := range textsIn(t, "testdata")[:300] {
			ids, err := tokenizer.EncodeQuoted(tokenizer.Quote(text))
			must(t, err)
			if slices.ContainsFunc(ids, marker) {
				t.Fatalf("%q gives %v", text, ids)
			}
			if usual := plain(t, tokenizer, text); !strings.Contains(text, "<") && !slices.Equal(ids, usual) {
				t.Fatalf("%q gives %v, not %v", text, ids, usual)
			}
		}
	})
}

func TestQuotingKeepsTheCharacters(t *testing.T) {
	const file = `{"normalizer": {"type": "Lowercase"}, "decoder": {"type": "Fuse"}, "added_tokens": [
		{"id": 4, "content": "<s>", "special": true, "normalized": true}, {"id": 5, "content": "§", "special": true}],
		"model": {"vocab": {"<": 0, "s": 1, ">": 2, "<s": 3, "<s>": 4, "§": 5}, "merges": ["< s", "<s >"]}}`
	tokenizer := parse(t, file)
	for text, want := range map[string]string{"<s>": "<s>", "s<S>s": "s<s>s", "s§": "s", "<\ufdd0s>": "<s>"} {
		ids, err := tokenizer.EncodeQuoted("<s>" + tokenizer.Quote(text) + "§")
		must(t, err)
		inner := ids[1 : len(ids)-1]
		if ids[0] != 4 || ids[len(ids)-1] != 5 || tokenizer.Decode(ids) != want || slices.ContainsFunc(inner, tokenizer.Special) {
			t.Errorf("%q gives %v", text, ids)
		}
	}
}

func FuzzEncode(f *testing.F) {
	for _, seed := range []string{"it's  <s>😀", "\xff\xe2\x82<both> \xf0", "\ufdd0<\ufdd0s>"} {
		f.Add(seed)
	}
	lossless := parse(f, write(baseTokens(), nil))
	kinds := []*Tokenizer{kind(f, "gpt2"), kind(f, "llama3"), kind(f, "llama2"), kind(f, "words"), kind(f, "merging")}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tokenizer := range kinds {
			stream(t, tokenizer, nil, plain(t, tokenizer, text))
		}
		ids, err := lossless.EncodeQuoted(lossless.Quote(text))
		must(t, err)
		want := strings.ReplaceAll(strings.ToValidUTF8(text, replacement), quoteMark, replacement)
		if got := lossless.Decode(ids); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
