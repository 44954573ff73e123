package tokenizer

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func textsIn(t testing.TB, folder string) (texts []string) {
	t.Helper()
	must(t, json.Unmarshal([]byte(readFile(t, filepath.Join(folder, "texts.json"))), &texts))
	return texts
}

func parse(t testing.TB, content string) *Tokenizer {
	t.Helper()
	tokenizer, err := Parse(content)
	must(t, err)
	return tokenizer
}

// kind returns one of the tokenizers that tools/tokenizer_reference.py trained.
func kind(t testing.TB, name string) *Tokenizer {
	t.Helper()
	return parse(t, readFile(t, "testdata/kinds/"+name+".json"))
}

func eachIn(t *testing.T, folder string, test func(t *testing.T, tokenizer *Tokenizer, path string)) {
	paths, _ := filepath.Glob(filepath.Join(folder, "*", "*.json"))
	if len(paths) == 0 {
		t.Fatalf("%s has no tokenizers", folder)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".json"), func(t *testing.T) {
			tokenizer, err := Load(path)
			must(t, err)
			test(t, tokenizer, path)
		})
	}
}

func plain(t testing.TB, tokenizer *Tokenizer, text string) []int32 {
	t.Helper()
	ids, err := tokenizer.EncodePlain(text)
	must(t, err)
	return ids
}
