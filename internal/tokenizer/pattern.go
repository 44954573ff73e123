package tokenizer

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

const (
	maxPatternBytes = 4096
	// matchTimeout ends a pattern that backtracks without end.
	matchTimeout = 10 * time.Second
)

// A pattern returns the start and end of each match in a text.
type pattern func(text string) ([][2]int, error)

func (s *step) pattern() (pattern, error) {
	switch p := s.Pattern; {
	case p.String != nil:
		return literal(*p.String), nil
	case p.Regex != nil:
		return expression(*p.Regex)
	}
	return nil, damaged("%s has no pattern", s.Type)
}

func literal(wanted string) pattern {
	return func(text string) (matches [][2]int, _ error) {
		for at := 0; wanted != ""; {
			i := strings.Index(text[at:], wanted)
			if i < 0 {
				break
			}
			matches = append(matches, [2]int{at + i, at + i + len(wanted)})
			at += i + len(wanted)
		}
		return matches, nil
	}
}

// characters matches each character of a class on its own.
func characters(in func(rune) bool) pattern {
	return func(text string) (matches [][2]int, _ error) {
		for i, r := range text {
			if in(r) {
				matches = append(matches, [2]int{i, i + utf8.RuneLen(r)})
			}
		}
		return matches, nil
	}
}

func expression(source string) (pattern, error) {
	if len(source) > maxPatternBytes {
		return nil, damaged("a pattern is longer than %d bytes", maxPatternBytes)
	}
	re, err := regexp2.Compile(widenWords(source), regexp2.Multiline)
	if err != nil {
		return nil, unsupported("pattern", source)
	}
	re.MatchTimeout = matchTimeout
	return func(text string) ([][2]int, error) {
		found, err := re.FindAllStringIndex(text, -1)
		if err != nil {
			return nil, fmt.Errorf("the tokenizer's pattern %.80q backtracks too much on this text; shorten the text", source)
		}
		matches := make([][2]int, len(found))
		for i, m := range found {
			matches[i] = [2]int(m)
		}
		return matches, nil
	}, nil
}

// widenWords spells out \w and \W. Patterns are written for Oniguruma, whose
// words take in more than regexp2's, such as the vowel signs of Indic scripts.
func widenWords(source string) string {
	const word = `\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc}\p{Other_Alphabetic}`
	// Oniguruma counts these too, except between brackets.
	const latin1Numbers = `²³¹¼½¾`
	var b strings.Builder
	inClass := false
	for i := 0; i < len(source); i++ {
		part := source[i : i+1]
		if part == `\` && i+1 < len(source) {
			part = source[i : i+2]
			i++
		}
		switch {
		case part == "[" || part == "]":
			inClass = part == "["
		case part == `\w` && inClass:
			part = word
		case part == `\w`:
			part = "[" + word + latin1Numbers + "]"
		case part == `\W` && !inClass:
			part = "[^" + word + latin1Numbers + "]"
		}
		b.WriteString(part)
	}
	return b.String()
}

// isWord is \w as Unicode defines it.
func isWord(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control)
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// runLength counts the bytes at the start of a text that are in a class.
func runLength(text string, in func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, in))
}

func (p pattern) replace(text, with string) (string, error) {
	matches, err := p(text)
	if len(matches) == 0 {
		return text, err
	}
	if err := checkGrowth(len(text) + len(matches)*len(with)); err != nil {
		return "", err
	}
	var b strings.Builder
	at := 0
	for _, m := range matches {
		b.WriteString(text[at:m[0]])
		b.WriteString(with)
		at = m[1]
	}
	return b.String() + text[at:], nil
}

// checkGrowth stops a sequence of steps that each multiply the text.
func checkGrowth(size int) error {
	const limit = 1 << 30
	if size > limit {
		return fmt.Errorf("the tokenizer would make more than %d GiB of this text; shorten the text", limit>>30)
	}
	return nil
}
