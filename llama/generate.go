package llama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/syrinx/syrinx/internal/setting"
)

// An Ending says why a text ended.
type Ending string

// The endings.
const (
	EndToken    Ending = "end"
	StopString  Ending = "stop"
	TokenLimit  Ending = "length"
	FullContext Ending = "context"
)

// A Result is a continuation.
type Result struct {
	Text string `json:"text"`
	// Tokens leaves out an end token, but has those of a stop string.
	Tokens       []int32 `json:"tokens"`
	PromptTokens int     `json:"prompt_tokens"`
	Ending       Ending  `json:"ending"`
}

// Generate continues a prompt. If emit is set, it is given each piece of the text as soon as that is
// certain, in whole characters; an error from it ends the text. Cancellation takes effect within a token.
//
// With an error, the result has what was made until then. If the context fills, that error matches [ErrContextFull].
func (m *Model) Generate(ctx context.Context, prompt string, s Sampling, emit func(piece string) error) (Result, error) {
	tokens, err := m.encodePrompt(prompt)
	if err != nil {
		return Result{}, err
	}
	return m.generate(ctx, tokens, m.generation.End, s, emit)
}

func (m *Model) generate(ctx context.Context, prompt, ends []int32, s Sampling, emit func(string) error) (Result, error) {
	r := Result{PromptTokens: len(prompt), Tokens: []int32{}}
	if err := cmp.Or(s.check(), m.checkFits(prompt)); err != nil {
		return r, err
	}
	var text strings.Builder
	decoder, stops := m.tokenizer.NewDecoder(prompt), stopper{stops: s.Stop}
	write := func(piece string) error {
		text.WriteString(piece)
		if emit == nil || piece == "" {
			return nil
		}
		return emit(piece)
	}
	accept := func(piece string) error {
		certain, stopped := stops.add(piece)
		if stopped {
			r.Ending = StopString
		}
		return write(certain)
	}

	next, err := m.sampler(prompt, ends, s)
	for err == nil && r.Ending == "" {
		var token int32
		if token, err = next(ctx); err != nil {
			break
		}
		if slices.Contains(ends, token) {
			r.Ending = EndToken
			break
		}
		if r.Tokens = append(r.Tokens, token); len(r.Tokens) == s.MaxTokens {
			r.Ending = TokenLimit
		} else if len(prompt)+len(r.Tokens) >= m.Context() {
			r.Ending = FullContext
		}
		err = accept(decoder.Add(token))
	}
	if err == nil && r.Ending != StopString {
		if err = accept(decoder.Flush()); err == nil {
			err = write(stops.held)
		}
	}
	if r.Text = text.String(); err == nil && r.Ending == FullContext {
		err = fmt.Errorf("%w: the text has reached %d tokens, and is cut short", ErrContextFull, m.Context())
	}
	return r, err
}

func (m *Model) checkFits(prompt []int32) error {
	if len(prompt) > m.Context() {
		return fmt.Errorf("%w: the prompt has %d tokens, and the context holds %d", ErrContextFull, len(prompt), m.Context())
	}
	return nil
}

// sampler returns a function that gives the tokens after a prompt, one by one.
func (m *Model) sampler(prompt, ends []int32, s Sampling) (func(context.Context) (int32, error), error) {
	if err := m.runner.Pardon(); err != nil {
		return nil, err
	}
	if err := m.runner.Penalize(0, s.Banned...); err != nil {
		return nil, setting.Invalid("cannot ban it: %w", err)
	}
	text, penalized, random := slices.Clone(prompt), 0, rand.New(rand.NewPCG(s.Seed, 0))
	return func(ctx context.Context) (int32, error) {
		// A chat's end token is in every prompt, and penalising it would make replies run on.
		fresh := slices.DeleteFunc(slices.Clone(text[penalized:]), func(token int32) bool { return slices.Contains(ends, token) })
		if err := m.runner.Penalize(float32(cmp.Or(s.Penalty, 1)), fresh...); err != nil {
			return 0, err
		}
		best, err := m.runner.Next(ctx, text, s.candidates())
		if err != nil {
			return 0, err
		}
		if len(best) == 0 {
			return 0, errors.New("every token is banned")
		}
		penalized, text = len(text), append(text, s.draw(best, random))
		return text[penalized], nil
	}, nil
}
