package llama

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/syrinx/syrinx/internal/llamanet"
)

const generationFile = "generation_config.json"

// generation is generation_config.json, which a model need not have.
type generation struct {
	Begin      llamanet.Tokens `json:"bos_token_id"`
	End        llamanet.Tokens `json:"eos_token_id"`
	Suppressed llamanet.Tokens `json:"suppress_tokens"`

	Samples     *bool    `json:"do_sample"`
	Temperature *float64 `json:"temperature"`
	TopK        *int     `json:"top_k"`
	TopP        float64  `json:"top_p"`
	Penalty     float64  `json:"repetition_penalty"`
	MaxTokens   int      `json:"max_new_tokens"`
}

func parseGeneration(content string) (g generation, err error) {
	if err := llamanet.DecodeSettings(content, &g); err != nil {
		return g, err
	}
	if err := g.sampling().check(); err != nil {
		return g, errors.New(err.Error()) // the file is at fault, not the caller
	}
	return g, nil
}

// complete takes from config.json the tokens that the file does not give.
func (g *generation) complete(c llamanet.Config) error {
	outside := func(token int32) bool { return token < 0 || int(token) >= c.Vocabulary }
	if g.Begin == nil {
		g.Begin = c.Begin
	}
	if g.End == nil {
		g.End = c.End
	}
	g.Begin = slices.DeleteFunc(slices.Clone(g.Begin), outside)
	if i := slices.IndexFunc(g.Suppressed, outside); i >= 0 {
		return fmt.Errorf("%s suppresses token %d, which is outside the vocabulary", generationFile, g.Suppressed[i])
	}
	return nil
}

func (g generation) sampling() Sampling {
	const temperature, topK = 0.8, 50
	s := Sampling{Temperature: temperature, TopK: topK, TopP: g.TopP, Penalty: g.Penalty, MaxTokens: g.MaxTokens, Banned: slices.Clone(g.Suppressed)}
	s.TopK = *cmp.Or(g.TopK, &s.TopK)
	switch {
	case g.Samples == nil:
		s.Temperature = *cmp.Or(g.Temperature, &s.Temperature)
	case *g.Samples:
		s.Temperature = *cmp.Or(g.Temperature, new(1.0))
	default:
		s.Temperature = 0
	}
	return s
}

// Defaults returns the sampling that the model's generation_config.json asks
// for. Where that is silent, the temperature is 0.8 and TopK is 50.
func (m *Model) Defaults() Sampling { return m.generation.sampling() }
