package tokenizer

import (
	"fmt"
	"os"

	"github.com/syrinx/syrinx/internal/textfile"
)

// Load reads a tokenizer.json.
func Load(path string) (*Tokenizer, error) {
	content, err := ReadFile(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	t, err := Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// ReadFile reads a file that spells out tokens. Unlike [textfile.Load], it keeps
// no-break spaces, line separators and control characters, which may be tokens.
func ReadFile(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, textfile.WithoutPath(err))
	}
	defer func() { _ = file.Close() }()
	content, err := textfile.ReadVerbatim(file, limit)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if len(content) > limit {
		return "", fmt.Errorf("%s is larger than the limit of %d KiB; check that it is the right file", path, limit>>10)
	}
	return content, nil
}
