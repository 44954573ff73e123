package main

import (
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
	Prompt int        `default:"512" placeholder:"N" help:"Tokens in the prompt (default: 512)."`
	N      int        `name:"n" short:"n" default:"128" placeholder:"N" help:"Tokens to decode after it (default: 128)."`
	Runs   int        `default:"3" placeholder:"N" help:"Give the medians of this many runs (default: 3)."`
	Model  modelFlags `embed:"" group:"Model"`
	JSON   bool       `help:"Print JSON."`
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
		rates, err := runner.Measure(ctx, llamanet.Trial{Prompt: b.Prompt, Decoded: b.N, Runs: b.Runs}, time.Now)
		if err != nil {
			return err
		}
		if !b.JSON {
			return c.PrintLine(fmt.Sprintf("prefill %.1f tokens/s over %d tokens; decode %.1f tokens/s over the next %d", rates.Prefill, b.Prompt, rates.Decode, b.N))
		}
		return c.PrintJSON(struct {
			llamanet.Rates
			Device    string `json:"device"`
			Precision string `json:"precision"`
		}{rates, device.Describe(backend), o.Precision.String()})
	})
}
