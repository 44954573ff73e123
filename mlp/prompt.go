package mlp

import (
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"

	"github.com/syrinx/syrinx/internal/mlpnet"
)

const promptUnits = 200 // of UTF-16

// cut keeps the start of a prompt. Half of a surrogate pair prints as U+FFFD.
func cut(prompt string) string {
	// This decoder replaces broken UTF-8 as Node does, and never fails.
	prompt, _ = unicode.UTF8.NewDecoder().String(prompt)
	units := utf16.Encode([]rune(mlpnet.PlainLineEnds(prompt)))
	return string(utf16.Decode(units[:min(len(units), promptUnits)]))
}
