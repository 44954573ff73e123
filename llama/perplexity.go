package llama

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/syrinx/syrinx/internal/setting"
)

// A Score says how well a model predicts a text.
type Score struct {
	// Perplexity is e to the power of Loss, the mean negative log-probability of the Tokens that were predicted.
	Perplexity float64 `json:"perplexity"`
	Loss       float64 `json:"loss"`
	Tokens     int     `json:"tokens"`
	Window     int     `json:"window"`
}

// Perplexity predicts every token of a text but the first. It reads the text in windows of that many
// tokens, each without the one before; zero means 512, or the context if that is shorter.
// If progress is set, it is given the share that is done.
func (m *Model) Perplexity(ctx context.Context, text string, window int, progress func(done float64)) (Score, error) {
	const defaultWindow = 512
	s := Score{Window: cmp.Or(window, min(defaultWindow, m.Context()))}
	if s.Window < 1 || s.Window > m.Context() {
		return Score{}, setting.Invalid("the window must be between 1 and the context, %d tokens, not %d", m.Context(), window)
	}
	if err := checkSize(len(text)); err != nil {
		return Score{}, err
	}
	tokens, err := m.tokenizer.Encode(text)
	if err != nil {
		return Score{}, err
	}
	if s.Tokens = len(tokens) - 1; s.Tokens < 1 {
		return Score{}, errors.New("the text has fewer than two tokens, so there is nothing to predict")
	}
	for first := 0; first < s.Tokens; first += s.Window {
		if progress != nil {
			progress(float64(first) / float64(s.Tokens))
		}
		losses, err := m.runner.Surprise(ctx, tokens[first:min(first+s.Window+1, len(tokens))])
		if err != nil {
			return Score{}, err
		}
		for _, loss := range losses {
			s.Loss += float64(loss) / float64(s.Tokens)
		}
	}
	s.Perplexity = math.Exp(s.Loss)
	return s, nil
}
