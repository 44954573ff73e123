package main

import (
	"context"

	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/internal/lmtrain"
	"github.com/syrinx/syrinx/internal/train"
)

type trainCommand struct {
	File    string  `arg:"" help:"The text to learn; - reads standard input."`
	Arch    string  `default:"llama" placeholder:"mlp|llama" help:"The kind of model (default: llama)."`
	Output  string  `short:"o" required:"" placeholder:"PATH" help:"An MLP's file, or a Llama's folder. A run that stopped carries on from the checkpoint there."`
	HeldOut float64 `default:"0.1" placeholder:"SHARE" help:"The share of the text, at its end, that is kept to measure on (default: 0.1)."`
	JSON    bool    `help:"Print the result as JSON, with every loss."`

	Width   int        `group:"Shape" placeholder:"N" help:"Channels of a token's embedding (default: 24 for an MLP, 128 for a Llama)."`
	Inner   int        `group:"Shape" placeholder:"N" help:"Channels of the hidden layer (default: 256 for an MLP, about 8/3 of the width for a Llama)."`
	Context int        `group:"Shape" placeholder:"N" help:"Tokens that the model reads (default: 16 for an MLP, 256 for a Llama)."`
	Llama   llamaFlags `embed:"" group:"For a Llama"`

	Steps         int     `group:"Schedule" default:"600" placeholder:"N" help:"Updates of the weights (default: 600)."`
	Batch         int     `group:"Schedule" placeholder:"N" help:"Characters in an MLP's batch (default: 256), or windows in a Llama's (default: 8)."`
	Accumulate    int     `group:"Schedule" placeholder:"N" help:"Batches in a step (default: 1)."`
	LearningRate  float64 `group:"Schedule" aliases:"lr" placeholder:"X" help:"At its peak (default: 0.005 for an MLP, 0.128/width up to 0.005 for a Llama)."`
	Warmup        *int    `group:"Schedule" placeholder:"N" help:"Steps over which the rate rises (default: 30)."`
	Seed          uint64  `group:"Schedule" placeholder:"N" help:"Seed of the first weights and the batches (default: 0)."`
	EvaluateEvery int     `group:"Schedule" placeholder:"N" help:"Steps between reports of the losses (default: a tenth of them)."`
	SaveEvery     int     `group:"Schedule" placeholder:"N" help:"Steps between checkpoints (default: a tenth of them)."`

	Device deviceFlags `embed:"" group:"Device"`
}

type llamaFlags struct {
	Layers        int     `placeholder:"N" help:"Default: 4."`
	Heads         int     `placeholder:"N" help:"Default: one for every 32 channels."`
	KeyHeads      int     `name:"kv-heads" placeholder:"N" help:"Heads of keys and values (default: as many)."`
	Vocabulary    int     `name:"vocab-size" placeholder:"N" help:"Tokens that byte-level BPE learns; 257 is plain bytes (default: by the text's size, up to 4096)."`
	Experts       int     `placeholder:"N" help:"Give each layer this many experts."`
	ActiveExperts int     `placeholder:"K" help:"Experts that a token uses (default: 2)."`
	Window        int     `placeholder:"N" help:"Attend only to this many tokens."`
	ScoreCap      float64 `name:"attention-softcap" placeholder:"X" help:"Keep attention scores within ±X."`
	LogitCap      float64 `name:"logit-softcap" placeholder:"X" help:"Keep logits within ±X."`
	SquaredReLU   bool    `name:"squared-relu" help:"Use squared ReLU in place of SiLU."`
	Quantization  string  `name:"qat" placeholder:"int8|ternary" help:"Train, and write, the layers' matrices rounded to these."`
}

func (t *trainCommand) Run(ctx context.Context, c *cli.Console) error {
	o := lmtrain.Options{
		Architecture: t.Arch, Output: t.Output, HeldOut: t.HeldOut, Width: t.Width, Inner: t.Inner, Context: t.Context, Llama: lmtrain.LlamaOptions(t.Llama),
		Steps: t.Steps, Batch: t.Batch, Accumulate: t.Accumulate, Rate: t.LearningRate, Warmup: t.Warmup, Seed: t.Seed, EvaluateEvery: t.EvaluateEvery, SaveEvery: t.SaveEvery,
		Voice: train.Voice{Say: c.Say, Warn: func(message string) { c.Warn([]string{message}) }, Working: c.Meter.Show},
	}
	if err := o.Check(); err != nil {
		return err
	}
	text, err := readText(ctx, c, t.File, lmtrain.MaxTextBytes)
	if err != nil {
		return err
	}
	backend, _, err := t.Device.open(c)
	if err != nil {
		return err
	}
	defer backend.Close()
	result, err := lmtrain.Run(ctx, backend, device.Describe(backend), text, o)
	if err != nil {
		return err
	}
	summary, warnings := result.Summary()
	c.Warn(warnings)
	if c.Say(summary); !t.JSON {
		return nil
	}
	return c.PrintJSON(result)
}
