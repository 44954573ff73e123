package main

import (
	"context"

	"github.com/syrinx/syrinx/graph"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/llama"
)

// modelFlags belong to every command that runs a Llama.
type modelFlags struct {
	Model string `placeholder:"NAME|DIR" help:"A folder, owner/repo or hf://owner/repo (default: SmolLM2-135M-Instruct)."`
	deviceFlags
	Group   int  `placeholder:"32|64" help:"How many quantised weights share a scale (default: 64 for int8, 32 for int4)."`
	Context int  `placeholder:"N" help:"The most tokens that the model can read (default: its own, up to 8192)."`
	Offline bool `help:"Use only what is in the cache."`
}

func (f deviceFlags) open(c *cli.Console) (device.Backend, graph.Precision, error) {
	choice, err := device.Choose(f.Device, f.Precision, f.Threads)
	if err != nil {
		return nil, 0, err
	}
	backend, err := choice.Open(c.Note)
	return backend, choice.Precision, err
}

// onDevice runs work with the device open, and with the options that the flags give.
func (f modelFlags) onDevice(c *cli.Console, work func(device.Backend, llama.Options) error) error {
	backend, precision, err := f.open(c)
	if err != nil {
		return err
	}
	defer backend.Close()
	return work(backend, llama.Options{
		Precision: precision, Group: f.Group, Context: f.Context,
		Offline: f.Offline, Notify: c.Note, Progress: c.Meter.Download,
	})
}

func (f modelFlags) withModel(ctx context.Context, c *cli.Console, work func(*llama.Model) error) error {
	return f.onDevice(c, func(backend device.Backend, o llama.Options) error {
		model, err := llama.Load(ctx, backend, f.Model, o)
		if err != nil {
			return err
		}
		defer model.Close()
		announce(c, backend, o)
		return unlessReaderLeft(work(model))
	})
}

func announce(c *cli.Console, backend device.Backend, o llama.Options) {
	c.Say("running on " + device.Describe(backend) + ", with " + o.Precision.String() + " weights")
}
