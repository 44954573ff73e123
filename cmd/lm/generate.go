package main

import (
	"cmp"
	"context"

	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/llama"
)

type generateCommand struct {
	Prompt   string        `arg:"" help:"The text to continue; - reads standard input."`
	Sampling samplingFlags `embed:"" group:"Sampling"`
	Model    modelFlags    `embed:"" group:"Model"`
	JSON     bool          `help:"Print the text, its tokens, why it ended and the seed as JSON."`
}

func (g *generateCommand) Run(ctx context.Context, c *cli.Console) error {
	const defaultTokens = 128
	prompt, err := readPrompt(ctx, c, g.Prompt)
	if err != nil {
		return err
	}
	return g.Model.withModel(ctx, c, func(model *llama.Model) error {
		s := model.Defaults()
		s.Penalty, s.MaxTokens = 0, cmp.Or(s.MaxTokens, defaultTokens)
		s, err := g.Sampling.over(s, model)
		if err != nil {
			return err
		}
		if !g.JSON {
			out := newPrinter(ctx, c)
			_, err := model.Generate(ctx, prompt, s, out.print)
			return out.end(err)
		}
		result, err := model.Generate(ctx, prompt, s, nil)
		if result.Ending == "" {
			return err
		}
		return cmp.Or(c.PrintJSON(struct {
			llama.Result
			Seed uint64 `json:"seed"`
		}{result, s.Seed}), err)
	})
}
