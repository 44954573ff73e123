package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/abandon"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/setting"
	"github.com/syrinx/syrinx/internal/textfile"
)

type inputFlags struct {
	Text     *string `xor:"text" placeholder:"TEXT" help:"What to say. It may hold [pause 1.5s], and [NAME] to change voice."`
	TextFile string  `xor:"text" placeholder:"FILE" help:"Read what to say from a file; - is standard input."`

	Voice   *string `xor:"voice" placeholder:"NAME" help:"A saved voice, a Piper name or an .onnx file (default: en_US-ljspeech-medium). See tts voices list."`
	Speaker string  `placeholder:"NAME|N" help:"The speaker, for a preset that has several."`
	Ref     *string `xor:"voice" placeholder:"FILE" help:"A recording of the voice to clone. 3 to 12 s of clean speech are used."`
	RefText string  `placeholder:"TEXT" help:"What the recording says (default: the .txt file beside it, or else what Whisper hears)."`

	NoNormalize bool    `help:"Leave numbers, abbreviations and Markdown as they are written."`
	Lexicon     string  `placeholder:"FILE" help:"Pronunciations that override the voice's."`
	Language    string  `placeholder:"CODE" help:"The text's language. Only en gets English number words (default: judged from the voice and the text)."`
	Config      *string `short:"c" placeholder:"FILE.toml" help:"Take settings and voices from a TOML file of upstream F5-TTS."`
}

func (f inputFlags) text(ctx context.Context, c *cli.Console) (string, error) {
	switch {
	case f.Text != nil:
		return *f.Text, nil
	case f.TextFile == "":
		return "", setting.Invalid("there is no text to speak; give --text or --text-file (see tts --help)")
	}
	name, read := f.TextFile, func() (string, error) { return textfile.Load(f.TextFile, syrinx.MaxTextBytes) }
	if f.TextFile == cli.StandardStream {
		name, read = "standard input", func() (string, error) { return textfile.Read(c.Stdin, syrinx.MaxTextBytes) }
	}
	// Nothing interrupts a read from a terminal or a pipe.
	text, err := abandon.When(ctx, read)
	if err != nil {
		return "", fmt.Errorf("cannot read the text from %s: %w", name, err)
	}
	return text, nil
}

func (f inputFlags) lexicon() (string, error) {
	if f.Lexicon == "" {
		return "", nil
	}
	lexicon, err := textfile.Load(f.Lexicon, syrinx.MaxLexiconBytes)
	if err != nil {
		return "", fmt.Errorf("cannot read the lexicon %s: %w", f.Lexicon, err)
	}
	return lexicon, nil
}

type modelFlags struct {
	adaptedFlags
	Vocoder string `placeholder:"VOCODER" help:"vocos, a folder, a file or hf://owner/repo/path (default: the model's vocos folder, or else vocos)."`
	whisperFlag
}

type whisperFlag struct {
	Whisper string `placeholder:"MODEL" help:"What transcribes: whisper-small (the default), whisper-base, whisper-tiny, a folder or hf://owner/repo."`
}

type adaptedFlags struct {
	checkpointFlags
	LoRA string `name:"lora" placeholder:"FILE" help:"An adapter from tts train, which is added to the model's weights."`
}

type checkpointFlags struct {
	Model   string `short:"m" placeholder:"MODEL" help:"What clones: F5TTS_v1_Base (the default) or another name from tts voices list, a folder, a file or hf://owner/repo/path."`
	Vocab   string `placeholder:"FILE" help:"The model's vocabulary (default: the one inside it, or else vocab.txt beside it)."`
	Variant string `placeholder:"v1|v0" help:"The model's variant (default: what it or its YAML says, or else the one that predicts the clip)."`
	NoEMA   bool   `name:"no-ema" help:"Use the raw weights of a training checkpoint, not their average."`
	Offline bool   `help:"Download nothing."`
}

func (f checkpointFlags) options(d deviceFlags, c *cli.Console) syrinx.Options {
	o := d.options(f.Offline, c)
	o.Model, o.Vocab, o.Variant, o.NoEMA = f.Model, f.Vocab, f.Variant, f.NoEMA
	return o
}

func (f adaptedFlags) options(d deviceFlags, c *cli.Console) syrinx.Options {
	o := f.checkpointFlags.options(d, c)
	o.LoRA = f.LoRA
	return o
}

func (f modelFlags) options(d deviceFlags, c *cli.Console) syrinx.Options {
	o := f.adaptedFlags.options(d, c)
	o.Vocoder, o.Whisper = f.Vocoder, f.Whisper
	return o
}

func (f deviceFlags) options(offline bool, c *cli.Console) syrinx.Options {
	return syrinx.Options{Device: f.Device, Precision: f.Precision, Threads: f.Threads, Offline: offline, Notify: c.Note, Progress: c.Meter.Download}
}

var qualitySteps = map[string]int{"": 0, "fast": 7, "standard": 16, "best": 32}

// samplerFlags are shared by speaking and editing.
type samplerFlags struct {
	Seed       *uint64  `placeholder:"N" help:"Seed of the noise (default: one is drawn and shown)."`
	SampleRate *int     `placeholder:"HZ" help:"Sample rate, from 8000 to 192000 (default: the voice's own)."`
	Quality    string   `placeholder:"fast|standard|best" help:"Cloning: 7, 16 or 32 steps (default: standard, or best with --compat)."`
	Steps      *int     `placeholder:"N" help:"Cloning: steps, from 1 to 256, in place of --quality."`
	CFG        *float64 `name:"cfg" placeholder:"W" help:"Cloning: strength of guidance (default: 2). 0 halves the work."`
	Sway       *float64 `placeholder:"S" help:"Cloning: bend of the schedule, from -1 (the default) to 1.75."`
	Solver     string   `placeholder:"euler|midpoint" help:"Cloning: the solver (default: euler). midpoint doubles the work."`
	Compat     bool     `help:"Cloning: follow upstream F5-TTS exactly, in the clip, the text, the lengths and its 32 steps."`
}

type synthesisFlags struct {
	Speed  *float64 `placeholder:"X" help:"Pace, from 0.25 to 4 times the voice's own."`
	Verify bool     `help:"Have Whisper check each chunk, and speak it again if words are lost."`
	samplerFlags
	Duration *float64 `placeholder:"SECONDS" help:"Cloning: length of the new speech (default: by the pace of the clip)."`
}

func (f samplerFlags) request() (r syrinx.Request, err error) {
	steps, known := qualitySteps[f.Quality]
	if !known {
		return r, setting.Invalid("--quality must be fast, standard or best, not %.40q", f.Quality)
	}
	r = syrinx.Request{Steps: steps, Guidance: f.CFG, Sway: f.Sway, Solver: f.Solver, Seed: f.Seed, Compat: f.Compat}
	err = cmp.Or(assignNonZero("--steps", f.Steps, &r.Steps), assignNonZero("--sample-rate", f.SampleRate, &r.SampleRate))
	return r, err
}

// assignNonZero refuses a zero that a request would take for its default.
func assignNonZero[T int | float64](flag string, given, field *T) error {
	if given == nil {
		return nil
	}
	if *given == 0 {
		return setting.Invalid("%s must be above 0; leave it out for the default", flag)
	}
	*field = *given
	return nil
}
