package main

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"syscall"
	"unicode"

	"github.com/syrinx/syrinx/internal/cli"
)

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

// unlessReaderLeft forgives a closed pipe: a reader such as head has all that it wants.
func unlessReaderLeft(err error) error {
	// Windows gives ERROR_BROKEN_PIPE or ERROR_NO_DATA instead.
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232)
	if errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData)) {
		return nil
	}
	return err
}
