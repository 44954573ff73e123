package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/internal/llamanet"
	"github.com/syrinx/syrinx/llama"
)

type benchCommand struct {
	Prompt *int       `placeholder:"N" help:"Tokens in the prompt (default: 512, or what fits the context)."`
	N      *int       `name:"n" short:"n" placeholder:"N" help:"Tokens to decode after it (default: 128, or what fits the context)."`
	Runs   int        `default:"3" placeholder:"N" help:"Give the medians of this many runs (default: 3)."`
	Model  modelFlags `embed:"" group:"Model"`
	JSON   bool       `help:"Print JSON."`
}

// trial shrinks the defaults to a small context, in proportion.
func (b *benchCommand) trial(room int) llamanet.Trial {
	const prompt, decoded = 512, 128
	spare := max(room*decoded/(prompt+decoded), 1)
	if b.Prompt != nil {
		spare = room - *b.Prompt
	}
	n := *cmp.Or(b.N, new(min(decoded, spare)))
	return llamanet.Trial{Prompt: *cmp.Or(b.Prompt, new(min(prompt, room-n))), Decoded: n, Runs: b.Runs}
}

func (b *benchCommand) Run(ctx context.Context, c *cli.Console) error {
	return b.Model.onDevice(c, func(backend device.Backend, o llama.Options) error {
		models := catalog.Catalog{Offline: o.Offline, Notify: o.Notify, Progress: o.Progress}
		folder, err := models.LanguageModel(ctx, b.Model.Model, llamanet.Supports)
		if err != nil {
			return err
		}
		runner, err := llamanet.Open(ctx, backend, folder, llamanet.Settings{Storage: graph.Storage{Precision: o.Precision, Group: o.Group}, Context: o.Context})
		if err != nil {
			return err
		}
		defer runner.Close()
		announce(c, backend, o)
		rates, err := runner.Measure(ctx, b.trial(runner.Context()), time.Now)
		if err != nil {
			return err
		}
		if !b.JSON {
			return c.PrintLine(fmt.Sprintf("prefill %.1f tokens/s over %d tokens; decode %.1f tokens/s over the next %d", rates.Prefill, rates.Prompt, rates.Decode, rates.Decoded))
		}
		return c.PrintJSON(struct {
			llamanet.Rates
			Device    string `json:"device"`
			Precision string `json:"precision"`
		}{rates, device.Describe(backend), o.Precision.String()})
	})
}
