package main

import (
	"context"

	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/cli"
)

type pullCommand struct {
	Names   []string `arg:"" optional:"" name:"name" help:"A cloning model (default: F5TTS_v1_Base), which brings its vocabulary and vocoder; a preset voice; whisper-small or another Whisper; SmolLM2-135M-Instruct; or hf://owner/repo/path."`
	Offline bool     `help:"Only check that they are in the cache."`
}

func (p *pullCommand) Run(ctx context.Context, c *cli.Console) error {
	models := catalog.Catalog{Offline: p.Offline, Notify: c.Note, Progress: c.Meter.Download}
	paths, err := models.Pull(ctx, p.Names...)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := c.PrintLine(path); err != nil {
			return err
		}
	}
	return nil
}
