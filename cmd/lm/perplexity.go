package main

import (
	"context"
	"fmt"

	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/llama"
)

type perplexityCommand struct {
	File   string     `arg:"" help:"A text file; - reads standard input."`
	Window int        `placeholder:"N" help:"Read the text in windows of this many tokens (default: 512)."`
	Model  modelFlags `embed:"" group:"Model"`
	JSON   bool       `help:"Print JSON."`
}

func (p *perplexityCommand) Run(ctx context.Context, c *cli.Console) error {
	text, err := readText(ctx, c, p.File, llama.MaxTextBytes)
	if err != nil {
		return err
	}
	return p.Model.withModel(ctx, c, func(model *llama.Model) error {
		score, err := model.Perplexity(ctx, text, p.Window, func(done float64) { c.Meter.Show("scoring", done) })
		if c.Meter.Clear(); err != nil {
			return err
		}
		if p.JSON {
			return c.PrintJSON(score)
		}
		return c.PrintLine(fmt.Sprintf("perplexity %.4f over %d tokens, in windows of %d", score.Perplexity, score.Tokens, score.Window))
	})
}
