package tokenizer

import (
	"container/heap"
	"fmt"
	"unicode/utf8"
)

type (
	pair  [2]int32
	merge struct{ rank, result int32 }
)

// bpe is byte-pair encoding: a word starts as characters, and neighbours merge
// in the order in which training merged them.
type bpe struct {
	modelFields
	merges  map[pair]merge
	unknown int32
	bytes   map[byte]int32 // the fallback for characters that have no token
}

func newBPE(m *modelFields, unknown int32) (model, error) {
	switch {
	case m.Dropout != 0:
		return nil, unsupported("option", "dropout")
	case m.Prefix != "":
		return nil, unsupported("option", "continuing_subword_prefix")
	case m.Suffix != "":
		return nil, unsupported("option", "end_of_word_suffix")
	}
	b := &bpe{*m, make(map[pair]merge, len(m.Merges)), unknown, map[byte]int32{}}
	b.Merges = nil
	for rank, entry := range m.Merges {
		left, right, ok := pairOf(entry)
		if !ok {
			return nil, damaged("merge %d is not a pair", rank+1)
		}
		var ids [3]int32
		for i, token := range [3]string{left, right, left + right} {
			if ids[i], ok = m.Vocabulary[token]; !ok {
				return nil, damaged("merge %d needs %.40q, which is not in the vocabulary", rank+1, token)
			}
		}
		b.merges[pair{ids[0], ids[1]}] = merge{int32(rank), ids[2]}
	}
	for value := 0; value < 256 && m.ByteFallback; value++ {
		if id, ok := m.Vocabulary[fmt.Sprintf("<0x%02X>", value)]; ok {
			b.bytes[byte(value)] = id
		}
	}
	return b.encode, nil
}

func (b *bpe) encode(ids []int32, word string) ([]int32, error) {
	if b.IgnoreMerges {
		if id, ok := b.Vocabulary[word]; ok {
			return append(ids, id), nil
		}
	}
	start := len(ids)
	ids, err := b.appendCharacters(ids, word)
	if err != nil {
		return nil, err
	}
	return ids[:start+b.mergeAll(ids[start:])], nil
}

// appendCharacters drops a character that has no token if the model names no
// unknown token, as tokenizers does.
func (b *bpe) appendCharacters(ids []int32, word string) ([]int32, error) {
	afterUnknown := false
	for i, r := range word {
		character := word[i : i+utf8.RuneLen(r)]
		if id, ok := b.Vocabulary[character]; ok {
			ids, afterUnknown = append(ids, id), false
		} else if longer, ok := b.appendBytes(ids, character); ok {
			ids, afterUnknown = longer, false
		} else if b.Unknown != nil && b.unknown == none {
			return nil, noToken(character)
		} else if b.Unknown != nil && !afterUnknown {
			ids, afterUnknown = append(ids, b.unknown), b.FuseUnknown
		}
	}
	return ids, nil
}

func (b *bpe) appendBytes(ids []int32, character string) ([]int32, bool) {
	for i := range len(character) {
		id, ok := b.bytes[character[i]]
		if !ok {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, true
}

// A candidate is a merge that was possible at a position when it was queued.
type candidate struct{ rank, at int32 }

func (c candidate) Before(d candidate) bool {
	return c.rank < d.rank || c.rank == d.rank && c.at < d.at
}

// mergeAll merges a word in place, in O(n log n), and returns its new length.
func (b *bpe) mergeAll(word []int32) int {
	n := int32(len(word))
	type link struct{ previous, next int32 }
	links := make([]link, n)
	for i := range n {
		links[i] = link{i - 1, i + 1}
	}
	mergeAt := func(i int32) (merge, bool) {
		if i < 0 || links[i].next == n {
			return merge{}, false
		}
		m, ok := b.merges[pair{word[i], word[links[i].next]}]
		return m, ok
	}
	waiting := make(queue[candidate], 0, n)
	offer := func(i int32) {
		if m, ok := mergeAt(i); ok {
			heap.Push(&waiting, candidate{m.rank, i})
		}
	}
	for i := range n {
		offer(i)
	}
	for len(waiting) > 0 {
		c := heap.Pop(&waiting).(candidate)
		m, ok := mergeAt(c.at)
		if !ok || m.rank != c.rank {
			continue
		}
		absorbed := links[c.at].next
		word[c.at], word[absorbed] = m.result, none
		links[c.at].next = links[absorbed].next
		if next := links[c.at].next; next < n {
			links[next].previous = c.at
		}
		offer(links[c.at].previous)
		offer(c.at)
	}
	length := 0
	for i := int32(0); i < n; i = links[i].next {
		word[length] = word[i]
		length++
	}
	return length
}
