package tokenizer

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A divider, which the file calls a pre-tokeniser, appends the words of a piece.
// No word is empty.
type divider func(words []piece, p piece) ([]piece, error)

func (t *Tokenizer) readDivider(f *file) error {
	t.divide = func(words []piece, p piece) ([]piece, error) { return append(words, p), nil }
	return f.PreTokenizer.each(func(s *step) error {
		next, err := s.divider()
		t.divide = t.divide.then(next)
		return err
	})
}

func (d divider) then(next divider) divider {
	return func(words []piece, p piece) ([]piece, error) {
		parts, err := d(nil, p)
		for i := 0; i < len(parts) && err == nil; i++ {
			words, err = next(words, parts[i])
		}
		return words, err
	}
}

func (s *step) divider() (divider, error) {
	switch s.Type {
	case "ByteLevel":
		return s.byteLevel, nil
	case "Metaspace":
		return s.metaspace()
	case "Whitespace":
		return splitter(wordsAndSymbols, "Removed", true)
	case "WhitespaceSplit":
		return splitter(characters(unicode.IsSpace), "Removed", false)
	case "Punctuation":
		return splitter(characters(isPunctuation), cmp.Or(s.Behavior, "Isolated"), false)
	case "Digits":
		if s.IndividualDigits {
			return splitter(characters(unicode.IsNumber), "Isolated", false)
		}
		return splitter(characters(unicode.IsNumber), "Contiguous", false)
	case "Split":
		find, err := s.pattern()
		if err != nil {
			return nil, err
		}
		return splitter(find, s.Behavior, s.Invert)
	}
	return nil, unsupported("pre-tokeniser", s.Type, "ByteLevel", "Metaspace", "Whitespace", "WhitespaceSplit", "Punctuation", "Digits", "Split")
}

// joins says, for each behaviour, whether two neighbouring stretches stay
// together, given which of them are delimiters.
var joins = map[string]func(left, right bool) bool{
	"Removed":            func(_, _ bool) bool { return false },
	"Isolated":           func(_, _ bool) bool { return false },
	"Contiguous":         func(left, right bool) bool { return left == right },
	"MergedWithPrevious": func(left, right bool) bool { return !left && right },
	"MergedWithNext":     func(left, right bool) bool { return left && !right },
}

// splitter divides at the matches of a pattern or, inverted, at what lies between them.
func splitter(find pattern, behavior string, invert bool) (divider, error) {
	join, ok := joins[behavior]
	if !ok {
		return nil, unsupported("split behaviour", behavior)
	}
	return func(words []piece, p piece) ([]piece, error) {
		matches, err := find(p.text)
		start, end, wasDelimiter := 0, 0, false
		finish := func() {
			if start < end && (behavior != "Removed" || !wasDelimiter) {
				words = append(words, p.slice(start, end))
			}
			start = end
		}
		advance := func(to int, delimiter bool) {
			if !join(wasDelimiter, delimiter) {
				finish()
			}
			end, wasDelimiter = to, delimiter
		}
		for _, m := range matches {
			if end < m[0] {
				advance(m[0], invert)
			}
			advance(m[1], !invert)
		}
		if end < len(p.text) {
			advance(len(p.text), invert)
		}
		finish()
		return words, err
	}, nil
}

// wordsAndSymbols matches \w+|[^\w\s]+.
func wordsAndSymbols(text string) (matches [][2]int, _ error) {
	isSymbol := func(r rune) bool { return !isWord(r) && !unicode.IsSpace(r) }
	for at := 0; at < len(text); {
		r, n := utf8.DecodeRuneInString(text[at:])
		if !unicode.IsSpace(r) {
			n = max(runLength(text[at:], isWord), runLength(text[at:], isSymbol))
			matches = append(matches, [2]int{at, at + n})
		}
		at += n
	}
	return matches, nil
}

func (s *step) metaspace() (divider, error) {
	scheme, err := s.scheme()
	if err != nil {
		return nil, err
	}
	mark := divider(func(words []piece, p piece) (_ []piece, err error) {
		p.text, err = literal(" ").replace(p.text, s.Replacement)
		if (scheme == "always" || scheme == "first" && p.first) && !strings.HasPrefix(p.text, s.Replacement) {
			p.text = s.Replacement + p.text
		}
		return append(words, p), err
	})
	if !unlessOff(s.Split) {
		return mark, nil
	}
	split, err := splitter(literal(s.Replacement), "MergedWithNext", false)
	return mark.then(split), err
}
