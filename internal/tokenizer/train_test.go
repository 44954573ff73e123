package tokenizer

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/syrinx/syrinx/internal/setting"
)

var update = flag.Bool("update", false, "rewrite testdata/written")

func train(t *testing.T, text string, size int) string {
	t.Helper()
	content, err := Train(text, size)
	must(t, err)
	return content
}

// TestEveryKindMatchesTokenizers shows that tokenizers reads these files alike.
func TestWrittenFilesAreTheCheckedOnes(t *testing.T) {
	trained := train(t, strings.Join(textsIn(t, "testdata"), "\n"), 600)
	for name, content := range map[string]string{"bytes": write(baseTokens(), nil), "trained": trained} {
		path := "testdata/written/" + name + ".json"
		if *update {
			must(t, os.WriteFile(path, []byte(content), 0o666))
		}
		if content != readFile(t, path) {
			t.Errorf("%s has changed", path)
		}
	}
	tokenizer := parse(t, trained)
	if ids := plain(t, tokenizer, "A"+EndToken); tokenizer.Size() != 600 || !slices.Equal(ids, []int32{'A', EndID}) || !tokenizer.Special(EndID) {
		t.Errorf("got %v of %d", ids, tokenizer.Size())
	}
}

func TestEachMergeIsTheCommonestPair(t *testing.T) {
	text := strings.ReplaceAll(strings.Join(textsIn(t, "testdata")[:60], "\n"), EndToken, "")
	var f file
	must(t, json.Unmarshal([]byte(train(t, text, 5000)), &f))
	var words [][]string
	for rest := text; rest != ""; rest = rest[wordLength(rest):] {
		words = append(words, strings.Split(toLetters(rest[:wordLength(rest)]), ""))
	}
	recount := func() (counts map[string]int, most int) {
		counts = map[string]int{}
		for _, word := range words {
			for i := 1; i < len(word); i++ {
				counts[word[i-1]+" "+word[i]]++
				most = max(most, counts[word[i-1]+" "+word[i]])
			}
		}
		return counts, most
	}
	for _, merge := range f.Model.Merges {
		if counts, most := recount(); counts[merge.(string)] != most || most < 2 {
			t.Fatalf("%q occurs %d times, and another pair %d", merge, counts[merge.(string)], most)
		}
		for w := range words {
			for i := 1; i < len(words[w]); i++ {
				if word := words[w]; word[i-1]+" "+word[i] == merge {
					words[w] = slices.Replace(word, i-1, i+1, word[i-1]+word[i])
				}
			}
		}
	}
	if _, most := recount(); most > 1 {
		t.Errorf("a pair is left that occurs %d times", most)
	}
}

func TestTrainingOnOddInput(t *testing.T) {
	if size := parse(t, train(t, strings.Repeat("a", 1<<20)+"\xff", 1000)).Size(); size != MinSize+6 {
		t.Errorf("a run of one letter gives %d tokens", size)
	}
	if _, err := Train("text", MinSize-1); !errors.Is(err, setting.ErrInvalid) {
		t.Errorf("got %v", err)
	}
	_, err := Train("", 300)
	wantError(t, err, "no text")
}
