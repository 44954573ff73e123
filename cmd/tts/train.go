package main

import (
	"cmp"
	"context"

	"github.com/syrinx/syrinx/internal/adapt"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/train"
)

type trainCommand struct {
	Data        string  `arg:"" help:"A folder of clips, each with a .txt transcript or for Whisper to hear, or upstream's metadata.csv."`
	NoNormalize bool    `group:"Data" help:"Leave the numbers and abbreviations of transcripts as they are written."`
	HeldOut     float64 `group:"Data" default:"0.1" placeholder:"SHARE" help:"The share of the clips, at most 32, that is kept to measure on (default: 0.1)."`

	Output string `group:"Output" short:"o" placeholder:"PATH" help:"The adapter (default: lora.safetensors), or with --full the model's folder (default: trained). A run that stopped carries on from the checkpoint there."`
	JSON   bool   `group:"Output" help:"Print the result as JSON, with every loss."`

	Rank   *int     `group:"What is trained" placeholder:"N" help:"The adapter's rank (default: 16)."`
	Alpha  *float64 `group:"What is trained" placeholder:"X" help:"The adapter is scaled by alpha/rank (default: the rank)."`
	Full   bool     `group:"What is trained" help:"Train every weight, in place of a LoRA adapter."`
	Config string   `group:"What is trained" placeholder:"FILE.yaml" help:"With --full and --vocab, start a new model from one of upstream's configurations."`

	Steps         int      `group:"Schedule" default:"300" placeholder:"N" help:"Updates of the weights (default: 300)."`
	BatchFrames   int      `group:"Schedule" default:"1600" placeholder:"N" help:"Frames in a step, at 94 a second; memory grows with it (default: 1600)."`
	LearningRate  *float64 `group:"Schedule" aliases:"lr" placeholder:"X" help:"At its peak (default: 1e-4; or 1e-5 with --full and 7.5e-5 with --config, both more for a model narrower than 1024)."`
	Warmup        int      `group:"Schedule" default:"20" placeholder:"N" help:"Steps over which the rate rises (default: 20)."`
	Seed          uint64   `group:"Schedule" placeholder:"N" help:"Seed of the order, the noise and new weights (default: 0)."`
	EvaluateEvery *int     `group:"Schedule" placeholder:"N" help:"Steps between reports of the losses (default: a tenth of them)."`
	SaveEvery     *int     `group:"Schedule" placeholder:"N" help:"Steps between checkpoints (default: a tenth of them)."`

	Model   checkpointFlags  `embed:"" group:"Model"`
	Whisper whisperFlag      `embed:"" group:"Model"`
	Device  trainDeviceFlags `embed:"" group:"Device"`
}

// trainDeviceFlags are deviceFlags, with what they mean here.
type trainDeviceFlags struct {
	Device    string `default:"auto" placeholder:"auto|cpu|gpu|gpu:N" help:"Where to train. auto, the default, takes the best hardware GPU, or else the CPU."`
	Precision string `default:"f32" placeholder:"f32|f16" help:"How the frozen weights under an adapter are stored (default: f32)."`
	Threads   int    `placeholder:"N" help:"CPU threads (default: one for each core)."`
}

func (t *trainCommand) Run(ctx context.Context, c *cli.Console) error {
	o := adapt.Options{
		Options: t.Model.options(deviceFlags(t.Device), c), Data: t.Data, Output: t.Output, Verbatim: t.NoNormalize, HeldOut: t.HeldOut,
		Full: t.Full, Config: t.Config, Steps: t.Steps, Warmup: t.Warmup, BatchFrames: t.BatchFrames, Seed: t.Seed,
		Voice: train.Voice{Say: c.Say, Warn: func(message string) { c.Warn([]string{message}) }, Working: c.Meter.Show},
	}
	o.Whisper = t.Whisper.Whisper
	err := cmp.Or(
		assignNonZero("--rank", t.Rank, &o.Rank),
		assignNonZero("--alpha", t.Alpha, &o.Alpha),
		assignNonZero("--learning-rate", t.LearningRate, &o.Rate),
		assignNonZero("--evaluate-every", t.EvaluateEvery, &o.EvaluateEvery),
		assignNonZero("--save-every", t.SaveEvery, &o.SaveEvery),
	)
	if err != nil {
		return err
	}
	result, err := adapt.Run(ctx, o)
	if err != nil {
		return err
	}
	summary, warnings := result.Summary()
	c.Warn(warnings)
	if c.Say(summary); !t.JSON {
		return nil
	}
	return c.PrintJSON(result)
}
