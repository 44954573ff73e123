package main

import (
	"cmp"
	"slices"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/batch"
	"github.com/syrinx/syrinx/internal/codec"
	"github.com/syrinx/syrinx/internal/jobs"
	"github.com/syrinx/syrinx/internal/setting"
)

type batchInputFlags struct {
	Voice   *string `xor:"voice" placeholder:"NAME" help:"A saved voice, a Piper name or an .onnx file (default: en_US-ljspeech-medium)."`
	Speaker string  `placeholder:"NAME|N" help:"Its speaker, for a preset that has several."`
	Ref     *string `xor:"voice" placeholder:"FILE" help:"A recording of the voice to clone."`
	RefText string  `placeholder:"TEXT" help:"What it says (default: the .txt file beside it, or else what Whisper hears)."`

	NoNormalize bool   `help:"Leave numbers, abbreviations and Markdown as they are written."`
	Lexicon     string `placeholder:"FILE" help:"Pronunciations that override the voices'."`
	Language    string `placeholder:"CODE" help:"The texts' language (default: judged from each voice and text)."`
}

func (b *batchCommand) defaults(options syrinx.Options) (d batch.Defaults, err error) {
	in := b.Input
	speak := speakCommand{Input: inputFlags{Voice: in.Voice, Speaker: in.Speaker, Ref: in.Ref, RefText: in.RefText, Lexicon: in.Lexicon}}
	if err := speak.checkVoiceFlags(nil, true); err != nil {
		return d, err
	}
	devices, err := deviceNames(options)
	if err != nil {
		return d, err
	}
	d = batch.Defaults{Options: options, DryRun: b.DryRun}
	d.Options.Device = devices[0]
	d.Choice = batch.Choice{Voice: *cmp.Or(in.Voice, new("")), Speaker: in.Speaker, Ref: *cmp.Or(in.Ref, new("")), RefText: in.RefText}
	if d.Format, err = codec.ParseFormat(b.Format); err != nil {
		return d, setting.Invalid("--format: %w", err)
	}
	if !b.Machines.NoSpeak {
		if err := d.Format.Check(); err != nil {
			return d, err
		}
	}
	if d.Request, err = b.Synthesis.request(); err != nil {
		return d, err
	}
	r := &d.Request
	r.Verify, r.Verbatim, r.Language = b.Synthesis.Verify, in.NoNormalize, in.Language
	if err := cmp.Or(assignNonZero("--speed", b.Synthesis.Speed, &r.Speed), assignNonZero("--duration", b.Synthesis.Duration, &r.Duration)); err != nil {
		return d, err
	}
	r.Lexicon, err = speak.Input.lexicon()
	return d, err
}

// checkCloningFlags keeps a forgotten --ref from ending in a whole list in the default preset.
func (b *batchCommand) checkCloningFlags(list *jobs.List, plan *batch.Plan) error {
	flag := (&speakCommand{Model: b.Model, Synthesis: b.Synthesis}).cloningFlag()
	named := slices.ContainsFunc(list.Items, func(item jobs.Item) bool { return item.Voice != "" || item.Ref != "" })
	if flag == "" || named || b.Input.Voice != nil || b.Input.Ref != nil || plan.Clones() {
		return nil
	}
	return setting.Invalid("%s is for cloned voices, and no item has one; leave it out, or give a clip with --ref", flag)
}
