package tokenizer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxAddedBytes = 1024

// An addedToken is found in the text whole, before the text is divided into words.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"`
	Special    bool   `json:"special"`
}

type addedSet struct {
	byText  map[string]*addedToken
	lengths [256][]int // of the tokens that start with a byte, ascending
}

func newAddedSet() *addedSet { return &addedSet{byText: map[string]*addedToken{}} }

func (t *Tokenizer) readAdded(f *file) error {
	t.typed, t.normalized, t.respelled = newAddedSet(), newAddedSet(), map[int32]string{}
	for _, token := range f.Added {
		if token.Content == "" {
			continue
		}
		if err := t.place(token.Content, token.ID); err != nil {
			return err
		}
		t.added[token.Content], t.special[token.ID] = token.ID, token.Special
		set, p := t.typed, piece{text: token.Content}
		if token.Normalized {
			var err error
			if p, err = t.normalize(p); err != nil {
				return err
			}
			set, t.respelled[token.ID] = t.normalized, p.text
		}
		if len(p.text) > maxAddedBytes {
			return damaged("the added token %.40q is longer than %d bytes", token.Content, maxAddedBytes)
		}
		set.add(p.text, &token)
	}
	return nil
}

func (s *addedSet) add(text string, token *addedToken) {
	if text == "" {
		return
	}
	s.byText[text] = token
	lengths := &s.lengths[text[0]]
	if i, found := slices.BinarySearch(*lengths, len(text)); !found {
		*lengths = slices.Insert(*lengths, i, len(text))
	}
}

// longest returns the longest token that a text starts with, and its length.
func (s *addedSet) longest(text string) (*addedToken, int) {
	for _, n := range slices.Backward(s.lengths[text[0]]) {
		if n <= len(text) {
			if token, ok := s.byText[text[:n]]; ok {
				return token, n
			}
		}
	}
	return nil, 0
}

// encode appends the set's tokens, and has rest encode what lies between them.
func (s *addedSet) encode(ids []int32, p piece, rest encoder) (_ []int32, err error) {
	done := 0
	for at := 0; at < len(p.text) && len(s.byText) > 0; {
		token, n := s.longest(p.text[at:])
		start := at
		at += max(n, 1)
		if token == nil || !token.fits(p.text[:start], p.text[at:]) {
			continue
		}
		if token.StripLeft {
			start = done + len(strings.TrimRightFunc(p.text[done:start], unicode.IsSpace))
		}
		if token.StripRight {
			at += runLength(p.text[at:], unicode.IsSpace)
		}
		if done < start {
			if ids, err = rest(ids, p.slice(done, start)); err != nil {
				return nil, err
			}
		}
		ids, done = append(ids, token.ID), at
	}
	if done < len(p.text) {
		return rest(ids, p.slice(done, len(p.text)))
	}
	return ids, nil
}

func (a *addedToken) fits(before, after string) bool {
	// A mark breaks a longer token in two, but can only follow a single character.
	if a.Special && utf8.RuneCountInString(a.Content) == 1 && strings.HasPrefix(after, quoteMark) {
		return false
	}
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return !a.SingleWord || !isWord(previous) && !isWord(next)
}
