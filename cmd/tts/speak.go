package main

import (
	"cmp"
	"context"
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
	request, err := s.request(ctx, c)
	if err != nil {
		return err
	}
	// Planning finds faults before a model is loaded, but a book would take seconds to plan twice.
	const shortText = 32 << 10
	var plan syrinx.Plan
	if s.DryRun || len(request.Text) <= shortText {
		if plan, err = abandon.When(ctx, request.Plan); err != nil {
			return err
		}
	}
	if s.DryRun {
		c.Warn(plan.Warnings)
		return printPlan(c, plan, s.Output.JSON)
	}
	d, err := s.Output.prepare(c, s.Subtitles, s.inputs()...)
	defer d.discard()
	if err != nil {
		return err
	}
	// A clip that has yet to be transcribed may turn out slower, and need more chunks.
	d.onePiece = len(plan.Chunks) == 1 && len(request.Voices) == 0 && (request.Voice.IsPreset() || request.Voice.Transcript() != "")

	engine, err := syrinx.Open(ctx, s.Model.options(s.Device, c))
	if err != nil {
		return err
	}
	// It has only read files, so a failure to close them loses nothing.
	defer func() { _ = engine.Close() }()
	report := newSpeechReport(engine, d)
	request.Progress = report.progress(c)
	for piece, err := range engine.Stream(ctx, request) {
		if err != nil {
			return err
		}
		report.add(c, piece)
		if err := d.add(ctx, piece); err != nil {
			return err
		}
	}
	if s.Output.JSON {
		// A clip that has now been transcribed has its own pace.
		if plan, err = abandon.When(ctx, request.Plan); err != nil {
			return err
		}
		report.Chunks = reportChunks(plan)
	}
	return report.finish(ctx, c, s.Output.JSON)
}

func (s *speakCommand) request(ctx context.Context, c *cli.Console) (r syrinx.Request, err error) {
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
	if r.Lexicon, err = s.Input.lexicon(); err != nil {
		return r, err
	}
	if r.Text, err = s.Input.text(ctx, c); err != nil {
		return r, err
	}
	if err = s.castVoices(ctx, c, &r); err != nil {
		return r, err
	}
	if r.Language == "" && !r.Compat && !r.Voice.IsPreset() && !slices.ContainsFunc(slices.Collect(maps.Values(r.Voices)), (*syrinx.Voice).IsPreset) {
		r.Language = catalog.SoleLanguage(s.Model.Model)
	}
	return r, nil
}

func (s *speakCommand) inputs() []string {
	in := s.Input
	paths := []string{*cmp.Or(in.Ref, in.Voice, new("")), in.TextFile, in.Lexicon, *cmp.Or(in.Config, new("")), s.Model.Model, s.Model.Vocab, s.Model.Vocoder}
	for _, voice := range s.configured {
		paths = append(paths, voice.RefAudio)
	}
	return paths
}
