package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/device"
	"github.com/syrinx/syrinx/mlp"
)

// The numbers are taken as text, to be read as JavaScript reads them.
type mlpCommand struct {
	Prompt      string      `arg:"" optional:"" help:"The text to continue. Its first 200 characters count."`
	N           string      `default:"240" placeholder:"N" help:"Characters to draw, from 1 to 600 (default: 240)."`
	Temperature string      `default:"0.8" placeholder:"T" help:"From 0.05 to 2 (default: 0.8)."`
	Seed        string      `placeholder:"N" help:"Repeats a run (default: random)."`
	Weights     string      `default:"model.safetensors" placeholder:"FILE" help:"The model (default: model.safetensors). It always runs in f32."`
	Device      deviceFlags `embed:"" group:"Device"`
}

func (m *mlpCommand) options() (o mlp.Options, err error) {
	if m.Seed == "" {
		m.Seed = strconv.Itoa(int(rand.Int32()))
	}
	if o.Count, err = mlp.ParseNumber(m.N); err != nil {
		return o, fmt.Errorf("--n: %w", err)
	}
	if o.Temperature, err = mlp.ParseNumber(m.Temperature); err != nil {
		return o, fmt.Errorf("--temperature: %w", err)
	}
	if o.Seed, err = mlp.ParseNumber(m.Seed); err != nil {
		return o, fmt.Errorf("--seed: %w", err)
	}
	return o, nil
}

func (m *mlpCommand) Run(ctx context.Context, c *cli.Console) error {
	options, err := m.options()
	if err != nil {
		return err
	}
	backend, _, err := m.Device.open(c)
	if err != nil {
		return err
	}
	defer backend.Close()
	model, err := mlp.Load(ctx, backend, m.Weights)
	if err != nil {
		return err
	}
	defer model.Close()
	c.Say("running on " + device.Describe(backend) + ", with seed " + m.Seed)
	text, err := model.Generate(ctx, m.Prompt, options)
	if err != nil {
		return err
	}
	out := newPrinter(ctx, c)
	return unlessReaderLeft(out.end(out.print(text)))
}
