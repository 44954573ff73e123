// Command lm runs and trains small language models.
package main

import (
	"context"
	"io"

	"github.com/alecthomas/kong"

	"github.com/syrinx/syrinx/internal/cli"
)

const description = `Run and train small language models.

  lm generate "Once upon a time"
  lm chat`

type commands struct {
	Version kong.VersionFlag `help:"Show the version."`

	Generate   generateCommand   `cmd:"" help:"Continue a text."`
	Chat       chatCommand       `cmd:"" help:"Talk with a model, through its own chat template."`
	Complete   completeCommand   `cmd:"" help:"Give the greedy completion, and the candidates for the next token."`
	Perplexity perplexityCommand `cmd:"" help:"Measure how well a model predicts a text."`
	Bench      benchCommand      `cmd:"" help:"Measure prefill and decoding speed."`
	MLP        mlpCommand        `cmd:"" name:"mlp" help:"Sample from a character MLP."`
	Train      trainCommand      `cmd:"" help:"Train a character MLP or a small Llama on a text file."`
}

// deviceFlags belong to every command that runs a model.
type deviceFlags struct {
	Device    string `default:"auto" placeholder:"auto|cpu|gpu|gpu:N" help:"Where to run. auto, the default, takes the best hardware GPU, or else the CPU."`
	Precision string `default:"f16" placeholder:"f32|f16|int8|int4" help:"How weights are stored (default: f16). The MLP and training always use f32."`
	Threads   int    `placeholder:"N" help:"CPU threads (default: one for each core)."`
}

func main() { cli.Main(run) }

// run is the whole command, and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if err := checkDashes(args); err != nil {
		return cli.NewConsole("lm", stdin, stdout, stderr).Fail(err)
	}
	return cli.Program{Name: "lm", Description: description, Commands: &commands{}}.Run(ctx, args, stdin, stdout, stderr)
}
