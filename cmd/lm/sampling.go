package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/llama"
)

// samplingFlags override the model's generation_config.json.
type samplingFlags struct {
	N           *int     `name:"n" short:"n" placeholder:"N" help:"The most tokens to make; 0 sets no limit."`
	Temperature *float64 `placeholder:"T" help:"0 is greedy (default: the model's, or 0.8)."`
	TopK        *int     `name:"top-k" placeholder:"K" help:"Draw among the K best tokens; 0 means all (default: the model's, or 50)."`
	TopP        *float64 `name:"top-p" placeholder:"P" help:"Draw among the fewest tokens that have this much probability (default: the model's, or 1)."`
	Penalty     *float64 `name:"repetition-penalty" placeholder:"X" help:"Above 1, discourage tokens that the text already has."`
	Ban         []string `sep:"none" placeholder:"TOKEN" help:"Never choose the token that has this text. May be repeated."`
	BanID       []int    `name:"ban-id" placeholder:"ID" help:"Never choose the tokens that have these numbers."`
	Stop        []string `sep:"none" placeholder:"TEXT" help:"End before this text. May be repeated."`
	Seed        *uint64  `placeholder:"N" help:"Repeat an earlier run (default: random)."`
}

func (f samplingFlags) over(s llama.Sampling, model *llama.Model) (llama.Sampling, error) {
	s.MaxTokens, s.TopK = *cmp.Or(f.N, &s.MaxTokens), *cmp.Or(f.TopK, &s.TopK)
	s.Temperature, s.TopP, s.Penalty = *cmp.Or(f.Temperature, &s.Temperature), *cmp.Or(f.TopP, &s.TopP), *cmp.Or(f.Penalty, &s.Penalty)
	s.Stop, s.Seed = f.Stop, *cmp.Or(f.Seed, new(uint64(rand.Uint32())))
	if f.TopP != nil && *f.TopP == 0 {
		s.Temperature = 0 // the fewest tokens that have no probability is the best one
	}
	for _, id := range f.BanID {
		if int(int32(id)) != id {
			return s, setting.Invalid("--ban-id %d is outside the vocabulary", id)
		}
		s.Banned = append(s.Banned, int32(id))
	}
	for _, text := range f.Ban {
		token, err := model.Token(text)
		if err != nil {
			return s, fmt.Errorf("--ban: %w", err)
		}
		s.Banned = append(s.Banned, token)
	}
	return s, nil
}
