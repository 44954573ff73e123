package tokenizer

import (
	"container/heap"
	"errors"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/setting"
)

const (
	// maxTrainedSize keeps a trained file well within MaxBytes.
	maxTrainedSize = 1 << 18
	// maxTrainedWord cuts up longer words, since each merge passes over a whole word.
	maxTrainedWord = 64
)

// Train learns byte-level BPE from a text, and returns its tokenizer.json. That
// has size tokens, or fewer if no pair is left that occurs twice.
func Train(text string, size int) (string, error) {
	if size < MinSize || size > maxTrainedSize {
		return "", setting.Invalid("a vocabulary of %d tokens is not possible; choose from %d to %d", size, MinSize, maxTrainedSize)
	}
	if text == "" {
		return "", errors.New("there is no text to learn tokens from")
	}
	t := newTrainer(strings.ToValidUTF8(text, replacement))
	tokens := baseTokens()
	ids := map[string]int32{}
	var merges []pair
	for len(tokens) < size {
		best, ok := t.commonest()
		if !ok {
			break
		}
		// Two pairs can spell one token.
		joined := tokens[best[0]] + tokens[best[1]]
		if _, known := ids[joined]; !known {
			ids[joined] = int32(len(tokens))
			tokens = append(tokens, joined)
		}
		merges = append(merges, best)
		t.merge(best, ids[joined])
	}
	return write(tokens, merges), nil
}

// A trainer keeps the count of every pair up to date, so that a merge costs
// only the words that have it.
type trainer struct {
	words   []countedWord
	tallies map[pair]*tally
	ranking queue[ranked] // may overstate a count
	risen   []pair
}

type countedWord struct {
	ids   []int32
	count int
}

type tally struct {
	count int
	words []int32 // those that have had the pair
	risen bool
}

type ranked struct {
	pair  pair
	count int
}

func (r ranked) Before(s ranked) bool {
	return r.count > s.count || r.count == s.count && slices.Compare(r.pair[:], s.pair[:]) < 0
}

func newTrainer(text string) *trainer {
	counts := map[string]int{}
	for rest := range strings.SplitSeq(text, EndToken) {
		for rest != "" {
			n := wordLength(rest)
			for at := 0; at < n; at += maxTrainedWord {
				counts[rest[at:min(at+maxTrainedWord, n)]]++
			}
			rest = rest[n:]
		}
	}
	t := &trainer{tallies: map[pair]*tally{}}
	for word, count := range counts {
		ids := make([]int32, len(word))
		for i := range ids {
			ids[i] = int32(word[i])
		}
		t.words = append(t.words, countedWord{ids, count})
		for i := 1; i < len(ids); i++ {
			t.gain(pair{ids[i-1], ids[i]}, int32(len(t.words)-1))
		}
	}
	return t
}

func (t *trainer) gain(p pair, word int32) {
	c := t.tallies[p]
	if c == nil {
		c = &tally{}
		t.tallies[p] = c
	}
	c.count += t.words[word].count
	if n := len(c.words); n == 0 || c.words[n-1] != word {
		c.words = append(c.words, word)
	}
	if !c.risen {
		c.risen, t.risen = true, append(t.risen, p)
	}
}

func (t *trainer) commonest() (pair, bool) {
	for _, p := range t.risen {
		t.tallies[p].risen = false
		heap.Push(&t.ranking, ranked{p, t.tallies[p].count})
	}
	t.risen = t.risen[:0]
	for len(t.ranking) > 0 {
		top := heap.Pop(&t.ranking).(ranked)
		if count := t.tallies[top.pair].count; count == top.count {
			return top.pair, count > 1
		} else if count > 1 {
			heap.Push(&t.ranking, ranked{top.pair, count})
		}
	}
	return pair{}, false
}

func (t *trainer) merge(p pair, result int32) {
	words := t.tallies[p].words
	t.tallies[p].words = nil
	for _, index := range words {
		word := &t.words[index]
		change := func(from, to pair) {
			t.tallies[from].count -= word.count
			t.gain(to, index)
		}
		old, merged := word.ids, word.ids[:0]
		for i := 0; i < len(old); i++ {
			if i+1 == len(old) || p != (pair{old[i], old[i+1]}) {
				merged = append(merged, old[i])
				continue
			}
			if n := len(merged); n > 0 {
				change(pair{merged[n-1], p[0]}, pair{merged[n-1], result})
			}
			if i+2 < len(old) {
				change(pair{p[1], old[i+2]}, pair{result, old[i+2]})
			}
			merged = append(merged, result)
			i++
		}
		word.ids = merged
	}
	t.tallies[p].count = 0
}
