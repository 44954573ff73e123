package main

import (
	"context"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/batch"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/queue"
)

type workerCommand struct {
	Queue  string      `group:"Queue" required:"" placeholder:"URL" help:"The address that tts batch listens on, or its NATS server: nats://HOST:PORT or tls://HOST:PORT."`
	Access accessFlags `embed:"" group:"Queue"`
	Model  modelFlags  `embed:"" group:"Model"`
	Device deviceFlags `embed:"" group:"Device"`
}

func (*workerCommand) Help() string {
	return `Give it the same --model and --precision as the batch. It waits for work until it is stopped, and then hands back what it holds.`
}

func (w *workerCommand) Run(ctx context.Context, c *cli.Console) error {
	access := w.Access.access(w.Queue)
	if err := access.Check(); err != nil {
		return err
	}
	options := w.Model.options(w.Device, c)
	engines, closeAll, err := openEngines(ctx, options)
	if err != nil {
		return err
	}
	defer closeAll()
	for _, engine := range engines {
		c.Say("working on " + engine.Device())
	}

	options.Device = "" // which may be a list, and does not count
	model := func(ctx context.Context) (string, error) { return syrinx.Fingerprint(ctx, options) }
	if options.Model != "" || options.LoRA != "" {
		// It is loaded already, and its files may have changed by the time that a batch asks.
		digest, err := model(ctx)
		if err != nil {
			return err
		}
		model = func(context.Context) (string, error) { return digest, nil }
	}
	voices := syrinx.VoiceOptions{Offline: options.Offline, Notify: options.Notify, Progress: options.Progress}
	return queue.Worker{
		Access: access, Executor: batch.Local{Engines: engines, Voices: voices},
		Model: model, Precision: options.Precision, Whisper: options.Whisper, Notify: c.Say,
	}.Run(ctx)
}
