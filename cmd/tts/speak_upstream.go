package main

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/upstream"
)

// expandShortFlags spells out upstream's -mc, which would be read as -m c.
func expandShortFlags(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "-mc" && (i == 0 || !slices.Contains([]string{"--text", "--gen_text", "-t", "--ref-text", "--ref_text", "-s"}, args[i-1])) {
			args[i] = "--model_cfg"
		}
	}
	return args
}

// adoptUpstream fills what our own flags leave open, first from upstream's flags and then from its configuration.
func (s *speakCommand) adoptUpstream(c *cli.Console) (err error) {
	var config upstream.Config
	if s.Input.Config != nil {
		var warnings []string
		if config, warnings, err = upstream.Load(*s.Input.Config); err != nil {
			return err
		}
		c.Warn(warnings)
	}
	s.configured = config.Voices
	flags := &s.Upstream
	if err := s.Input.checkAliases(*flags); err != nil {
		return err
	}
	s.Input.adopt(*flags)
	s.Input.adopt(config.Flags)
	s.Output.adopt(*flags, config.Flags)

	if s.Synthesis.Quality == "" {
		s.Synthesis.Steps = cmp.Or(s.Synthesis.Steps, flags.Steps, config.Steps)
	}
	s.Synthesis.CFG = cmp.Or(s.Synthesis.CFG, flags.Guidance, config.Guidance)
	s.Synthesis.Sway = cmp.Or(s.Synthesis.Sway, flags.Sway, config.Sway)
	s.Synthesis.Speed = cmp.Or(s.Synthesis.Speed, config.Speed)
	flags.TargetRMS = cmp.Or(flags.TargetRMS, config.TargetRMS)
	flags.CrossFade = cmp.Or(flags.CrossFade, config.CrossFade)
	if s.Synthesis.Duration == nil {
		flags.FixDuration = cmp.Or(flags.FixDuration, config.FixDuration)
	}
	flags.RemoveSilence = flags.RemoveSilence || config.RemoveSilence
	if s.Device.Device == "auto" {
		s.Device.Device = cmp.Or(config.Device, "auto")
	}
	s.Device.Device = upstream.Device(s.Device.Device)
	return s.Model.adopt(*flags, config)
}

func (f *inputFlags) checkAliases(u upstream.Flags) error {
	switch {
	case u.RefAudio != nil && (f.Ref != nil || f.Voice != nil):
		return setting.Invalid("--ref_audio cannot go with --ref or --voice; give one voice")
	case (u.GenText != "" || u.GenFile != "") && (f.Text != nil || f.TextFile != ""):
		return setting.Invalid("--gen_text and --gen_file cannot go with --text or --text-file; give one text")
	}
	return nil
}

func (f *inputFlags) adopt(u upstream.Flags) {
	if f.Text == nil && f.TextFile == "" {
		if f.TextFile = u.GenFile; u.GenFile == "" && u.GenText != "" {
			f.Text = &u.GenText
		}
	}
	// A transcript goes only with its own clip, or with one that is given the same way or more directly.
	if f.Ref == nil && f.Voice == nil && u.RefAudio != nil {
		f.Ref, f.RefText = u.RefAudio, cmp.Or(f.RefText, u.RefText)
	} else if u.RefAudio == nil {
		f.RefText = cmp.Or(f.RefText, u.RefText)
	}
}

func (f *outputFlags) adopt(flags, config upstream.Flags) {
	f.saveChunks = flags.SaveChunks || config.SaveChunks
	name := cmp.Or(flags.OutputFile, config.OutputFile)
	switch {
	case f.Output == nil:
		f.folder = cmp.Or(flags.OutputDir, config.OutputDir)
	case flags.OutputFile != "" || name != "" && *f.Output != cli.StandardStream && filepath.Ext(*f.Output) == "":
		// Here -o means what it does upstream.
		f.folder, f.Output = *f.Output, nil
	case *f.Output != cli.StandardStream:
		f.folder = flags.OutputDir
	}
	if f.Output == nil && name != "" {
		f.Output = &name
	}
}

func (f *modelFlags) adopt(flags upstream.Flags, config upstream.Config) (err error) {
	architecture := cmp.Or(f.Model, config.Model)
	checkpoint, description, vocabulary := flags.Checkpoint, flags.ModelConfig, flags.Vocabulary
	// Upstream's --model names only an architecture. Ours may name weights, and then the configuration's are not wanted.
	if f.Model == "" || upstream.Variant(f.Model) != "" {
		checkpoint, description, vocabulary = cmp.Or(checkpoint, config.Checkpoint), cmp.Or(description, config.ModelConfig), cmp.Or(vocabulary, config.Vocabulary)
	}
	f.Model, f.Vocab = cmp.Or(checkpoint, architecture), cmp.Or(f.Vocab, vocabulary)
	if name := cmp.Or(flags.VocoderName, config.VocoderName, "vocos"); name != "vocos" {
		return setting.Invalid("vocoder_name is %.40q, and only vocos is supported; use a model that was trained for it", name)
	}
	if flags.LocalVocoder || config.LocalVocoder {
		f.Vocoder = cmp.Or(f.Vocoder, "../checkpoints/vocos-mel-24khz")
	}
	switch {
	case f.Variant != "":
	case description != "":
		f.Variant, err = catalog.VariantIn(description)
	case checkpoint != "":
		f.Variant = upstream.Variant(architecture)
	}
	return err
}
