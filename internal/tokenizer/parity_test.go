package tokenizer

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/hub"
)

var reference = cmp.Or(os.Getenv("SYRINX_TOKENIZERS"), "testdata")

// compare repeats digests in tools/tokenizer_reference.py.
func compare(t *testing.T, tokenizer *Tokenizer, digestFile string) {
	texts, digests := textsIn(t, reference), strings.Fields(readFile(t, digestFile))
	if len(texts) < 1000 || len(digests) != len(texts) {
		t.Fatalf("%d digests of %d texts", len(digests), len(texts))
	}
	wrong := 0
	for i, text := range texts {
		ids, err := tokenizer.Encode(text)
		must(t, err)
		reversed := slices.Clone(ids)
		slices.Reverse(reversed)
		numbers := strings.Trim(fmt.Sprint(slices.Concat(ids, []int32{-1}, plain(t, tokenizer, text))), "[]")
		results := numbers + " " + tokenizer.Decode(ids) + " " + tokenizer.Decode(reversed)
		if fmt.Sprintf("%06x", crc32.ChecksumIEEE([]byte(results))&0xFFFFFF) != digests[i] {
			if wrong++; wrong <= 3 {
				t.Errorf("text %d, %q, gives %q", i, text, results)
			}
		}
	}
	if wrong > 0 {
		t.Errorf("%d of %d texts differ", wrong, len(texts))
	}
}

func TestEveryKindMatchesTokenizers(t *testing.T) {
	eachIn(t, reference, func(t *testing.T, tokenizer *Tokenizer, path string) {
		compare(t, tokenizer, strings.TrimSuffix(path, ".json")+".digests")
	})
}

func published(t testing.TB) string {
	if os.Getenv("SYRINX_DOWNLOADS") != "1" {
		t.Skip("set SYRINX_DOWNLOADS=1 to download SmolLM2's tokenizer")
	}
	client, err := hub.FromEnvironment()
	must(t, err)
	path, err := client.Fetch(t.Context(), hub.File{Repo: "HuggingFaceTB/SmolLM2-135M-Instruct", Path: "tokenizer.json"})
	must(t, err)
	return readFile(t, path)
}

func TestPublishedTokenizer(t *testing.T) {
	compare(t, parse(t, published(t)), filepath.Join(reference, "published.digests"))
}

func BenchmarkParsePublished(b *testing.B) {
	content := published(b)
	for b.Loop() {
		parse(b, content)
	}
}
