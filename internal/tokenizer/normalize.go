package tokenizer

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

type normalizer func(piece) (piece, error)

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func (t *Tokenizer) readNormalizer(f *file) error {
	var steps []normalizer
	t.normalize = func(p piece) (_ piece, err error) {
		for i := 0; i < len(steps) && err == nil && p.text != ""; i++ {
			p, err = steps[i](p)
		}
		return p, err
	}
	return f.Normalizer.each(func(s *step) error {
		n, err := s.normalizer()
		steps = append(steps, n)
		return err
	})
}

func (s *step) normalizer() (normalizer, error) {
	if form, ok := normalForms[s.Type]; ok {
		return rewriting(form.String), nil
	}
	switch s.Type {
	case "Lowercase":
		return rewriting(lowercase), nil
	case "Prepend":
		return rewriting(func(text string) string { return s.Prepend + text }), nil
	case "Strip":
		return s.strip, nil
	case "Replace":
		find, err := s.pattern()
		return func(p piece) (piece, error) {
			text, err := find.replace(p.text, s.Content)
			return piece{text, p.first}, err
		}, err
	}
	return nil, unsupported("normaliser", s.Type, "NFC", "NFD", "NFKC", "NFKD", "Lowercase", "Prepend", "Strip", "Replace")
}

func rewriting(rewrite func(string) string) normalizer {
	return func(p piece) (piece, error) { return piece{rewrite(p.text), p.first}, nil }
}

// lowercase keeps the dot of İ, the one letter whose lower case is two characters.
func lowercase(text string) string {
	return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307"))
}

func (s *step) strip(p piece) (piece, error) {
	if s.StripLeft {
		p = p.slice(runLength(p.text, unicode.IsSpace), len(p.text))
	}
	if s.StripRight {
		p.text = strings.TrimRightFunc(p.text, unicode.IsSpace)
	}
	return p, nil
}
