package main

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/syrinx/syrinx"
	"github.com/syrinx/syrinx/internal/abandon"
	"github.com/syrinx/syrinx/internal/catalog"
	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/upstream"
)

type speakCommand struct {
	Input     inputFlags     `embed:"" group:"Input"`
	Output    outputFlags    `embed:"" group:"Output"`
	Subtitles string         `group:"Output" placeholder:"FILE.srt|FILE.vtt" help:"Also write subtitles."`
	DryRun    bool           `group:"Output" help:"Only print each chunk's length, voice and spoken text. No weights are loaded."`
	Synthesis synthesisFlags `embed:"" group:"Synthesis"`
	Model     modelFlags     `embed:"" group:"Model"`
	Device    deviceFlags    `embed:"" group:"Device"`
	Upstream  upstream.Flags `embed:""`

	configured map[string]upstream.Voice
}

func (s *speakCommand) Run(ctx context.Context, c *cli.Console) error {
	if err := s.adoptUpstream(c); err != nil {
		return err
	}
	request, err := s.settings()
	if err != nil {
		return err
	}
	feed := s.followPipe(c, request)
	if feed != nil && !feed.EndsSoon(ctx) {
		// The default voice may be out of reach, and yet not needed by a text that names its own.
		if err := s.castVoices(ctx, c, &request); err == nil {
			return s.speakAsWritten(ctx, c, request, feed)
		} else if s.namesVoice() {
			return err
		}
	}
	if feed != nil {
		request.Text, err = feed.Whole(ctx)
	} else {
		request.Text, err = s.Input.text(ctx, c)
	}
	if err != nil {
		return err
	}
	if err = s.castVoices(ctx, c, &request); err != nil {
		return err
	}
	s.assumeLanguage(&request)
	plan, err := s.plan(ctx, request)
	if err != nil {
		return err
	}
	if s.DryRun {
		c.Warn(plan.Warnings)
		return printPlan(c, plan, s.Output.JSON)
	}
	return s.deliver(ctx, c, func(report *speechReport) (iter.Seq2[*syrinx.Speech, error], error) {
		return report.stream(ctx, c, request, plan), nil
	})
}

// plan finds faults before a model is loaded. It passes over a book, which would take seconds to plan twice.
func (s *speakCommand) plan(ctx context.Context, r syrinx.Request) (syrinx.Plan, error) {
	const shortText = 32 << 10
	if !s.DryRun && len(r.Text) > shortText {
		return syrinx.Plan{}, nil
	}
	return abandon.When(ctx, r.Plan)
}

// deliver opens the outputs and the engine, and sends on the speech that begin starts.
func (s *speakCommand) deliver(ctx context.Context, c *cli.Console, begin func(*speechReport) (iter.Seq2[*syrinx.Speech, error], error)) error {
	d, err := s.Output.prepare(c, s.Subtitles, s.inputs()...)
	defer d.discard()
	if err != nil {
		return err
	}
	engine, err := syrinx.Open(ctx, s.Model.options(s.Device, c))
	if err != nil {
		return err
	}
	// It has only read files, so a failure to close them loses nothing.
	defer func() { _ = engine.Close() }()
	report := newSpeechReport(engine, d)
	pieces, err := begin(report)
	if err != nil {
		return err
	}
	for piece, err := range pieces {
		if err != nil {
			return err
		}
		report.add(c, piece)
		if err := d.add(ctx, piece); err != nil {
			return err
		}
	}
	return report.finish(ctx, c, s.Output.JSON)
}

// settings returns the request without its text and its voices.
func (s *speakCommand) settings() (r syrinx.Request, err error) {
	if r, err = s.Synthesis.request(); err != nil {
		return r, err
	}
	r.Verify, r.Verbatim, r.Language, r.QuickStart = s.Synthesis.Verify, s.Input.NoNormalize, s.Input.Language, s.Output.Play
	r.Upstream = syrinx.UpstreamSettings{CrossFade: s.Upstream.CrossFade, RemoveSilence: s.Upstream.RemoveSilence}
	err = cmp.Or(
		assignNonZero("--speed", s.Synthesis.Speed, &r.Speed),
		assignNonZero("--duration", s.Synthesis.Duration, &r.Duration),
		assignNonZero("--fix_duration", s.Upstream.FixDuration, &r.Upstream.FixDuration),
		assignNonZero("--target_rms", s.Upstream.TargetRMS, &r.Upstream.TargetRMS),
	)
	if err != nil {
		return r, err
	}
	r.Lexicon, err = s.Input.lexicon()
	return r, err
}

func (s *speakCommand) assumeLanguage(r *syrinx.Request) {
	if r.Language == "" && !r.Compat && !r.Voice.IsPreset() && !slices.ContainsFunc(slices.Collect(maps.Values(r.Voices)), (*syrinx.Voice).IsPreset) {
		r.Language = catalog.SoleLanguage(s.Model.Model)
	}
}

func (s *speakCommand) inputs() []string {
	in := s.Input
	paths := []string{*cmp.Or(in.Ref, in.Voice, new("")), in.TextFile, in.Lexicon, *cmp.Or(in.Config, new("")), s.Model.Model, s.Model.Vocab, s.Model.Vocoder, s.Model.LoRA}
	for _, voice := range s.configured {
		paths = append(paths, voice.RefAudio)
	}
	return paths
}
