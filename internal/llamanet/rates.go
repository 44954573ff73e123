package llamanet

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/weights"
)

// SmolLM2 is the shape of SmolLM2-135M.
var SmolLM2 = Config{
	Vocabulary: 49152, Width: 576, Inner: 1536, Layers: 30, Heads: 9, KeyHeads: 3, HeadSize: 64,
	Positions: 8192, Epsilon: 1e-5, Activation: "silu", Tied: true, Rope: Rope{Type: "default", Theta: 100000},
}

// Seeded returns a runner with repeatable random weights, for a configuration with tied embeddings and no experts.
func Seeded(ctx context.Context, backend graph.Backend, c Config, s Settings) (*Runner, error) {
	n, err := Bind(c, seededWeights(c), s.Storage)
	if err != nil {
		return nil, err
	}
	return newRunner(ctx, graph.NewSession(backend, s.Precision), n, s.Context, nil)
}

func seededWeights(c Config) weights.Set {
	var dense struct {
		Layers []struct {
			FeedForward expert `weight:"mlp"`
		} `weight:"model.layers"`
	}
	dense.Layers = slices.Grow(dense.Layers, c.Layers)[:c.Layers]
	set := weights.Seeded(&Network{Layers: make([]layer, c.Layers)}, c.sizes())
	maps.Copy(set, weights.Seeded(&dense, c.sizes()))
	return set
}

// Parameters returns how many weights a decoded token is multiplied by.
func (c Config) Parameters() int {
	return c.Width * (c.Vocabulary + c.Layers*(2*(c.Heads+c.KeyHeads)*c.HeadSize+3*c.Inner*max(c.Experts, 1)))
}

// A Trial is what [Runner.Measure] times.
type Trial struct {
	Prompt  int `json:"prompt_tokens"`
	Decoded int `json:"decoded_tokens"`
	Runs    int `json:"runs"`
}

// Rates are tokens a second, the medians of a trial's runs.
type Rates struct {
	Prefill float64 `json:"prefill"`
	Decode  float64 `json:"decode"`
	Trial
}

// Measure reads a random prompt, up to the choice of its next token, and then decodes greedily after it.
func (r *Runner) Measure(ctx context.Context, t Trial, now func() time.Time) (Rates, error) {
	if min(t.Prompt, t.Decoded, t.Runs) < 1 || t.Prompt > r.Context()-t.Decoded {
		return Rates{}, setting.Invalid("the prompt, the tokens to decode and the runs must each be 1 or more, and the first two must fit a context of %d", r.Context())
	}
	random, prompt := rand.New(rand.NewPCG(1, 2)), make([]int32, t.Prompt)
	for i := range prompt {
		prompt[i] = random.Int32N(int32(r.Config.Vocabulary))
	}
	if err := r.Pardon(); err != nil {
		return Rates{}, err
	}
	// A first use of each program pays for what drivers and pages leave until then.
	if _, err := r.Next(ctx, prompt[:min(t.Prompt, 8)], 1); err != nil {
		return Rates{}, err
	}
	var prefill, decode []float64
	for range t.Runs {
		r.Forget()
		text, start := slices.Clone(prompt), now()
		for decoded := range t.Decoded + 1 {
			best, err := r.Next(ctx, text, 1)
			if err != nil {
				return Rates{}, err
			}
			if text = append(text, best[0].Token); decoded == 0 {
				prefill, start = append(prefill, float64(t.Prompt)/now().Sub(start).Seconds()), now()
			}
		}
		decode = append(decode, float64(t.Decoded)/now().Sub(start).Seconds())
	}
	slices.Sort(prefill)
	slices.Sort(decode)
	return Rates{prefill[t.Runs/2], decode[t.Runs/2], t}, nil
}
