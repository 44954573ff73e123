package mlpnet

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Symbols is the size of the alphabet: newline, then ASCII from space to tilde.
const Symbols = 96

const newline, space = 0, 1

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// PlainLineEnds makes newlines of carriage returns, which [Encode] drops.
func PlainLineEnds(text string) string { return lineEnds.Replace(text) }

// Encode folds a text into symbols. It keeps no white space at the start, no
// space beside a newline or another space, and at most two newlines in a row.
func Encode(text string) []int32 {
	var symbols []int32
	for _, r := range strings.Map(fold, norm.NFKD.String(text)) {
		n := len(symbols)
		if r == '\n' && n > 0 && symbols[n-1] == space {
			symbols, n = symbols[:n-1], n-1
		}
		switch {
		case r == ' ' && (n == 0 || symbols[n-1] <= space):
		case r == '\n' && (n == 0 || n > 1 && symbols[n-1] == newline && symbols[n-2] == newline):
		case r == '\n':
			symbols = append(symbols, newline)
		default:
			symbols = append(symbols, r-' '+space)
		}
	}
	return symbols
}

// Decode gives a space for a symbol past the alphabet.
func Decode(symbols []int32) string {
	text := make([]byte, len(symbols))
	for i, symbol := range symbols {
		switch {
		case symbol == newline:
			text[i] = '\n'
		case symbol < Symbols:
			text[i] = byte(symbol - space + ' ')
		default:
			text[i] = ' '
		}
	}
	return string(text)
}

// lookalikes lists only characters that decomposition leaves.
var lookalikes = invert(map[rune]string{
	'\n': "\n\v\f\u0085\u2028\u2029",
	' ':  "\t",
	'\'': "‘’‚‛′‵\u02bc\u02b9",
	'"':  "“”„‟«»\u02ba",
	'-':  "\u2010\u2012\u2013\u2014\u2015\u2212\u2043\u2e3a\u2e3b",
	'*':  "•‣●▪\u2219\u00b7",
	'x':  "×",
	'S':  "\ua7f1", // it decomposes from Unicode 17, which Node has
})

func invert(groups map[rune]string) map[rune]rune {
	plainOf := map[rune]rune{}
	for plain, others := range groups {
		for _, r := range others {
			plainOf[r] = plain
		}
	}
	return plainOf
}

// dropped are controls, invisible characters and combining marks.
var dropped = [][2]rune{
	{0, 0x1f}, {0x7f, 0x9f}, {0xad, 0xad}, {0x200b, 0x200f}, {0x2060, 0x2064}, {0xfeff, 0xfeff},
	{0x300, 0x36f}, {0x1ab0, 0x1aff}, {0x1dc0, 0x1dff}, {0x20d0, 0x20ff}, {0xfe00, 0xfe0f}, {0xfe20, 0xfe2f},
}

// The outlined capitals and digits decompose from Unicode 16.
const firstOutlined, outlined = 0x1ccd6, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// fold returns a character of the alphabet, or −1 for none.
func fold(r rune) rune {
	if r >= ' ' && r <= '~' {
		return r
	}
	if i := int(r - firstOutlined); i >= 0 && i < len(outlined) {
		return rune(outlined[i])
	}
	if plain, ok := lookalikes[r]; ok {
		return plain
	}
	for _, span := range dropped {
		if span[0] <= r && r <= span[1] {
			return -1
		}
	}
	return ' '
}
