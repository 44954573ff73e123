package main

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/llama"
)

type completeCommand struct {
	Prompt string     `arg:"" help:"The text to complete; - reads standard input."`
	Top    int        `default:"3" placeholder:"K" help:"How many candidates to give for the next token (default: 3)."`
	N      int        `name:"n" short:"n" placeholder:"N" help:"The most tokens in the completion (default: the model's max_new_tokens, or 16)."`
	Model  modelFlags `embed:"" group:"Model"`
	JSON   bool       `help:"Print JSON."`
}

func (p *completeCommand) Run(ctx context.Context, c *cli.Console) error {
	prompt, err := readPrompt(ctx, c, p.Prompt)
	if err != nil {
		return err
	}
	return p.Model.withModel(ctx, c, func(model *llama.Model) error {
		completion, err := model.Complete(ctx, prompt, p.Top, p.N)
		if completion == nil {
			return err
		}
		if p.JSON {
			return cmp.Or(c.PrintJSON(completion), err)
		}
		text := completion.Completion + "\n"
		for _, candidate := range completion.Top {
			text += fmt.Sprintf("\n%6.2f%%  %8.4f  %q", 100*math.Exp(candidate.LogProb), candidate.LogProb, candidate.Token)
		}
		out := newPrinter(ctx, c)
		return out.end(cmp.Or(out.print(text), err))
	})
}
