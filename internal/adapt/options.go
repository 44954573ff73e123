// Package adapt trains a cloning model, or an adapter for one, on a folder of clips.
package adapt

import (
	"cmp"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/f5"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/train"
)

const (
	defaultRank                    = 16
	minBatchFrames, maxBatchFrames = 100, 100_000
	maxHeldOutShare                = 0.5

	// A higher rate lowers the loss further, but can cost a small model its words.
	loraRate = 1e-4
	// These are upstream's, for a model of publishedWidth. An update moves
	// a wider layer's output further, so the rate falls with the width.
	fullRate, untrainedRate = 1e-5, 7.5e-5
	publishedWidth          = 1024
)

// Options describe a run.
type Options struct {
	// Options choose the base model, Whisper and the device. The precision is that of frozen weights.
	syrinx.Options
	// Data is a folder of clips, or a metadata.csv.
	Data string
	// Output is the adapter's file, or with Full the model's folder.
	Output string
	// Verbatim leaves the numbers and abbreviations of transcripts as they are written.
	Verbatim bool

	// Full trains every weight. With Config, one of upstream's YAML files, the model is a new one.
	Full   bool
	Config string
	// Rank and Alpha are the adapter's. Zero means 16, and the rank.
	Rank  int
	Alpha float64

	Steps, Warmup, BatchFrames int
	// Rate is the learning rate at its peak. Zero means one that suits the model.
	Rate    float64
	HeldOut float64 // the share of the clips
	Seed    uint64
	// These count steps. Zero means a tenth of them.
	EvaluateEvery, SaveEvery int

	train.Voice
}

// complete checks the options and fills in the defaults that do not depend on the model.
func (o *Options) complete() (device.Choice, error) {
	o.Precision = cmp.Or(o.Precision, "f32")
	var err error
	switch {
	case o.Precision != "f32" && o.Precision != "f16":
		err = setting.Invalid("--precision must be f32 or f16 for training, not %.40q", o.Precision)
	case o.Full && o.Precision != "f32":
		err = setting.Invalid("--full trains in f32; leave out --precision")
	case o.Full && (o.Rank != 0 || o.Alpha != 0):
		err = setting.Invalid("--rank and --alpha are an adapter's, and --full trains none; leave out one or the other")
	case o.Config != "" && (!o.Full || o.Vocab == ""):
		err = setting.Invalid("--config starts a new model, which needs --full, and its tokens from --vocab")
	case o.Config != "" && (o.Model != "" || o.Variant != "" || o.NoEMA):
		err = setting.Invalid("--config starts a new model; leave out --model, --variant and --no-ema")
	case o.BatchFrames < minBatchFrames || o.BatchFrames > maxBatchFrames:
		err = setting.Invalid("--batch-frames is %d; it must be from %d to %d", o.BatchFrames, minBatchFrames, maxBatchFrames)
	case !(o.HeldOut >= 0 && o.HeldOut <= maxHeldOutShare):
		err = setting.Invalid("--held-out is %g; it must be a share from 0 to %g", o.HeldOut, maxHeldOutShare)
	case !o.Full:
		o.Rank = cmp.Or(o.Rank, defaultRank)
		o.Alpha = cmp.Or(o.Alpha, float64(o.Rank))
		err = f5.ValidateLoRA(o.Rank, o.Alpha)
	}
	if err = cmp.Or(err, o.settings(publishedWidth).Check()); err != nil {
		return device.Choice{}, err
	}
	return device.Choose(o.Device, o.Precision, o.Threads)
}

// settings are upstream's: AdamW as PyTorch has it, clipping at 1, and a rate that rises and falls in straight lines.
func (o *Options) settings(width int) train.Settings {
	rate := loraRate
	if o.Config != "" {
		rate = untrainedRate * publishedWidth / float64(width)
	} else if o.Full {
		rate = fullRate * publishedWidth / float64(width)
	}
	s, tenth := train.Defaults(o.Steps), max(o.Steps/10, 1)
	s.Rate, s.Warmup, s.Decay, s.FinalRate = cmp.Or(o.Rate, rate), o.Warmup, train.Linear, 0
	s.Seed, s.EvaluateEvery, s.SaveEvery = o.Seed, cmp.Or(o.EvaluateEvery, tenth), cmp.Or(o.SaveEvery, tenth)
	return s
}
