package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/nearest"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/voicestore"
)

type voicesCommand struct {
	List voicesListCommand   `cmd:"" default:"withargs" help:"List saved voices, well-known presets and cloning models, with their licences."`
	Add  voicesAddCommand    `cmd:"" help:"Keep a cloned voice under a name, for --voice."`
	Rm   voicesRemoveCommand `cmd:"" aliases:"remove" help:"Delete saved voices."`
}

type voicesAddCommand struct {
	Name      string `arg:"" help:"Letters, digits, - and _."`
	Recording string `arg:"" optional:"" help:"A recording of the voice."`
	Ref       string `placeholder:"FILE" help:"The recording, as a flag."`
	RefText   string `placeholder:"TEXT" help:"What it says (default: the .txt file beside it, or else what Whisper hears)."`
	Force     bool   `help:"Replace a voice of that name."`

	Model   whisperFlag `embed:"" group:"Model"`
	Offline bool        `group:"Model" help:"Download nothing."`
	Device  deviceFlags `embed:"" group:"Device"`
}

func (a *voicesAddCommand) Run(ctx context.Context, c *cli.Console) error {
	if err := voicestore.CheckName(a.Name); err != nil {
		return err
	}
	if (a.Recording == "") == (a.Ref == "") {
		return setting.Invalid("give one recording of the voice, after its name or with --ref")
	}
	if voicestore.Has(a.Name) && !a.Force {
		return fmt.Errorf("there is already a voice %s; give another name, or --force to replace it", a.Name)
	}
	voice, err := syrinx.LoadVoice(cmp.Or(a.Recording, a.Ref), a.RefText)
	if err != nil {
		return err
	}
	options := a.Device.options(a.Offline, c)
	options.Whisper = a.Model.Whisper
	engine, err := syrinx.Open(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = engine.Close() }()
	warnings, err := engine.PrepareVoice(ctx, voice)
	if err != nil {
		return err
	}
	c.Warn(warnings)
	if err := voice.Save(a.Name); err != nil {
		return err
	}
	c.Say(fmt.Sprintf("saved %s, which says %q; use it with --voice %[1]s", a.Name, voice.Transcript()))
	return nil
}

type voicesRemoveCommand struct {
	Names []string `arg:"" name:"name" help:"A name from tts voices list."`
}

func (r *voicesRemoveCommand) Run(c *cli.Console) error {
	saved, err := voicestore.Names()
	if err != nil {
		return err
	}
	for _, name := range r.Names {
		if voicestore.Has(name) {
			continue
		}
		if meant, ok := nearest.Of(name, saved); ok {
			return fmt.Errorf("there is no saved voice %.80q; did you mean %s?", name, meant)
		}
		return fmt.Errorf("there is no saved voice %.80q; see tts voices list", name)
	}
	for _, name := range r.Names {
		if !voicestore.Has(name) {
			continue // it was named twice
		}
		if err := voicestore.Remove(name); err != nil {
			return err
		}
		c.Say("removed " + name)
	}
	return nil
}
