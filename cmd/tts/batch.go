package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/abandon"
	"github.com/syrinx/syrinx/internal/batch"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/jobs"
	"github.com/syrinx/syrinx/internal/queue"
)

type batchCommand struct {
	Jobs       string `arg:"" help:"JSON Lines, CSV, TSV, plain lines, SRT, WebVTT, or a folder of .txt and .md chapters; - is standard input."`
	JobsFormat string `group:"Input" placeholder:"jsonl|csv|tsv|lines|srt|vtt" help:"The list's format (default: by its extension, or else its content)."`

	Output string `group:"Output" short:"o" required:"" placeholder:"DIR" help:"The folder for each item's file and manifest.jsonl. What is finished there is kept."`
	Format string `group:"Output" default:"wav" placeholder:"wav|flac|mp3|opus|pcm" help:"The audio's format (default: wav)."`
	DryRun bool   `group:"Output" help:"Only check the list, and print what would be spoken. No weights are loaded."`
	JSON   bool   `group:"Output" help:"Print the result as JSON."`

	Input     batchInputFlags `embed:"" group:"Defaults"`
	Synthesis synthesisFlags  `embed:"" group:"Defaults"`
	Model     modelFlags      `embed:"" group:"Model"`
	Device    deviceFlags     `embed:"" group:"Device"`
	Machines  queueFlags      `embed:"" group:"Many machines"`
}

func (*batchCommand) Help() string {
	return `An item has text, and may have id, voice, ref, ref_text, speed and seed. --device takes a list, such as gpu:0,gpu:1.`
}

func (b *batchCommand) Run(ctx context.Context, c *cli.Console) error {
	coordinator, err := b.Machines.coordinator(b.Output)
	if err != nil {
		return err
	}
	report := &batchReport{console: c}
	options := b.Model.options(b.Device, c)
	plan, err := b.plan(ctx, c, options)
	if err != nil {
		return err
	}
	if b.DryRun {
		entries, err := plan.Preview(ctx, b.Output)
		if err != nil {
			return err
		}
		return report.preview(entries, b.JSON)
	}
	work, err := batch.Open(ctx, plan, b.Output)
	if err != nil {
		return err
	}
	defer work.Close()
	report.open(work)
	if !work.NeedsCloning() {
		options.Model, options.Vocab, options.Vocoder, options.LoRA = "", "", "", "" // or it would be loaded
	}
	local := batch.Local{Voices: syrinx.VoiceOptions{Offline: options.Offline, Notify: options.Notify, Progress: options.Progress}}
	if report.Pending > 0 && !b.Machines.NoSpeak {
		engines, closeAll, err := openEngines(ctx, options)
		if err != nil {
			return err
		}
		defer closeAll()
		local.Engines = engines
	}
	report.start(local.Engines)
	return report.finish(work.Run(ctx, executorOf(coordinator, local, report), report), b.JSON)
}

func executorOf(coordinator *queue.Coordinator, local batch.Local, report *batchReport) batch.Executor {
	if coordinator == nil {
		return local
	}
	if coordinator.Notify, coordinator.Workers = report.console.Say, report.setWorkers; len(local.Engines) > 0 {
		coordinator.Local = local
	}
	return coordinator
}

func (b *batchCommand) plan(ctx context.Context, c *cli.Console, options syrinx.Options) (*batch.Plan, error) {
	defaults, err := b.defaults(options)
	if err != nil {
		return nil, err
	}
	// Nothing interrupts a read from a terminal or a pipe.
	list, err := abandon.When(ctx, func() (*jobs.List, error) {
		if b.Jobs == cli.StandardStream {
			return jobs.Read(c.Stdin, "standard input", b.JobsFormat)
		}
		return jobs.Load(b.Jobs, b.JobsFormat)
	})
	if faults, ok := errors.AsType[jobs.Faults](err); ok {
		return nil, listFaults(c, faults)
	} else if err != nil {
		return nil, err
	}
	c.Warn(list.Warnings)
	list.Files = append(list.Files, b.Input.Lexicon)
	plan, err := batch.NewPlan(ctx, list, defaults)
	if err != nil {
		return nil, err
	}
	return plan, cmp.Or(ctx.Err(), b.checkCloningFlags(list, plan))
}
