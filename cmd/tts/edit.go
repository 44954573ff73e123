package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/setting"
)

type editCommand struct {
	Recording   string   `arg:"" help:"The recording, best under 30 s; - is standard input."`
	Text        string   `required:"" placeholder:"TEXT" help:"All that the result should say."`
	Span        []string `sep:"none" placeholder:"START-END[:SECONDS]" help:"A part to speak anew, in seconds, and its new length. Repeat it for more (default: where Whisper hears other words)."`
	NoNormalize bool     `help:"Leave numbers and abbreviations as they are written."`

	Output  outputFlags  `embed:"" group:"Output"`
	Sampler samplerFlags `embed:"" group:"Synthesis"`
	Model   modelFlags   `embed:"" group:"Model"`
	Device  deviceFlags  `embed:"" group:"Device"`
}

func (e *editCommand) Run(ctx context.Context, c *cli.Console) error {
	request, err := e.Sampler.request()
	if err != nil {
		return err
	}
	request.Text, request.Verbatim = e.Text, e.NoNormalize
	spans := make([]syrinx.Span, len(e.Span))
	for i, given := range e.Span {
		if spans[i], err = parseSpan(given); err != nil {
			return err
		}
	}
	recording, err := openRecording(c, e.Recording)
	if err != nil {
		return err
	}
	defer func() { _ = recording.Close() }()
	d, err := e.Output.prepare(c, "", e.Recording, e.Model.Model, e.Model.Vocab, e.Model.Vocoder, e.Model.LoRA)
	defer d.discard()
	if err != nil {
		return err
	}
	d.onePiece = true

	engine, err := syrinx.Open(ctx, e.Model.options(e.Device, c))
	if err != nil {
		return err
	}
	defer func() { _ = engine.Close() }()
	report := newSpeechReport(engine, d)
	request.Progress = report.progress(c)
	speech, err := engine.Edit(ctx, recording, spans, request)
	if err != nil {
		return err
	}
	report.add(c, speech)
	if err := d.add(ctx, speech); err != nil {
		return err
	}
	return report.finish(ctx, c, e.Output.JSON)
}

func parseSpan(given string) (s syrinx.Span, err error) {
	times, length, resized := strings.Cut(given, ":")
	start, end, _ := strings.Cut(times, "-")
	if s.Start, err = strconv.ParseFloat(start, 64); err == nil {
		s.End, err = strconv.ParseFloat(end, 64)
	}
	if err == nil && resized {
		s.Seconds, err = strconv.ParseFloat(length, 64)
	}
	if err != nil || resized && s.Seconds == 0 {
		return s, setting.Invalid("--span %.40q is not of the form 1.4-2.5 or 1.4-2.5:0.8, in seconds and with a length above 0", given)
	}
	return s, nil
}
