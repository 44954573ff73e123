package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/syrinx/syrinx/internal/abandon"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/textfile"
	"github.com/syrinx/syrinx/llama"
)

func readText(ctx context.Context, c *cli.Console, path string, limit int) (string, error) {
	text, err := abandon.When(ctx, func() (string, error) {
		if path == cli.StandardStream {
			return textfile.Read(c.Stdin, limit)
		}
		return textfile.Load(path, limit)
	})
	if err != nil {
		if path == cli.StandardStream {
			path = "standard input"
		}
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return text, nil
}

// readPrompt takes a lone dash for standard input, less the line end that echo and editors add.
func readPrompt(ctx context.Context, c *cli.Console, prompt string) (string, error) {
	if prompt != cli.StandardStream {
		return prompt, nil
	}
	text, err := readText(ctx, c, prompt, llama.MaxTextBytes)
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"), err
}

// A printer writes a model's text as it comes.
type printer struct {
	w        io.Writer
	terminal bool
	started  bool
}

func newPrinter(ctx context.Context, c *cli.Console) *printer {
	return &printer{w: cli.Impatient(ctx, c.Stdout), terminal: cli.IsTerminal(c.Stdout)}
}

func (p *printer) print(piece string) error {
	if p.terminal {
		// What a model writes must not drive the terminal.
		piece = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\n' && r != '\t' {
				return -1
			}
			return r
		}, piece)
	}
	p.started = true
	_, err := io.WriteString(p.w, piece)
	return err
}

// end closes the line, unless a failure came before any text.
func (p *printer) end(cause error) error {
	if cause != nil && !p.started {
		return cause
	}
	if err := p.print("\n"); cause == nil {
		return err
	}
	return cause
}
