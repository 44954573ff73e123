package tokenizer

import (
	"strconv"
	"strings"
)

// spelling is the file's decoder in a form that can run a token at a time.
type spelling struct {
	separator    string
	rewrites     []func(token string, first bool) string
	byteFallback bool
	// Up to strips of strip are taken from the start of the whole text.
	strip  string
	strips int
}

func (t *Tokenizer) readDecoder(f *file) error {
	sp := &t.spelling
	if f.Decoder == nil {
		sp.separator = " "
	}
	// Once bytes are gathered or tokens fused, no step can work on one token.
	fused := false
	return f.Decoder.each(func(s *step) error {
		switch {
		case s.Type == "Fuse":
			fused = true
		case s.Type == "Strip" && fused && s.Stop == 0 && sp.strip == "":
			sp.strip, sp.strips = s.Content, s.Start
		case fused || sp.byteFallback:
			return unsupported("late decoder step", s.Type)
		case s.Type == "ByteFallback":
			sp.byteFallback = true
		default:
			rewrite, err := s.rewrite()
			sp.rewrites, fused = append(sp.rewrites, rewrite), s.Type == "ByteLevel"
			return err
		}
		return nil
	})
}

func (s *step) rewrite() (func(token string, first bool) string, error) {
	switch s.Type {
	case "ByteLevel":
		return func(token string, _ bool) string { return toBytes(token) }, nil
	case "Metaspace":
		scheme, err := s.scheme()
		return func(token string, first bool) string {
			if first && scheme != "never" {
				return strings.ReplaceAll(token, s.Replacement, "")
			}
			return strings.ReplaceAll(token, s.Replacement, " ")
		}, err
	case "Replace":
		find, err := s.pattern()
		return func(token string, _ bool) string {
			if replaced, err := find.replace(token, s.Content); err == nil {
				return replaced
			}
			return token
		}, err
	}
	return nil, unsupported("decoder", s.Type)
}

// fallbackByte reads a token of the form <0x0A>.
func (sp *spelling) fallbackByte(token string) (byte, bool) {
	if !sp.byteFallback || len(token) != 6 || !strings.HasPrefix(token, "<0x") || token[5] != '>' {
		return 0, false
	}
	value, err := strconv.ParseUint(token[3:5], 16, 8)
	return byte(value), err == nil
}
