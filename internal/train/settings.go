package train

import (
	"fmt"
	"maps"
	"math"

	"github.com/syrinx/syrinx/internal/setting"
)

// MaxSteps bounds a run, and with it the loss curve in a checkpoint.
const MaxSteps = 2_000_000

// Decay is how the learning rate falls after the warm-up.
type Decay string

// The decays.
const (
	Cosine   Decay = "cosine"
	Linear   Decay = "linear"
	Constant Decay = "constant"
)

// Settings are those of the optimiser and the loop.
type Settings struct {
	Steps      int
	Accumulate int // batches whose gradients are averaged in a step
	Seed       uint64

	Rate      float64 // at its peak
	Warmup    int     // steps
	Decay     Decay
	FinalRate float64 // that the decay tends to, as a fraction of the peak

	Beta1, Beta2, Epsilon, WeightDecay float64 // as torch.optim.AdamW takes them
	Clip                               float64 // the largest norm of all gradients together, or zero for none

	// Checkpoint is a file that Run resumes from if it exists, and saves to. It may be empty.
	Checkpoint string
	// These count steps. Zero means only at the end.
	SaveEvery, EvaluateEvery int
}

// Defaults returns PyTorch's AdamW, with a cosine decay to a tenth and clipping at 1.
func Defaults(steps int) Settings {
	return Settings{
		Steps: steps, Accumulate: 1, Rate: 1e-3, Decay: Cosine, FinalRate: 0.1,
		Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, WeightDecay: 0.01, Clip: 1,
	}
}

// RateAt returns the learning rate of a step, counted from zero. The last step
// of the warm-up is at the peak, and so is the first of the decay.
func (s Settings) RateAt(step int) float64 {
	if step < s.Warmup {
		return s.Rate * float64(step+1) / float64(s.Warmup)
	}
	done, left := float64(step-s.Warmup)/float64(max(s.Steps-s.Warmup, 1)), 1.0
	switch s.Decay {
	case Cosine:
		left = (1 + math.Cos(math.Pi*done)) / 2
	case Linear:
		left = 1 - done
	}
	return s.Rate * (s.FinalRate + (1-s.FinalRate)*left)
}

// Check returns a wrong-usage error for a setting that is out of range.
func (s Settings) Check() error {
	finite := func(x float64) bool { return x >= 0 && x <= math.MaxFloat32 }
	for _, c := range []struct {
		holds      bool
		name, want string
		value      any
	}{
		{s.Steps >= 1 && s.Steps <= MaxSteps, "number of steps", fmt.Sprint("from 1 to ", MaxSteps), s.Steps},
		{s.Accumulate >= 1, "number of batches in a step", "1 or more", s.Accumulate},
		{s.Rate > 0 && finite(s.Rate), "learning rate", "above 0", s.Rate},
		{s.Warmup >= 0, "warm-up", "0 or more steps", s.Warmup},
		{s.Decay == Cosine || s.Decay == Linear || s.Decay == Constant, "decay", "cosine, linear or constant", s.Decay},
		{s.FinalRate >= 0 && s.FinalRate <= 1, "final rate", "from 0 to 1", s.FinalRate},
		{s.Beta1 >= 0 && s.Beta1 < 1, "first beta", "from 0 to below 1", s.Beta1},
		{s.Beta2 >= 0 && s.Beta2 < 1, "second beta", "from 0 to below 1", s.Beta2},
		{s.Epsilon > 0 && finite(s.Epsilon), "epsilon", "above 0", s.Epsilon},
		{finite(s.WeightDecay), "weight decay", "0 or more", s.WeightDecay},
		{finite(s.Clip), "clipping norm", "0 or more", s.Clip},
		{s.SaveEvery >= 0, "interval between checkpoints", "0 or more steps", s.SaveEvery},
		{s.EvaluateEvery >= 0, "interval between evaluations", "0 or more steps", s.EvaluateEvery},
	} {
		if !c.holds {
			return setting.Invalid("the %s is %v; it must be %s", c.name, c.value, c.want)
		}
	}
	return nil
}

// rateKey is the one part of the identity that may change, which is the way on after a divergence.
const rateKey = "learning rate"

// identity leaves out the number of steps, so that a run can be lengthened.
func (s Settings) identity(others map[string]string) map[string]string {
	all := map[string]string{}
	for name, value := range map[string]any{
		"batches in a step": s.Accumulate, "seed": s.Seed, rateKey: s.Rate, "warm-up": s.Warmup,
		"decay": s.Decay, "final rate": s.FinalRate, "first beta": s.Beta1, "second beta": s.Beta2,
		"epsilon": s.Epsilon, "weight decay": s.WeightDecay, "clipping norm": s.Clip,
	} {
		all[name] = fmt.Sprint(value)
	}
	maps.Copy(all, others)
	return all
}
