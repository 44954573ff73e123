package llama

import (
	"cmp"
	"context"

	"github.com/syrinx/syrinx/internal/setting"
)

// A Completion is the greedy continuation of a prompt, and the likeliest tokens to start one.
type Completion struct {
	Prompt     string      `json:"prompt"`
	Completion string      `json:"completion"`
	Top        []Candidate `json:"top"`
}

// A Candidate is a token and the natural logarithm of its probability.
type Candidate struct {
	ID int32 `json:"id"`
	// Token is its text, or its entry in the vocabulary if it has none.
	Token   string  `json:"token"`
	LogProb float64 `json:"logprob"`
}

// Complete returns the top candidates after a prompt, and a completion of at most maxTokens.
// Zero tokens means the model's max_new_tokens, or else 16. If the context fills on the
// way, the completion so far comes with an error that matches [ErrContextFull].
func (m *Model) Complete(ctx context.Context, prompt string, top, maxTokens int) (*Completion, error) {
	const defaultTokens = 16
	if top < 0 {
		return nil, setting.Invalid("the number of candidates must be 0 or more, not %d", top)
	}
	tokens, err := m.encodePrompt(prompt)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(m.checkFits(tokens), m.runner.Pardon()); err != nil {
		return nil, err
	}
	best, err := m.runner.Next(ctx, tokens, max(top, 1))
	if err != nil {
		return nil, err
	}
	c := &Completion{Prompt: prompt, Top: []Candidate{}}
	for _, b := range best[:min(top, len(best))] {
		text := cmp.Or(m.tokenizer.Decode([]int32{b.Token}), m.tokenizer.Token(b.Token))
		c.Top = append(c.Top, Candidate{b.Token, text, float64(b.LogProbability)})
	}
	r, err := m.generate(ctx, tokens, m.generation.End, Sampling{MaxTokens: cmp.Or(maxTokens, m.generation.MaxTokens, defaultTokens)}, nil)
	if err != nil && r.Ending != FullContext {
		return nil, err
	}
	c.Completion = m.tokenizer.Decode(r.Tokens)
	return c, err
}
