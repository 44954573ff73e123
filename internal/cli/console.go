// Package cli is what the commands share: flag parsing, messages, progress and exit status.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/syrinx/syrinx/gpu"
	"github.com/syrinx/syrinx/internal/setting"
)

// StandardStream is the path that means standard input or output.
const StandardStream = "-"

// A Console sends results to standard output, and all else to standard error. Messages and progress may come from
// any goroutine.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Meter          *Meter

	program string
}

// NewConsole draws bars only if stderr is a terminal.
func NewConsole(program string, stdin io.Reader, stdout, stderr io.Writer) *Console {
	return &Console{stdin, stdout, stderr, newMeter(stderr, IsTerminal(stderr)), program}
}

// IsTerminal reports whether a reader or a writer is one.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Say writes one line of message. A failure to do so could be reported nowhere.
func (c *Console) Say(message string) {
	c.Meter.lock.Lock()
	defer c.Meter.lock.Unlock()
	c.Meter.erase()
	_, _ = fmt.Fprintln(c.Stderr, OneLine(message))
}

// Note says what a user should know.
func (c *Console) Note(message string) { c.Say("note: " + message) }

// Warn says each message as a warning.
func (c *Console) Warn(messages []string) {
	for _, message := range messages {
		c.Say("warning: " + message)
	}
}

// Fail reports an error and returns its exit status.
func (c *Console) Fail(err error) int {
	const onCPU = "--device cpu"
	message := err.Error()
	if (errors.Is(err, gpu.ErrOutOfMemory) || errors.Is(err, gpu.ErrDeviceLost)) && !strings.Contains(message, onCPU) {
		message += "; try again with " + onCPU
	}
	c.Say(c.program + ": " + message)
	if errors.Is(err, setting.ErrInvalid) {
		return 2
	}
	return 1
}

// PrintLine writes a result as one line.
func (c *Console) PrintLine(result string) error {
	_, err := fmt.Fprintln(c.Stdout, OneLine(result))
	return err
}

// PrintJSON writes a result as one line of JSON.
func (c *Console) PrintJSON(result any) error {
	encoder := json.NewEncoder(c.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// OneLine spells out whatever in a text or a path could break a line or drive a terminal.
func OneLine(s string) string {
	var line strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}
