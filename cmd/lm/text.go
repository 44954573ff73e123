package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/syrinx/syrinx/internal/abandon"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/llama"
)

func readText(ctx context.Context, c *cli.Console, path string, limit int) (string, error) {
	text, err := abandon.When(ctx, func() (string, error) {
		if path == cli.StandardStream {
			return decodeText(c.Stdin, limit)
		}
		file, err := os.Open(path)
		if err != nil {
			return "", textfile.WithoutPath(err)
		}
		defer func() { _ = file.Close() }()
		return decodeText(file, limit)
	})
	if err != nil {
		if path == cli.StandardStream {
			path = "standard input"
		}
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return text, nil
}

func decodeText(r io.Reader, limit int) (string, error) {
	decoded, err := textfile.ReadVerbatim(r, limit)
	if err != nil {
		return "", err
	}
	if len(decoded) > limit {
		return "", fmt.Errorf("it is larger than the limit of %d MiB; shorten it", limit>>20)
	}
	number := 0
	for line := range strings.Lines(decoded) {
		number++
		if err := checkLine(number, line); err != nil {
			return "", err
		}
	}
	return decoded, nil
}

func checkLine(number int, line string) error {
	// UTF-16 with no mark can pass for UTF-8, but for its zeros.
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		return fmt.Errorf("line %d is not text in UTF-8; save the file as UTF-8", number)
	}
	return nil
}

// readPrompt takes a lone dash for standard input, less the line end that echo and editors add.
func readPrompt(ctx context.Context, c *cli.Console, prompt string) (string, error) {
	if prompt != cli.StandardStream {
		return prompt, nil
	}
	text, err := readText(ctx, c, prompt, llama.MaxTextBytes)
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"), err
}
