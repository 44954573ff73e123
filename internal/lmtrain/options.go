// Package lmtrain trains a character MLP or a small Llama on a text.
package lmtrain

import (
	"cmp"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/train"
)

// MaxTextBytes bounds the text, which is held in memory with its tokens.
const MaxTextBytes = 256 << 20

const maxParameters = 1 << 30

// Options describe a run. A size or a rate of zero is the architecture's default.
type Options struct {
	Architecture string // "mlp" or "llama"
	Output       string
	HeldOut      float64 // the share of the text, at its end

	Width, Inner, Context int
	Llama                 LlamaOptions

	Steps, Batch, Accumulate int
	Rate                     float64
	Warmup                   *int
	Seed                     uint64
	EvaluateEvery, SaveEvery int

	train.Voice
}

// LlamaOptions have no meaning for an MLP.
type LlamaOptions struct {
	Layers, Heads, KeyHeads, Vocabulary int
	Experts, ActiveExperts, Window      int
	ScoreCap, LogitCap                  float64
	SquaredReLU                         bool
	Quantization                        string // "", "int8" or "ternary"
}

// Check reports what is wrong whatever the text is.
func (o *Options) Check() error {
	const maxRows, maxContext = 1 << 14, 1 << 13
	l := o.Llama
	switch {
	case o.Architecture != "mlp" && o.Architecture != "llama":
		return setting.Invalid("--arch is mlp or llama, not %.40q", o.Architecture)
	case o.Architecture == "mlp" && l != LlamaOptions{}:
		return setting.Invalid("the flags for a Llama do not apply to --arch mlp; see lm train --help")
	case !(o.HeldOut >= 0 && o.HeldOut <= 0.5):
		return setting.Invalid("--held-out must be between 0 and 0.5, not %g", o.HeldOut)
	case min(o.Width, o.Inner, o.Context, o.Batch, l.Layers, l.Heads, l.KeyHeads, l.Vocabulary, l.Experts, l.ActiveExperts, l.Window) < 0:
		return setting.Invalid("a size cannot be negative")
	case o.Context > maxContext:
		return setting.Invalid("--context may be up to %d, not %d", maxContext, o.Context)
	case o.Batch > maxRows || o.Architecture == "llama" && o.Batch > graph.MaxItems:
		return setting.Invalid("--batch may be up to %d for a Llama and %d for an MLP; --accumulate makes a step of several", graph.MaxItems, maxRows)
	case l.ActiveExperts > 0 && l.Experts == 0:
		return setting.Invalid("--active-experts needs --experts")
	case l.Quantization != "" && l.Quantization != "int8" && l.Quantization != "ternary":
		return setting.Invalid("--qat is int8 or ternary, not %.40q", l.Quantization)
	}
	if err := o.settings(1).Check(); err != nil {
		return err
	}
	_, err := o.destination()
	return err
}

// settings have defaults that do not follow the number of steps, wherever that would keep a run from being lengthened.
func (o *Options) settings(rate float64) train.Settings {
	const warmup, reports, weightDecay, beta2 = 30, 10, 0.1, 0.95
	s, interval := train.Defaults(o.Steps), max(o.Steps/reports, 1)
	s.Rate, s.Warmup, s.Seed, s.Accumulate = cmp.Or(o.Rate, rate), *cmp.Or(o.Warmup, new(warmup)), o.Seed, cmp.Or(o.Accumulate, 1)
	s.WeightDecay, s.Beta2 = weightDecay, beta2
	s.EvaluateEvery, s.SaveEvery = cmp.Or(o.EvaluateEvery, interval), cmp.Or(o.SaveEvery, interval)
	return s
}
