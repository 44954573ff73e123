package llama

import (
	"math"
	"math/rand/v2"

	"github.com/syrinx/syrinx/internal/llamanet"
	"github.com/syrinx/syrinx/internal/setting"
)

// Sampling says how tokens are chosen. Its steps apply in the order of its fields,
// as in transformers. The zero value is greedy, and goes on until an end token.
type Sampling struct {
	// Banned tokens are never chosen.
	Banned []int32
	// Penalty divides the positive logits, and multiplies the negative ones, of the
	// tokens that are already in the text, end tokens apart. Zero means 1.
	Penalty float64
	// Temperature divides the logits. Zero takes the best token.
	Temperature float64
	// TopK keeps that many tokens. Zero keeps all.
	TopK int
	// TopP keeps the fewest tokens that have that much probability. Zero means 1.
	TopP float64
	// Seed decides the draws.
	Seed uint64

	// MaxTokens, if positive, is the most that are made.
	MaxTokens int
	// Stop ends the text before the first of these strings.
	Stop []string
}

func (s Sampling) check() error {
	const most, maxStops, maxStopBytes = 100, 64, 1024
	switch {
	case !(s.Temperature >= 0 && s.Temperature <= most):
		return setting.Invalid("the temperature must be between 0 and %d, not %g", most, s.Temperature)
	case !(s.Penalty == 0 || s.Penalty >= 1.0/most && s.Penalty <= most):
		return setting.Invalid("the repetition penalty must be between %g and %d, not %g", 1.0/most, most, s.Penalty)
	case !(s.TopP >= 0 && s.TopP <= 1):
		return setting.Invalid("top-p must be between 0 and 1, not %g", s.TopP)
	case s.TopK < 0:
		return setting.Invalid("top-k must be 0 or more, not %d", s.TopK)
	case s.MaxTokens < 0:
		return setting.Invalid("the number of tokens must be 0 or more, not %d", s.MaxTokens)
	case len(s.Stop) > maxStops:
		return setting.Invalid("there may be %d stop strings, not %d", maxStops, len(s.Stop))
	}
	for _, stop := range s.Stop {
		if stop == "" || len(stop) > maxStopBytes {
			return setting.Invalid("a stop string must be 1 to %d bytes long", maxStopBytes)
		}
	}
	return nil
}

// candidates returns how many the draw needs, or zero for all.
func (s Sampling) candidates() int {
	if s.Temperature == 0 {
		return 1
	}
	return s.TopK
}

// draw chooses among candidates that are in order.
func (s Sampling) draw(best []llamanet.Candidate, random *rand.Rand) int32 {
	if s.Temperature == 0 {
		return best[0].Token
	}
	sums, total := make([]float64, len(best)), 0.0
	for i, c := range best {
		total += math.Exp(float64(c.Score-best[0].Score) / s.Temperature)
		sums[i] = total
	}
	reaching := func(sum float64) (i int) {
		for sums[i] < sum {
			i++
		}
		return i
	}
	if s.TopP > 0 {
		total = sums[reaching(s.TopP*total)]
	}
	return best[reaching(random.Float64()*total)].Token
}
