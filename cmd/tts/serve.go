package main

import (
	"context"
	"time"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/server"
)

type serveCommand struct {
	Listen      string   `default:"127.0.0.1:8000" placeholder:"HOST:PORT" help:"Where to listen (default: 127.0.0.1:8000). Any host but a loopback one needs a key."`
	APIKey      string   `name:"api-key" env:"SYRINX_API_KEY" placeholder:"KEY" help:"The key that clients must send. Other users can see a flag, so prefer the variable."`
	AllowHost   []string `placeholder:"NAME" help:"Another name by which the server is reached."`
	AllowOrigin []string `placeholder:"URL" help:"A web site whose scripts may call the server."`

	Queue   int           `default:"16" placeholder:"N" help:"Requests that may be under way; more get 429 (default: 16)."`
	MaxText int           `default:"4096" placeholder:"N" help:"Characters in the longest text (default: 4096)."`
	Drain   time.Duration `default:"30s" placeholder:"TIME" help:"How long requests may take to finish after SIGTERM (default: 30s)."`

	Preset  []string    `group:"Model" sep:"none" placeholder:"NAME|FILE" help:"Offer a Piper voice besides those of tts voices list."`
	Quality string      `group:"Model" placeholder:"fast|standard|best" help:"Cloning: 7, 16 or 32 steps (default: standard)."`
	Steps   *int        `group:"Model" placeholder:"N" help:"Cloning: steps, from 1 to 256, in place of --quality."`
	Model   modelFlags  `embed:"" group:"Model"`
	Device  deviceFlags `embed:"" group:"Device"`
}

func (f *serveCommand) Run(ctx context.Context, c *cli.Console) error {
	sampler, err := samplerFlags{Quality: f.Quality, Steps: f.Steps}.request()
	if err != nil {
		return err
	}
	s, err := server.New(ctx, server.Options{
		Listen: f.Listen, APIKey: f.APIKey, Hosts: f.AllowHost, Origins: f.AllowOrigin,
		Queue: f.Queue, MaxText: f.MaxText, Drain: f.Drain,
		Presets: f.Preset, Steps: sampler.Steps, Language: catalog.SoleLanguage(f.Model.Model), Offline: f.Model.Offline,
		Log: c.Say, Progress: c.Meter.Download,
	})
	if err != nil {
		return err
	}
	defer s.Close()
	options := f.Model.options(f.Device, c)
	options.Notify, options.Progress = s.Note, s.Downloading
	engine, err := syrinx.Open(ctx, options)
	if err != nil {
		return err
	}
	// It has only read files, so a failure to close them loses nothing.
	defer func() { _ = engine.Close() }()
	return s.Serve(ctx, engine)
}
