// Command tts speaks text in a preset voice, or in the voice of a short recording.
package main

import (
	"context"
	"io"

	"github.com/alecthomas/kong"

	"github.com/syrinx/syrinx/internal/cli"
)

func main() { cli.Main(run) }

// run is the whole command, and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	program := cli.Program{Name: "tts", Description: description, Commands: &commands{}, Options: []kong.Option{kong.Help(printHelp)}}
	return program.Run(ctx, expandShortFlags(args), stdin, stdout, stderr)
}
